"""Entries for the rows with empty cells, which fit a value as often as a stranger does."""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes
from belieftrack.partitions.scores import HEARD, OFF_LIST, OWN, SAID
from belieftrack.partitions.stranger import BLANK

# Each slot doubles the entries, so those of more slots than this may have one empty cell only.
_ANY_BLANKS = 4


@compiled
def with_blanks(codes: Codes, scores: Floats, slots: Codes, lines: Floats) -> tuple[Codes, Floats]:
    """The entries, and then each again for every set of its slots that may be empty."""
    sets = [0]  # a bit for each of `slots`
    for place, slot in enumerate(slots):
        if lines[slot, BLANK] != UNKNOWN:
            for earlier in range(len(sets) if len(slots) <= _ANY_BLANKS else 1):
                sets.append(sets[earlier] | 1 << place)
    if len(sets) == 1:
        return codes, scores

    entries, size = len(scores), 0
    all_codes = np.empty((len(slots), entries * len(sets)), np.int32)
    all_scores = np.zeros((entries * len(sets), scores.shape[1]))
    seats = np.zeros(2 * len(all_scores), np.int32)
    for empty in sets:
        for entry in range(entries):
            share = 1.0
            for place, slot in enumerate(slots):
                blank = empty >> place & 1
                all_codes[place, size] = lines[slot, BLANK] if blank else codes[place, entry]
                share *= scores[entry, OWN + 2 * slot] if blank else 1.0
            twin = _first_alike(all_codes, size, seats) if empty else size
            if empty:
                all_scores[twin, SAID] += share * scores[entry, SAID]
                all_scores[twin, HEARD] += share * scores[entry, HEARD]
                all_scores[twin, OFF_LIST] = scores[-1, OFF_LIST]
            else:
                for column in range(scores.shape[1]):
                    all_scores[twin, column] = scores[entry, column]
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
