"""The belief over whole goals, from parses and from text.

Parses go into the stored partitions. Text is kept as pooled likelihood ratios, which are laid over
those partitions afresh at each turn. So a repeated attempt can revise earlier evidence, and
recombination forgets none of it.
"""

from collections.abc import Sequence
from math import exp, log
from zlib import crc32

from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Factor, Group, Misfits, Prompt, Shape, Turn, answers
from belieftrack.partitions import Branch, Head, PartitionsState, PartitionTracker
from belieftrack.partitions.head import LISTINGS
from belieftrack.understanding.text import Pool, Reading, TextReader, TextState

TEXT_PARTITIONS = 64  # p_max while the ratios are laid on
RESCORED_ROWS, MORE_ROWS, MANY_ROWS = 12, 48, 100_000


class JointTracker:
    def __init__(self, domain: Domain, reader: TextReader) -> None:
        self._partitions = PartitionTracker(domain)
        self._directory, self._goal_change = domain.directory, domain.spec.user.goal_change
        self._rescored = RESCORED_ROWS if len(domain.directory or ()) < MANY_ROWS else MORE_ROWS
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
        reading = None if turn.result.interpretations else reading
        if text and self._pool and self._goal_change:
            fresh = self._pool.add({}, prompt, reading) if reading else {}
            text = self._pool.fade(text, self._same_goal(text, fresh))
        if reading and self._pool:
            text = self._pool.add(text or {}, prompt, reading)
            groups = _joint_refusal(prompt, reading.spoken)
        elif reading:
            # With no directory to lay ratios on, each slot's values are a list of their own.
            state, head = self._partitions.update(state, prompt, *([g] for g in reading.spoken))
            return state, None, head
        elif text and self._pool:
            text, groups = _parses_after_text(self._pool, text, prompt, groups)
        if not (text and self._pool):
            state, head = self._partitions.update(state, prompt, groups)
            return state, None, head
        if groups or (state and self._goal_change):
            state, _ = self._partitions.update(state, prompt, groups)
        return state, text, _shorten(self._lay(state, text)[1])

    def misfits(self, text: TextState | None, head: Head) -> Misfits:
        """Where the text is at odds with a listing that is likelier than not."""
        if text and self._pool and head.listings and head.listings[0].p > 0.5:
            return self._pool.misfits(text, head.rows[0])
        return {}

    def tree(self, state: PartitionsState | None, text: TextState | None) -> list[Branch]:
        return self._partitions.tree(state, self._factors(state, text), TEXT_PARTITIONS)

    def probabilities(
        self, state: PartitionsState | None, text: TextState | None, rows: Sequence[int]
    ) -> list[float]:
        factors = self._factors(state, text)
        return self._partitions.probabilities(state, rows, factors, TEXT_PARTITIONS)

    def _same_goal(self, text: TextState, fresh: TextState) -> float:
        """The chance that the goal behind this turn's text is that behind the earlier text.

        Ratios over single slots cannot hold a mixture of two goals. So the earlier text fades by
        the chance of a change: hardly at all if this turn bears it out, and wholly if it does not.
        """
        assert self._pool is not None
        if not fresh:
            return 1 - self._goal_change
        old, new = self._pool.factors(text), self._pool.factors(fresh)
        support = self._log_mean(old + new) - self._log_mean(old) - self._log_mean(new)
        same = (1 - self._goal_change) * exp(support)
        return same / (same + self._goal_change)

    def _log_mean(self, factors: list[Factor]) -> float:
        """The log of the mean likelihood ratio under the prior, by Bayes' rule on any one row."""
        assert self._directory is not None
        head = self._partitions.view(None, factors, TEXT_PARTITIONS, 1)
        [prior] = self._partitions.probabilities(None, head.rows)
        row = self._directory.row_values(head.rows[0])
        ratios = [factor.ratio(row[factor.slot]) for factor in factors]
        return log(prior / head.listings[0].p) + sum(map(log, ratios))

    def _factors(self, state: PartitionsState | None, text: TextState | None) -> list[Factor]:
        return self._lay(state, text)[0] if text and self._pool else []

    def _lay(self, state: PartitionsState | None, text: TextState) -> tuple[list[Factor], Head]:
        assert self._pool is not None
        factors = self._pool.factors(text)
        head = self._partitions.view(state, factors, TEXT_PARTITIONS, self._rescored)
        if wider := self._pool.widen(text, head.rows, [listing.p for listing in head.listings]):
            factors = self._pool.factors(wider)
            head = self._partitions.view(state, factors, TEXT_PARTITIONS, self._rescored)
        return factors, head


def _parses_after_text(
    pool: Pool, text: TextState, prompt: Prompt, groups: list[Group]
) -> tuple[TextState, list[Group]]:
    """The text that stays, and the groups for the partitions.

    The partitions do not know what a stranger said in text, and would take a repeat for a
    coincidence. So an answer about the text goes to the pool, and a likely parse replaces it.
    """
    only_answers = all(group.shape == Shape(answer=group.shape.answer) for group in groups)
    if only_answers and text.keys() & prompt.confirmed:
        # As in the partitions, the answer that is not on the list has what the other leaves.
        yes, no = answers(groups)
        yes, no = yes or max(1 - no, 0.0), no or max(1 - yes, 0.0)
        both = [Group(Shape(answer="yes"), [], [yes]), Group(Shape(answer="no"), [], [no])]
        return pool.add(text, prompt, Reading(both, {})), _joint_refusal(prompt, groups)
    kept = {
        slot: evidence
        for slot, evidence in text.items()
        if sum([sum(group.p) for group in groups if slot in group.shape.slots]) <= 0.5
    }
    return kept, groups


def _joint_refusal(prompt: Prompt, groups: list[Group]) -> list[Group]:
    """A no to several slots at once, which no ratio over one slot can express."""
    yes, no = answers(groups)
    refused = no > yes and len(prompt.confirmed) > 1
    return [group for group in groups if refused and group.shape.answer == "no"]


def _shorten(head: Head) -> Head:
    """Keep the first listings. Equals are mixed, since the order of rows is no evidence."""
    least = head.listings[:LISTINGS][-1].p if head.listings else 0.0
    pairs = [pair for pair in zip(head.listings, head.rows, strict=True) if pair[0].p >= least]
    kept = sorted(pairs, key=lambda pair: (-pair[0].p, crc32(pair[0].id.encode())))[:LISTINGS]
    return replace(head, listings=[listing for listing, _ in kept], rows=[row for _, row in kept])
