"""The belief over whole goals: the partitions, kept in step with the evidence."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from belieftrack.dialog.state import Tracks
from belieftrack.domain import Domain
from belieftrack.evidence import Evidence, Turn
from belieftrack.evidence.background import AS_CLAIMED, Background, Priors
from belieftrack.evidence.callers import Callers, Comparison, Surprises
from belieftrack.evidence.pooling import Pool
from belieftrack.matching import Matcher
from belieftrack.messages import Agreement, ConceptBelief
from belieftrack.packed import Floats
from belieftrack.partitions import Branch, Head, PartitionsState, PartitionTracker, Tree
from belieftrack.partitions.head import LISTINGS, Contenders

# The leading rows that text is held against, in a small directory and in a large one.
CONTENDERS, MORE_CONTENDERS, MANY_ROWS = 12, 48, 100_000
_CLAIMS_KEPT = 4_096
_CONTENDING = 1e-7  # of the first row's probability

Backgrounds = tuple[Background, Background]  # before a turn, and with it


class Outcome(NamedTuple):
    """What a turn leaves of the goals and the evidence, and what is published of them."""

    partitions: PartitionsState | None
    evidence: Evidence
    head: Head = Head()
    concepts: dict[str, ConceptBelief] = {}
    agreement: dict[str, Agreement] = {}
    verified: list[str] = []


class Goals:
    """With neither a directory nor a partition class, there is no joint belief."""

    def update(
        self, state: PartitionsState | None, pool: Pool, turn: Turn, backgrounds: Backgrounds
    ) -> Outcome:
        pool.add(turn)
        return Outcome(None, pool.settle())

    def catch_up(
        self, state: PartitionsState | None, pool: Pool
    ) -> tuple[PartitionsState | None, Evidence]:
        """With no turn, weigh what the pool has and the partitions have not."""
        return state, pool.settle()

    def branches(self, tracks: Tracks) -> list[Branch]:
        return []


class ClassGoals(Goals):
    """A class's values may overlap, so no likelihood over them can be laid on its partitions."""

    def __init__(self, domain: Domain) -> None:
        self._partitions, self._goal_change = PartitionTracker(domain), domain.spec.user.goal_change

    def update(
        self, state: PartitionsState | None, pool: Pool, turn: Turn, backgrounds: Backgrounds
    ) -> Outcome:
        pool.add(turn)
        tree = self._partitions.resume(state, turn.prompt, turn.parsed or turn.spoken)
        if state and self._goal_change:
            tree.change_goal(self._goal_change)
        for groups in [turn.parsed] if turn.parsed else [[group] for group in turn.spoken]:
            tree.hear(turn.prompt, groups, _no_stranger)
        return Outcome(tree.save(), pool.settle(), tree.head(tree.contenders(0), [])[0])

    def branches(self, tracks: Tracks) -> list[Branch]:
        tree = self._partitions.resume(tracks.partitions)
        return tree.branches(tree.contenders(0), [])


class DirectoryGoals(Goals):
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        assert domain.directory is not None
        self._directory, self._goal_change = domain.directory, domain.spec.user.goal_change
        self._partitions, self._callers = PartitionTracker(domain), Callers(domain, matchers)
        self._priors, self._slots = Priors(domain, matchers), domain.directory.slots
        self._contenders = CONTENDERS if len(domain.directory) < MANY_ROWS else MORE_CONTENDERS
        self._rows_of = lru_cache(_CLAIMS_KEPT)(domain.directory.rows_of)

    def update(
        self, state: PartitionsState | None, pool: Pool, turn: Turn, backgrounds: Backgrounds
    ) -> Outcome:
        tree, (before, background) = self._partitions.resume(state), backgrounds
        if state and self._goal_change:
            tree.change_goal(self._goal_change)
            pool.change_goal(self._goal_change, self._slots)
        for factor in self._priors.factors(before, background) if before is not background else ():
            tree.weigh(factor)
        tree.hear(turn.prompt, pool.add(turn), pool.stranger)
        self._weigh(tree, pool)
        if in_text := [slot for slot in pool.in_text() if slot in self._slots]:
            rows = tree.contenders(self._contenders)
            near = rows.values[: np.count_nonzero(rows.chances > rows.chances[:1] * _CONTENDING)]
            near += map(self._directory.row_values, self._claimed(background)[: self._contenders])
            for slot in in_text:
                pool.widen(slot, [row[slot] for row in near])
            self._weigh(tree, pool)
        saved, evidence = tree.save(), pool.settle(tree.values)

        heard = self._callers.surprises(evidence)
        rows, compared, odds = self._compare(tree, heard, background)
        head, chances = tree.head(rows, odds)
        unusual = [pair for pair in zip(compared, chances, strict=True) if pair[0].is_unusual]
        concepts = {
            slot: self._callers.concept(slot, evidence[slot], marginal, head.unlisted, unusual)
            for slot, marginal in head.marginals.items()
            if slot in evidence
        }
        if not chances:
            return Outcome(saved, evidence, head, concepts)
        first = compared[chances.index(max(chances))]
        agreement = self._callers.agreement(heard, first.values)
        return Outcome(saved, evidence, head, concepts, agreement, first.verified)

    def catch_up(
        self, state: PartitionsState | None, pool: Pool
    ) -> tuple[PartitionsState | None, Evidence]:
        tree = self._partitions.resume(state)
        self._weigh(tree, pool)
        return tree.save(), pool.settle(tree.values)

    def _weigh(self, tree: Tree, pool: Pool) -> None:
        for factor in pool.factors(self._slots):
            tree.weigh(factor)

    def branches(self, tracks: Tracks) -> list[Branch]:
        tree, rows, odds = self._reopen(tracks)
        return tree.branches(rows, odds)

    def probabilities(self, tracks: Tracks, wanted: Sequence[int]) -> list[float]:
        tree, rows, odds = self._reopen(tracks)
        return tree.probabilities(wanted, rows, odds)

    def _reopen(self, tracks: Tracks) -> tuple[Tree, Contenders, list[float]]:
        tree = self._partitions.resume(tracks.partitions)
        heard = self._callers.surprises(tracks.evidence)
        rows, _, odds = self._compare(tree, heard, tracks.background)
        return tree, rows, odds

    def _claimed(self, background: Background) -> list[int]:
        return self._rows_of(background.claimed) if background.claimed else []

    def _compare(
        self, tree: Tree, heard: Surprises, background: Background
    ) -> tuple[Contenders, list[Comparison], list[float]]:
        """The leading listings, and for each the odds of its two further callers."""
        claimed = self._claimed(background)
        rows = tree.listings(LISTINGS, claimed)
        compared = [self._callers.compare(heard, background, values) for values in rows.values]
        odds = [each for row in compared for each in (row.stale, row.relative)]
        if claimed:
            # A claim is to one listing, which no partition could tell from its exact double.
            weight = self._directory.row_weights(np.array(claimed, np.int32)).sum()
            gain = 1 + AS_CLAIMED * self._directory.total_weight / weight
            odds[:2] = (1 + odds[0]) * gain - 1, odds[1] * gain
        return rows, compared, odds


def goals_of(domain: Domain, matchers: dict[str, Matcher]) -> Goals:
    if domain.directory is not None:
        return DirectoryGoals(domain, matchers)
    return ClassGoals(domain) if domain.spec.partitions.root else Goals()


def _no_stranger(slot: str, values: list[str]) -> Floats:
    return np.zeros(len(values))
