"""Calls run through an updater, with every update's features and truth laid out in flat arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from belieftrack.concepts import ConceptTracker
from belieftrack.concepts.features import Features
from belieftrack.concepts.hypotheses import FIRST, OTHER, UNSTATED, UNTOUCHED, line_up, settle
from belieftrack.concepts.mentions import Mentions
from belieftrack.concepts.packing import Indexes
from belieftrack.offline.concepts.calls import Call, Moment
from belieftrack.packed import Floats


@dataclass
class Update:
    """`truths` counts the turns, up to the concept's next update, in which each outcome is true."""

    caller: str
    moment: Moment
    slot: str
    mentions: Mentions
    values: list[str]
    initial: list[float]
    facts: Floats
    revised: list[float]
    truths: list[float]

    @property
    def truth(self) -> int:
        return self.outcome(self.moment.truth[self.slot])

    def outcome(self, value: str | None) -> int:
        if value is None:
            return UNSTATED
        return FIRST + self.values.index(value) if value in self.values else OTHER


Chain = list[Update]  # one concept's updates in one call


class Updates(NamedTuple):
    """Chains of updates, for compiled code. The last three arrays have a row for each outcome."""

    chain_starts: Indexes
    fact_starts: Indexes
    row_starts: Indexes
    facts: Floats
    truths: Floats
    heirs: Indexes  # the outcome of the next update that takes over this one's belief


def roll_out(call: Call, tracker: ConceptTracker, features: Features) -> list[Chain]:
    """The steps of `ConceptTracker.update`, with all that they saw."""
    chains: list[Chain] = []
    current: dict[str, Chain] = {}
    for moment in call.moments:
        if moment.turn.prompt.restart:
            current = {}
        described = features.read(moment.turn, moment.posteriors, moment.marginals)
        for slot in filter(tracker.slots.__contains__, described.touched):
            mentions = described.touched[slot]
            if slot not in current:
                chains.append(current.setdefault(slot, []))
            earlier = current[slot]
            concept = settle(earlier[-1].values, earlier[-1].revised) if earlier else UNTOUCHED
            values, belief = line_up(concept, mentions, tracker.model.m, tracker.model.n)
            facts = features.describe(described, slot, values)
            revised = tracker.revise(described, slot, values, belief, facts)
            truths = [0.0] * len(belief)
            earlier.append(
                Update(
                    call.caller,
                    moment,
                    slot,
                    mentions,
                    values,
                    belief,
                    np.array(facts),
                    revised,
                    truths,
                )
            )
        for slot, (*_, update) in current.items():
            if slot in moment.truth:
                update.truths[update.outcome(moment.truth[slot])] += 1
    return chains


def flatten(chains: list[Chain]) -> Updates:
    updates = list(chain.from_iterable(chains))
    heirs = [
        row
        for steps in chains
        for update, after in zip(steps, [*steps[1:], steps[-1]], strict=True)
        for row in (UNSTATED, OTHER, *map(after.outcome, update.values))
    ]
    return Updates(
        starts(map(len, chains)),
        starts(len(update.facts) for update in updates),
        starts(len(update.truths) for update in updates),
        np.concatenate([update.facts for update in updates]),
        np.array([count for update in updates for count in update.truths]),
        np.array(heirs),
    )


def starts(lengths: Iterable[int]) -> Indexes:
    return np.cumsum([0, *lengths])
