"""What a caller who is in no row would say.

Such a caller has values too, and repeats them. Were each turn weighed against the directory's
frequencies alone, one who shares a customer's name would look more like that customer with every
attempt. So each slot has a small posterior of its own, and the slots are taken as independent.
"""

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes

# For each slot, the probabilities of the leading values, and the factor on any other's prior.
Memory = dict[str, tuple[dict[str, float], float]]

_REMEMBERED = 4
_MOST_NOVEL = 0.9
_NOTHING: tuple[dict[str, float], float] = ({}, 1.0)


class Strangers:
    def __init__(self, directory: Directory) -> None:
        index = directory.index
        self._masses = index.masses
        self.blanks: dict[str, int] = {}  # the code of an empty cell, in the slots that have one
        self._priors: dict[str, tuple[float, float]] = {}
        for slot in directory.slots:
            codes, filled = directory.code_range(slot), directory.total_weight
            if (blank := int(directory.codes(slot, [""])[0])) != UNKNOWN:
                self.blanks[slot], filled = blank, filled - index.masses[blank]
            # Good and Turing: the share of values seen once is the chance of one never seen.
            once = np.count_nonzero(np.diff(index.postings[codes.start : codes.stop + 1]) == 1)
            novel = min((once + 0.5) / len(directory), _MOST_NOVEL)
            self._priors[slot] = float((1 - novel) / max(filled, 1)), float(novel / len(codes))

    def chances(self, memory: Memory, slot: str, values: list[str], codes: Codes) -> Floats:
        """The probability that each value is the stranger's."""
        leading, rest = memory.get(slot, _NOTHING)
        per_weight, novel = self._priors[slot]
        chances = _priors(self._masses, codes, per_weight * rest, novel * rest)
        if leading:
            for place, value in enumerate(values):
                if value in leading:
                    chances[place] = leading[value]
        return chances


def revise(
    memory: Memory, slot: str, values: list[str], chances: Floats, gains: Floats, base: float
) -> tuple[dict[str, float], float]:
    """One slot's posterior. Each distinct value's chance becomes `base * chance + gain`."""
    leading, rest = memory.get(slot, _NOTHING)
    places, revised, total = _leaders(chances, gains, base, _REMEMBERED)
    if not total > 0:
        return leading, rest
    kept = {values[place]: p for place, p in zip(places.tolist(), revised.tolist(), strict=True)}
    if leading:
        heard = set(values)
        kept.update({value: base * p / total for value, p in leading.items() if value not in heard})
        kept = dict(sorted(kept.items(), key=lambda item: -item[1])[:_REMEMBERED])
    # What was dropped is spread over all other values.
    return kept, max(1 - sum(kept.values()), 0.0)


def fade(memory: Memory, change: float) -> Memory:
    """The memory after a chance that the goal has changed."""
    return {
        slot: (
            {value: p * (1 - change) for value, p in leading.items()},
            rest + change * (1 - rest),
        )
        for slot, (leading, rest) in memory.items()
    }


@compiled
def _priors(masses: Floats, codes: Codes, per_weight: float, novel: float) -> Floats:
    priors = np.empty(len(codes))
    for place, code in enumerate(codes):
        priors[place] = novel if code == UNKNOWN else masses[code] * per_weight
    return priors


@compiled
def _leaders(chances: Floats, gains: Floats, base: float, most: int) -> tuple[Codes, Floats, float]:
    total, revised = base, np.empty(len(gains))
    for place in range(len(gains)):
        total += gains[place]
        revised[place] = max(base * chances[place] + gains[place], 0.0)
    places, leaders = np.empty(min(most, len(gains)), np.int32), np.empty(min(most, len(gains)))
    for seat in range(len(places)):
        best = 0
        for place in range(len(revised)):
            best = place if revised[place] > revised[best] else best
        places[seat], leaders[seat], revised[best] = best, min(revised[best] / total, 1.0), -1.0
    return places, leaders, total
