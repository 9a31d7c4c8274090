"""Conditions on the goal, as the plain numbers that Algorithm 1 takes.

Entry e gives `codes[:, e]` for some slots, and has `scores[e]`.
"""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes, Words, look_up, look_up_with_digests
from belieftrack.partitions.blanks import with_blanks
from belieftrack.partitions.scores import DIGEST, FITS, HEARD, OFF_LIST, OWN, SAID, USE
from belieftrack.partitions.stranger import Strangers, open_memory, posterior, prior

# A list whose probabilities sum to 1 can still be wrong, and a belief of 0 could never recover.
LEAST_OFF_LIST = 1e-9
NO_SLOTS, ONE_ENTRY = np.empty(0, np.int32), np.empty((0, 1), np.int32)

# The probability and the number of the actions that are not on the list so far.
OffList = tuple[float, float]


@compiled
def enter_actions(
    words: Words,
    strangers: Strangers,
    stored_memory: bytes,
    slots: Codes,
    values: bytes,
    given: int,
    impossible: bytes,
    probabilities: bytes,
    weight: float,
    use: Floats,
    off_list: OffList,
) -> tuple[Codes, Floats, OffList]:
    """The entries of one `Term`, and what they leave off the list.

    `values` are packed a slot at a time, and the caller gave those of the first `given` slots.
    """
    (masses, lines), memory, (left, actions) = strangers, open_memory(stored_memory), off_list
    p = np.frombuffer(probabilities, np.float64)
    found, digests = look_up_with_digests(words, values, _each(slots, len(p)))
    codes, scores = found.reshape(len(slots), len(p)), np.zeros((len(p), DIGEST + 2 * len(lines)))
    for entry in range(len(p)):
        # A value that no goal has was never among the actions.
        known = True
        for place in range(given):
            known &= codes[place, entry] != UNKNOWN
        left, actions = left - p[entry], actions - known
        scores[entry, SAID], scores[entry, HEARD] = weight, weight * p[entry]
        scores[entry, OFF_LIST] = off_list_term(left, actions)
        scores[entry, FITS], scores[entry, USE] = 1.0, use[0]
    for place, slot in enumerate(slots):
        for entry in range(len(p)):
            digest = float(digests[place * len(p) + entry])
            own = posterior(memory, slot, digest, prior(masses, lines, slot, codes[place, entry]))
            scores[entry, DIGEST + 2 * slot], scores[entry, OWN + 2 * slot] = digest, own
            scores[entry, FITS] *= own
    for entry in range(len(impossible)):
        if impossible[entry]:
            scores[entry, SAID] = scores[entry, HEARD] = 0
            codes[:, entry] = UNKNOWN
    codes, scores = with_blanks(codes, scores, slots, lines)
    return codes, scores, (left, actions)


@compiled
def enter_ratios(words: Words, slots: Codes, values: bytes, ratios: bytes) -> tuple[Codes, Floats]:
    """Entries that multiply the belief in one slot's values. The last fits an unlisted caller."""
    factors = np.frombuffer(ratios, np.float64)
    scores = np.zeros((len(factors), DIGEST))
    for entry, factor in enumerate(factors):
        scores[entry, SAID], scores[entry, HEARD], scores[entry, OFF_LIST] = 1.0, factor, 1.0
    scores[-1, FITS] = 1.0
    return look_up(words, values, _each(slots, len(factors))).reshape(1, -1), scores


@inlined
def off_list_term(left: float, actions: float) -> float:
    """P(u*|list)."""
    return max(left, LEAST_OFF_LIST) / max(actions, 1.0)


@compiled
def _each(slots: Codes, times: int) -> Codes:
    repeated = np.empty(len(slots) * times, np.int32)
    for place, slot in enumerate(slots):
        repeated[place * times : (place + 1) * times] = slot
    return repeated
