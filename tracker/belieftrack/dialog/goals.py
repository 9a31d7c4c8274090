"""The belief over whole goals: the partitions, kept in step with the evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from belieftrack.domain import Domain
from belieftrack.evidence import Evidence, Turn
from belieftrack.evidence.callers import Callers, Comparison
from belieftrack.evidence.pooling import Pool
from belieftrack.matching import Matcher
from belieftrack.messages import Agreement, ConceptBelief
from belieftrack.packed import Floats
from belieftrack.partitions import Branch, Head, PartitionsState, PartitionTracker, Tree
from belieftrack.partitions.head import LISTINGS, Contenders

# The leading rows that text is held against, in a small directory and in a large one.
CONTENDERS, MORE_CONTENDERS, MANY_ROWS = 12, 48, 100_000
_CONTENDING = 1e-7  # of the first row's probability


class Outcome(NamedTuple):
    """What a turn leaves of the goals and the evidence, and what is published of them."""

    partitions: PartitionsState | None
    evidence: Evidence
    head: Head = Head()
    concepts: dict[str, ConceptBelief] = {}
    agreement: dict[str, Agreement] = {}


class Goals:
    """With neither a directory nor a partition class, there is no joint belief."""

    def update(self, state: PartitionsState | None, pool: Pool, turn: Turn) -> Outcome:
        pool.add(turn)
        return Outcome(None, pool.settle())

    def catch_up(
        self, state: PartitionsState | None, pool: Pool
    ) -> tuple[PartitionsState | None, Evidence]:
        """With no turn, weigh what the pool has and the partitions have not."""
        return state, pool.settle()

    def branches(self, state: PartitionsState | None, evidence: Evidence) -> list[Branch]:
        return []


class ClassGoals(Goals):
    """A class's values may overlap, so no likelihood over them can be laid on its partitions."""

    def __init__(self, domain: Domain) -> None:
        self._partitions, self._goal_change = PartitionTracker(domain), domain.spec.user.goal_change

    def update(self, state: PartitionsState | None, pool: Pool, turn: Turn) -> Outcome:
        pool.add(turn)
        tree = self._partitions.resume(state, turn.prompt, turn.parsed or turn.spoken)
        if state and self._goal_change:
            tree.change_goal(self._goal_change)
        for groups in [turn.parsed] if turn.parsed else [[group] for group in turn.spoken]:
            tree.hear(turn.prompt, groups, _no_stranger)
        return Outcome(tree.save(), pool.settle(), tree.head(tree.contenders(0), [])[0])

    def branches(self, state: PartitionsState | None, evidence: Evidence) -> list[Branch]:
        tree = self._partitions.resume(state)
        return tree.branches(tree.contenders(0), [])


class DirectoryGoals(Goals):
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        assert domain.directory is not None
        self._partitions, self._callers = PartitionTracker(domain), Callers(domain, matchers)
        self._slots, self._goal_change = domain.directory.slots, domain.spec.user.goal_change
        self._contenders = CONTENDERS if len(domain.directory) < MANY_ROWS else MORE_CONTENDERS

    def update(self, state: PartitionsState | None, pool: Pool, turn: Turn) -> Outcome:
        tree = self._partitions.resume(state)
        if state and self._goal_change:
            tree.change_goal(self._goal_change)
            pool.change_goal(self._goal_change, self._slots)
        tree.hear(turn.prompt, pool.add(turn), pool.stranger)
        self._weigh(tree, pool)
        if in_text := [slot for slot in pool.in_text() if slot in self._slots]:
            rows = tree.contenders(self._contenders)
            near = rows.values[: np.count_nonzero(rows.chances > rows.chances[:1] * _CONTENDING)]
            for slot in in_text:
                pool.widen(slot, [row[slot] for row in near])
            self._weigh(tree, pool)
        saved, evidence = tree.save(), pool.settle(tree.values)

        rows, compared = self._compare(tree, evidence)
        head, chances = tree.head(rows, _odds(compared))
        unusual = [pair for pair in zip(compared, chances, strict=True) if pair[0].is_unusual]
        concepts = {
            slot: self._callers.concept(slot, evidence[slot], marginal, head.unlisted, unusual)
            for slot, marginal in head.marginals.items()
            if slot in evidence
        }
        first = compared[chances.index(max(chances))].values if chances else {}
        agreement = self._callers.agreement(evidence, first)
        return Outcome(saved, evidence, head, concepts, agreement)

    def catch_up(
        self, state: PartitionsState | None, pool: Pool
    ) -> tuple[PartitionsState | None, Evidence]:
        tree = self._partitions.resume(state)
        self._weigh(tree, pool)
        return tree.save(), pool.settle(tree.values)

    def _weigh(self, tree: Tree, pool: Pool) -> None:
        for factor in pool.factors(self._slots):
            tree.weigh(factor)

    def branches(self, state: PartitionsState | None, evidence: Evidence) -> list[Branch]:
        tree = self._partitions.resume(state)
        rows, compared = self._compare(tree, evidence)
        return tree.branches(rows, _odds(compared))

    def probabilities(
        self, state: PartitionsState | None, evidence: Evidence, wanted: Sequence[int]
    ) -> list[float]:
        tree = self._partitions.resume(state)
        rows, compared = self._compare(tree, evidence)
        return tree.probabilities(wanted, rows, _odds(compared))

    def _compare(self, tree: Tree, evidence: Evidence) -> tuple[Contenders, list[Comparison]]:
        rows = tree.contenders(LISTINGS)
        return rows, [self._callers.compare(evidence, values) for values in rows.values]


def goals_of(domain: Domain, matchers: dict[str, Matcher]) -> Goals:
    if domain.directory is not None:
        return DirectoryGoals(domain, matchers)
    return ClassGoals(domain) if domain.spec.partitions.root else Goals()


def _odds(rows: list[Comparison]) -> list[float]:
    return [odds for row in rows for odds in (row.stale, row.relative)]


def _no_stranger(slot: str, values: list[str]) -> Floats:
    return np.zeros(len(values))
