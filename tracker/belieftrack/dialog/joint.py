"""The belief over whole goals, from parses and from text.

Parses go into the stored partitions. Text is kept as pooled likelihood ratios, which are laid over
those partitions afresh at each turn. So a repeated attempt can
revise earlier evidence, and recombination forgets none of it.
"""

from collections.abc import Sequence
from zlib import crc32

from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Factor, Group, Prompt, Shape, Turn
from belieftrack.partitions import Branch, Head, PartitionsState, PartitionTracker
from belieftrack.partitions.head import LISTINGS
from belieftrack.understanding.text import Pool, Reading, TextReader, TextState

TEXT_PARTITIONS = 64  # p_max while the ratios are laid on
RESCORED_ROWS = 12


class JointTracker:
    def __init__(self, domain: Domain, reader: TextReader) -> None:
        self._partitions = PartitionTracker(domain)
        self._directory = domain.directory
        self._pool = None if domain.directory is None else Pool(reader, domain.directory)

    def warm_up(self) -> None:
        self._partitions.warm_up()
        if self._directory is not None:
            self._partitions.view(None, [Factor(self._directory.slots[0], ["?"], [2.0], 1.0)], 0, 1)

    def update(
        self,
        state: PartitionsState | None,
        text: TextState | None,
        turn: Turn,
        reading: Reading | None,
    ) -> tuple[PartitionsState | None, TextState | None, Head]:
        """With parses present the text is left out, since both are views of one utterance."""
        prompt, groups = turn.prompt, turn.parsed
        if reading and not turn.result.interpretations:
            if not self._pool:
                # With no directory to lay ratios on, each slot's values are a list of their own.
                *earlier, groups = [[group] for group in reading.spoken] or [[]]
                for each in earlier:
                    state, _ = self._partitions.update(state, prompt, each)
            else:
                text = self._pool.add(text or {}, prompt, reading)
                groups = _joint_refusal(prompt, reading.spoken)
        elif text and self._pool:
            # The partitions do not know what a stranger said in text, so answers about it go to
            # the pool, and a parsed value takes the place of what the text said of its slot.
            if (
                all(g.shape == Shape(answer=g.shape.answer) for g in groups)
                and text.keys() & prompt.confirmed
            ):
                text, groups = (
                    self._pool.add(text, prompt, Reading(groups, {})),
                    _joint_refusal(prompt, groups),
                )
            text = {
                slot: text[slot] for slot in text if all(slot not in g.shape.slots for g in groups)
            }
        if not text:
            state, head = self._partitions.update(state, prompt, groups)
            return state, None, head
        if groups:
            state, _ = self._partitions.update(state, prompt, groups)
        return state, text, _shorten(self._lay(state, text)[1])

    def tree(self, state: PartitionsState | None, text: TextState | None) -> list[Branch]:
        return self._partitions.tree(state, self._factors(state, text), TEXT_PARTITIONS)

    def probabilities(
        self, state: PartitionsState | None, text: TextState | None, rows: Sequence[int]
    ) -> list[float]:
        factors = self._factors(state, text)
        return self._partitions.probabilities(state, rows, factors, TEXT_PARTITIONS)

    def _factors(self, state: PartitionsState | None, text: TextState | None) -> list[Factor]:
        return self._lay(state, text)[0] if text and self._pool else []

    def _lay(self, state: PartitionsState | None, text: TextState) -> tuple[list[Factor], Head]:
        assert self._pool is not None
        factors = self._pool.factors(text)
        head = self._partitions.view(state, factors, TEXT_PARTITIONS, RESCORED_ROWS)
        if wider := self._pool.widen(text, head.rows, [listing.p for listing in head.listings]):
            factors = self._pool.factors(wider)
            head = self._partitions.view(state, factors, TEXT_PARTITIONS, RESCORED_ROWS)
        return factors, head


def _joint_refusal(prompt: Prompt, groups: list[Group]) -> list[Group]:
    """A no to several slots at once, which no ratio over one slot can express."""
    return [group for group in groups if group.shape.answer == "no" and len(prompt.confirmed) > 1]


def _shorten(head: Head) -> Head:
    """Keep the first listings. Equals are mixed, since the order of rows is no evidence."""
    pairs = zip(head.listings, head.rows, strict=True)
    kept = sorted(pairs, key=lambda pair: (-pair[0].p, crc32(pair[0].id.encode())))[:LISTINGS]
    return replace(head, listings=[listing for listing, _ in kept], rows=[row for _, row in kept])
