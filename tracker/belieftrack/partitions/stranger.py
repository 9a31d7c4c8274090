"""What a caller who is in no row would say.

Such a caller has values too, and repeats them. Were each turn weighed against the directory's
frequencies alone, one who shares a customer's name would look more like that customer with every
attempt. So each slot has a small posterior of its own, and the slots are taken as independent.
"""

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled
from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes
from belieftrack.partitions.entries import HEARD, SAID

# For each slot, the probabilities of the leading values, and the factor on any other's prior.
Memory = dict[str, tuple[dict[str, float], float]]

_REMEMBERED = 4
_MOST_NOVEL = 0.9
_NOTHING: tuple[dict[str, float], float] = ({}, 1.0)


class Heard(Struct, frozen=True, gc=False):
    """Entries as they bear on a stranger."""

    slots: tuple[str, ...]
    columns: list[list[str]]
    chances: list[Floats]  # for each slot, the probability that each entry's value is theirs
    fits: Floats  # the probability that each whole entry fits them
    scores: Floats
    use: float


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


def remember(memory: Memory, heard: list[Heard], off_list: float) -> Memory:
    """The memory after a turn: each slot's marginal of the stranger's posterior."""
    gains = [_gains(each.scores, each.fits, each.use, off_list) for each in heard]
    if len(heard) == 1 and len(heard[0].slots) == 1:
        [slot], [values], [chances] = heard[0].slots, heard[0].columns, heard[0].chances
        return {**memory, slot: _revise(memory, slot, values, chances, gains[0], off_list)}

    revised = memory.copy()
    for slot in dict.fromkeys(slot for each in heard for slot in each.slots):
        base, chance_of, gain_of = off_list, dict[str, float](), dict[str, float]()
        for each, gain in zip(heard, gains, strict=True):
            if slot not in each.slots:
                base += float(gain.sum())
                continue
            place = each.slots.index(slot)
            chance_of.update(zip(each.columns[place], each.chances[place].tolist(), strict=True))
            for value, more in zip(each.columns[place], gain.tolist(), strict=True):
                gain_of[value] = gain_of.get(value, 0.0) + more
        chances, totals = np.array([[*chance_of.values()], [*gain_of.values()]])
        revised[slot] = _revise(memory, slot, list(gain_of), chances, totals, base)
    return revised


def fade(memory: Memory, change: float) -> Memory:
    """The memory after a chance that the goal has changed."""
    return {
        slot: ({value: p * (1 - change) for value, p in kept.items()}, rest + change * (1 - rest))
        for slot, (kept, rest) in memory.items()
    }


def _revise(
    memory: Memory, slot: str, values: list[str], chances: Floats, gains: Floats, base: float
) -> tuple[dict[str, float], float]:
    """One slot's posterior. Each distinct value's chance becomes `base * chance + gain`."""
    leading, rest = memory.get(slot, _NOTHING)
    leaders, total = _leaders(chances, gains, base)
    if not total > 0:
        return leading, rest
    kept = {values[place]: p for place, p in leaders}
    if leading:
        heard = set(values)
        kept.update({value: base * p / total for value, p in leading.items() if value not in heard})
        kept = dict(sorted(kept.items(), key=lambda item: -item[1])[:_REMEMBERED])
    # What was dropped is spread over all other values.
    return kept, max(1 - sum(kept.values()), 0.0)


@compiled
def _priors(masses: Floats, codes: Codes, per_weight: float, novel: float) -> Floats:
    priors = np.empty(len(codes))
    for place, code in enumerate(codes):
        priors[place] = novel if code == UNKNOWN else masses[code] * per_weight
    return priors


@compiled
def _gains(scores: Floats, fits: Floats, use: float, off_list: float) -> Floats:
    """What each entry adds to a stranger's likelihood, beyond the off-list term."""
    gains = np.empty(len(fits))
    for entry in range(len(fits)):
        gains[entry] = use * fits[entry] * (scores[HEARD, entry] - off_list * scores[SAID, entry])
    return gains


@compiled
def _leaders(chances: Floats, gains: Floats, base: float) -> tuple[list[tuple[int, float]], float]:
    total, revised = base, np.empty(len(gains))
    for place in range(len(gains)):
        total += gains[place]
        revised[place] = max(base * chances[place] + gains[place], 0.0)
    leaders = []
    for _ in range(min(_REMEMBERED, len(gains))):
        best, most = 0, -1.0
        for place in range(len(revised)):
            if revised[place] > most:
                best, most = place, revised[place]
        leaders.append((best, min(most / total, 1.0)))
        revised[best] = -1.0
    return leaders, total
