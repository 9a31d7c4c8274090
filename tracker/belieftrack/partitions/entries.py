"""Conditions on the goal, as the plain numbers that Algorithm 1 takes."""

from typing import NamedTuple

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes, pack
from belieftrack.partitions.space import Space

# Lines of `scores`: the weight on P(u|p,h,a); that times P(u|list); and P(u*|list) so far.
SAID, HEARD, OFF_LIST = range(3)
# A list whose probabilities sum to 1 can still be wrong, and a belief of 0 could never recover.
LEAST_OFF_LIST = 1e-9

_ANY_BLANKS = 4

NO_SLOTS, ONE_ENTRY = np.empty(0, np.int32), np.empty((0, 1), np.int32)


class Entries(NamedTuple):
    """Entry e gives `codes[:, e]` for `slots`."""

    slots: Codes
    codes: Codes
    scores: Floats


def encode(space: Space, names: tuple[str, ...], columns: list[list[str]]) -> tuple[Codes, Codes]:
    """The slots' numbers, and a line of codes for each."""
    if not names:
        return NO_SLOTS, ONE_ENTRY
    slots = np.array([space.slots.index(name) for name in names], np.int32)
    codes = space.codes(b"".join(map(pack, columns)), slots.repeat(len(columns[0])))
    return slots, codes.reshape(len(names), -1)


@compiled
def score(
    weight: float, p: Floats, given: Codes, left: float, actions: float
) -> tuple[Floats, tuple[float, float]]:
    """The entries' scores, and the probability and the number of actions that they leave.

    P(u*|list) is the one over the other. A value that no goal has was never among the actions.
    """
    scores = np.empty((3, len(p)))
    for entry in range(len(p)):
        known = True
        for place in range(len(given)):
            known &= given[place, entry] != UNKNOWN
        left, actions = left - p[entry], actions - known
        scores[SAID, entry], scores[HEARD, entry] = weight, weight * p[entry]
        scores[OFF_LIST, entry] = max(left, LEAST_OFF_LIST) / max(actions, 1.0)
    return scores, (left, actions)


def with_blanks(entries: Entries, blanks: list[int], chances: list[Floats]) -> Entries:
    """Add entries for the rows with empty cells, which fit a value as often as a stranger does.

    For each of the entries' slots, `blanks` has the code of an empty cell or UNKNOWN.
    """
    slots, codes, scores = entries
    for place, blank in enumerate(blanks):
        if blank != UNKNOWN:
            # Each slot doubles the entries, so those of many slots may have one empty cell only.
            size = codes.shape[1] if len(slots) <= _ANY_BLANKS else entries.codes.shape[1]
            blanked = codes[:, :size].copy()
            weighed = scores[:, :size] * np.resize(chances[place], size)
            blanked[place], weighed[OFF_LIST] = blank, scores[OFF_LIST, -1]
            codes, scores = np.hstack([codes, blanked]), np.hstack([scores, weighed])
    return Entries(slots, *_add_up_repeats(codes, scores, entries.codes.shape[1]))


@compiled
def _add_up_repeats(codes: Codes, scores: Floats, distinct: int) -> tuple[Codes, Floats]:
    """Merge the entries with the same codes, among those after the first `distinct`."""
    size = distinct
    for entry in range(distinct, codes.shape[1]):
        twin = distinct
        while twin < size:
            same = 0
            while same < len(codes) and codes[same, twin] == codes[same, entry]:
                same += 1
            if same == len(codes):
                break
            twin += 1
        for place in range(len(codes)):
            codes[place, twin] = codes[place, entry]
        for line in (SAID, HEARD):
            scores[line, twin] = scores[line, entry] + (scores[line, twin] if twin < size else 0)
        size = max(size, twin + 1)
    return codes[:, :size].copy(), scores[:, :size].copy()
