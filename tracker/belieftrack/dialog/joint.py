"""The belief over whole goals, from parses and from text.

Parses, and the denials in text, go into the stored partitions. The rest of the text is kept as
pooled likelihood ratios, which are laid over those partitions afresh at each turn. So a repeated
attempt can revise earlier evidence, and recombination forgets none of it.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Factor, Turn
from belieftrack.partitions import Branch, Head, PartitionsState, PartitionTracker
from belieftrack.partitions.head import LISTINGS
from belieftrack.understanding.text import Pool, Reading, TextReader, TextState

TEXT_PARTITIONS = 64  # p_max while the ratios are laid on
RESCORED_ROWS = 16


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
        lists = [turn.parsed]
        if reading and not turn.result.interpretations:
            lists = [[group] for group in reading.spoken]
            if self._pool:
                text = self._pool.add(text or {}, turn.prompt, reading)
                lists = [[g] for [g] in lists if g.shape.denied or g.shape.answer == "no"]
        if not (text and self._pool):
            for groups in lists or [[]]:
                state, head = self._partitions.update(state, turn.prompt, groups)
            return state, None, head

        for groups in filter(None, lists):
            state, _ = self._partitions.update(state, turn.prompt, groups)
        _, head = self._lay(state, text)
        return state, text, replace(head, listings=head.listings[:LISTINGS], rows=head.rows[:LISTINGS])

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
