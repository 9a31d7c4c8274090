"""Which slots to listen for in a turn, and in what order."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from belieftrack.matching.alignment import ANYTHING, NOTHING, SOMETHING
from belieftrack.slot_types import SlotType

OPEN_QUESTION = 0.5  # the chance that the answer to an open question has any one slot in it


class Target(NamedTuple):
    slot: str
    kind: SlotType
    chance: float  # that the caller speaks of it at all; 1 if it was asked for
    position: int  # among the `peers` slots of its type, which come in the order asked
    peers: int
    before: int  # what is due on each side of its value
    after: int


def agenda(
    types: Mapping[str, SlotType], volunteer: float, asked: tuple[str, ...]
) -> list[list[Target]]:
    """Rounds of targets. A round hears only the words that earlier rounds left."""
    others = tuple(slot for slot in types if slot not in asked)
    chance = volunteer if asked else OPEN_QUESTION
    return [*_rounds(types, asked, 1.0), *_rounds(types, others, chance)]


def anywhere(slot: str, kind: SlotType) -> Target:
    """A slot that may or may not be among any other words."""
    return Target(slot, kind, OPEN_QUESTION, 0, 1, ANYTHING, ANYTHING)


def _rounds(
    types: Mapping[str, SlotType], slots: tuple[str, ...], chance: float
) -> Iterator[list[Target]]:
    def order(slot: str) -> int:
        return types[slot].precedence

    def target(slot: str) -> Target:
        peers = [other for other in slots if types[other].name == types[slot].name]
        outside = NOTHING if chance == 1 and len(peers) == len(slots) else ANYTHING
        inside = SOMETHING if chance == 1 or types[slot].personal else ANYTHING
        before, after = (outside if slot == end else inside for end in (peers[0], peers[-1]))
        return Target(slot, types[slot], chance, peers.index(slot), len(peers), before, after)

    return (list(map(target, batch)) for _, batch in groupby(sorted(slots, key=order), order))
