"""Conditions on the goal, as the plain numbers that Algorithm 1 takes.

Entry e gives `codes[:, e]` for some slots, and has `scores[e]`.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.packed import UNKNOWN, Codes, Floats, WordTable, look_up

# The columns of `scores`: the weight on P(u|p,h,a); that times P(u|list); P(u*|list) so far; and
# the probability that the entry fits a stranger.
SAID, HEARD, OFF_LIST, FITS, SCORES = range(5)
# A list whose probabilities sum to 1 can still be wrong, and a belief of 0 could never recover.
LEAST_OFF_LIST = 1e-9
NO_SLOTS, ONE_ENTRY = np.empty(0, np.int32), np.empty((0, 1), np.int32)

# The probability and the number of the actions that are not on the list so far.
OffList = tuple[float, float]


@compiled
def enter_actions(
    words: WordTable,
    slots: Codes,
    values: bytes,
    own: Floats,
    given: int,
    impossible: bytes,
    probabilities: bytes,
    weight: float,
    off_list: OffList,
) -> tuple[Codes, Floats, OffList]:
    """The entries of one `Condition`, and what they leave off the list.

    `values` are packed a slot at a time, and the caller gave those of the first `given` slots.
    `own` has the chance that each is a stranger's.
    """
    p, (left, actions) = np.frombuffer(probabilities, np.float64), off_list
    codes = look_up(words, values, np.repeat(slots, len(p))).reshape(len(slots), len(p))
    scores = np.empty((len(p), SCORES))
    for entry in range(len(p)):
        # A value that no goal has was never among the actions.
        known, fits = True, 1.0
        for place in range(len(slots)):
            known &= place >= given or codes[place, entry] != UNKNOWN
            fits *= own[place, entry]
        left, actions = left - p[entry], actions - known
        scores[entry, SAID], scores[entry, HEARD] = weight, weight * p[entry]
        scores[entry, OFF_LIST], scores[entry, FITS] = off_list_term(left, actions), fits
    for entry in range(len(impossible)):
        if impossible[entry]:
            scores[entry, SAID] = scores[entry, HEARD] = 0
            codes[:, entry] = UNKNOWN
    return codes, scores, (left, actions)


@compiled
def enter_ratios(
    words: WordTable, slots: Codes, values: bytes, ratios: bytes
) -> tuple[Codes, Floats]:
    """Entries that multiply the belief in one slot's values. The last fits a stranger."""
    factors = np.frombuffer(ratios, np.float64)
    scores = np.zeros((len(factors), SCORES))
    for entry, factor in enumerate(factors):
        scores[entry, SAID], scores[entry, HEARD], scores[entry, OFF_LIST] = 1.0, factor, 1.0
    scores[-1, FITS] = 1.0
    return look_up(words, values, np.repeat(slots, len(factors))).reshape(1, -1), scores


@inlined
def off_list_term(left: float, actions: float) -> float:
    """P(u*|list)."""
    return max(left, LEAST_OFF_LIST) / max(actions, 1.0)


@compiled
def with_blanks(
    codes: Codes, scores: Floats, own: Floats, blanks: Codes, emptied: NDArray[np.bool_]
) -> tuple[Codes, Floats]:
    """The entries, and then those for rows with empty cells, which fit as a stranger does.

    `blanks` has each slot's code for an empty cell, and each line of `emptied` a set of slots.
    """
    entries = size = len(scores)
    all_codes = np.empty((len(codes), entries * (1 + len(emptied))), np.int32)
    all_scores = np.zeros((all_codes.shape[1], SCORES))
    seats = np.zeros(2 * len(all_scores), np.int32)
    for entry in range(entries):
        for place in range(len(codes)):
            all_codes[place, entry] = codes[place, entry]
        for column in range(SCORES):
            all_scores[entry, column] = scores[entry, column]
    for empty in emptied:
        for entry in range(entries):
            share = 1.0
            for place in range(len(codes)):
                all_codes[place, size] = blanks[place] if empty[place] else codes[place, entry]
                share *= own[place, entry] if empty[place] else 1.0
            twin = _first_alike(all_codes, size, seats)
            all_scores[twin, SAID] += share * scores[entry, SAID]
            all_scores[twin, HEARD] += share * scores[entry, HEARD]
            all_scores[twin, OFF_LIST] = scores[-1, OFF_LIST]
            size += twin == size
    return all_codes[:, :size].copy(), all_scores[:size]


@inlined
def _first_alike(codes: Codes, entry: int, seats: Codes) -> int:
    """The first entry with the same codes. `seats` is a hash table of those seen, or 0."""
    seat = 0
    for place in range(len(codes)):
        seat = (seat + codes[place, entry]) * 1_000_003 % len(seats)
    while seats[seat]:
        alike = True
        for place in range(len(codes)):
            alike &= codes[place, seats[seat]] == codes[place, entry]
        if alike:
            return int(seats[seat])
        seat = (seat + 1) % len(seats)
    seats[seat] = entry
    return entry
