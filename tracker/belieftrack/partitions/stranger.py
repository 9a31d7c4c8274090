"""What a caller who is in no row would say.

Such a caller has values too, and repeats them. Were each turn weighed against the directory's
frequencies alone, one who shares a customer's name would look more like that customer with every
attempt. So each slot has a small posterior of its own, its *memory*, and the slots are taken as
independent. A stranger's value may have no code, so it is known by a digest.
"""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, freeze
from belieftrack.partitions.scores import DIGEST, FITS, HEARD, OWN, SAID, USE

# The weight of each code's rows, and a line for each slot with the columns below.
Strangers = tuple[Floats, Floats]
# The prior for each unit of weight, that of a value that no row has, and an empty cell's code.
PER_WEIGHT, NOVEL, BLANK = range(3)

# A slot's memory has (digest, probability) for each leading value. Its last line has the chance
# that every list of its values was wrong, and the factor on any other value's prior.
_REMEMBERED = 4
_SHAPE = (-1, _REMEMBERED + 1, 2)
NO_MEMORY = np.array([(0.0, 0.0)] * _REMEMBERED + [(1.0, 1.0)]).tobytes()

_MOST_NOVEL, _LEAST_CHANCE = 0.9, 1e-12


def strangers_of(directory: Directory) -> Strangers:
    masses, lines = directory.index.masses, []
    for slot in directory.slots:
        [blank] = directory.codes(slot, [""])
        filled = directory.total_weight - (0 if blank == UNKNOWN else masses[blank])
        novel = min((directory.lone_rows(slot) + 0.5) / len(directory), _MOST_NOVEL)
        lines.append(((1 - novel) / max(filled, 1), novel / len(directory.code_range(slot)), blank))
    return masses, np.array(lines)


def no_strangers(codes: int, slots: int) -> Strangers:
    freeze(masses := np.zeros(codes))
    return masses, np.array([(0.0, 0.0, UNKNOWN)] * slots)


@compiled
def open_memory(stored: bytes) -> Floats:
    return np.frombuffer(stored, np.float64).reshape(_SHAPE)


@inlined
def prior(masses: Floats, lines: Floats, slot: int, code: int) -> float:
    chance: float = (
        lines[slot, NOVEL] if code == UNKNOWN else masses[code] * lines[slot, PER_WEIGHT]
    )
    return chance


@inlined
def posterior(memory: Floats, slot: int, digest: float, prior: float) -> float:
    """The probability that a value is the stranger's."""
    chance: float = prior * memory[slot, _REMEMBERED, 1]
    for place in range(_REMEMBERED):
        chance = memory[slot, place, 1] if memory[slot, place, 0] == digest else chance
    return chance


@inlined
def surprise(memory: Floats, slot: int, digest: float, prior: float) -> float:
    """How much better a stranger's value explains the lists than this one does.

    Recognisers favour common names, so an even off-list term would make this far too large.
    """
    least = max(memory[slot, _REMEMBERED, 0], _LEAST_CHANCE) * prior
    return prior / max(posterior(memory, slot, digest, prior), least)


@compiled
def remember(
    stored: bytes, scores: Floats, off_list: float, misheard: float, again: float
) -> Floats:
    """The memory after a turn with these entries: each slot's marginal of the posterior.

    The list is wrong with the chance `misheard`, or `again` if an earlier one for the slot was.
    """
    memory, gains, total = open_memory(stored).copy(), np.empty(len(scores)), off_list
    for entry in range(len(scores)):
        excess = scores[entry, HEARD] - off_list * scores[entry, SAID]
        gains[entry] = scores[entry, USE] * scores[entry, FITS] * excess
        total += gains[entry]
    if not total > 0:
        return memory
    seats = 4 * _REMEMBERED
    while seats < 2 * len(scores):
        seats *= 2
    for slot in range(len(memory)):
        # The entries that leave the slot out say the same of all its values.
        base, given = off_list, False
        for entry in range(len(scores)):
            given |= scores[entry, DIGEST + 2 * slot] != 0
            base += gains[entry] if scores[entry, DIGEST + 2 * slot] == 0 else 0.0
        if not given:
            continue
        tally = np.zeros((seats, 2))
        for place in range(_REMEMBERED):
            _add(tally, memory[slot, place, 0], base * memory[slot, place, 1], 0.0)
        for entry in range(len(scores)):
            own = base * scores[entry, OWN + 2 * slot]
            _add(tally, scores[entry, DIGEST + 2 * slot], own, gains[entry])
        memory[slot, _REMEMBERED, 0] *= misheard if memory[slot, _REMEMBERED, 0] == 1 else again
        memory[slot, _REMEMBERED, 1] = _keep_leaders(memory, slot, tally, total)
    return memory


@inlined
def _add(tally: Floats, digest: float, first: float, more: float) -> None:
    """Add `more` to a digest's line of a hash table, which starts at `first`."""
    if digest != 0:
        seat = int(digest) & (len(tally) - 1)
        while tally[seat, 0] != 0 and tally[seat, 0] != digest:
            seat = (seat + 1) & (len(tally) - 1)
        tally[seat, 1] = (tally[seat, 1] if tally[seat, 0] != 0 else first) + more
        tally[seat, 0] = digest


@inlined
def _keep_leaders(memory: Floats, slot: int, tally: Floats, total: float) -> float:
    """Returns what is dropped, which is spread over all other values."""
    for place in range(_REMEMBERED):
        memory[slot, place, 0] = memory[slot, place, 1] = 0
    for seat in range(len(tally)):
        digest, share = tally[seat, 0], tally[seat, 1]
        if share > memory[slot, _REMEMBERED - 1, 1]:
            for place in range(_REMEMBERED):
                if share > memory[slot, place, 1]:
                    digest, memory[slot, place, 0] = memory[slot, place, 0], digest
                    share, memory[slot, place, 1] = memory[slot, place, 1], share
    rest = 1.0
    for place in range(_REMEMBERED):
        memory[slot, place, 1] = min(memory[slot, place, 1] / total, 1.0)
        rest -= memory[slot, place, 1]
    return max(rest, 0.0)


def fade(stored: bytes, change: float) -> bytes:
    """The memory after a chance that the goal has changed."""
    memory = np.frombuffer(stored).reshape(_SHAPE).copy()
    memory[:, :_REMEMBERED, 1] *= 1 - change
    memory[:, _REMEMBERED] += change * (1 - memory[:, _REMEMBERED])
    return memory.tobytes()


def rearrange(stored: bytes, old: tuple[str, ...], new: tuple[str, ...]) -> bytes:
    """The memory for other slots."""
    size = len(NO_MEMORY)
    kept = {slot: stored[place * size : (place + 1) * size] for place, slot in enumerate(old)}
    return b"".join([kept.get(slot, NO_MEMORY) for slot in new])
