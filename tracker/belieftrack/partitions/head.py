"""The head of the belief: leading listings, partitions and marginals."""

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes, unpack
from belieftrack.evidence import Marginals
from belieftrack.messages import Listing, PartitionBelief
from belieftrack.partitions.ranking import CODES, NODE, ROW
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import (
    ALIVE,
    EQUALS,
    OPEN,
    PARENT,
    ROOT,
    UNLISTED,
    UNTIL,
    Nodes,
    belief_of,
    contradict,
)

LISTINGS, PARTITIONS, VALUES = 5, 5, 5
NEGLIGIBLE = 1e-4

# The kinds of clause in a partition's description. The last has a bit for each of its slots.
_EQUALS, _EXCLUDES, _TOGETHER = range(3)


class Head(Struct, frozen=True, gc=False):
    listings: list[Listing]
    rows: list[int]  # each listing's row in the directory
    unlisted: float
    partitions: list[PartitionBelief]
    marginals: Marginals  # of listed callers only, most probable first


def read_head(space: Space, nodes: Nodes, weights: Floats, length: int) -> Head:
    found, chances = space.listings(nodes, weights, length)
    rows = found[:, ROW].tolist()
    listings = list(map(Listing, space.listing_ids(rows), chances.tolist()))
    leaders, beliefs = _leaders(weights, PARTITIONS)
    unlisted, *leading = beliefs.tolist()

    slots, codes, shares = _marginals(nodes, weights, found, chances)
    marginals: Marginals = {slot: {} for slot in space.slots}
    values = unpack(space.packed(codes))
    for slot, value, p in zip(slots.tolist(), values, shares.tolist(), strict=True):
        if value:
            marginals[space.slots[slot]][value] = p
    return Head(listings, rows, unlisted, describe(space, nodes, leaders, leading), marginals)


def describe(
    space: Space, nodes: Nodes, chosen: Codes, beliefs: list[float]
) -> list[PartitionBelief]:
    """The chosen partitions in terms of the values that they were split on."""
    clauses, codes = _clauses(nodes, chosen, space.exclusive)
    values, slots, start = unpack(space.packed(codes)), space.slots, 0
    partitions = [PartitionBelief(p, {}, {}) for p in beliefs]
    for place, kind, slot, end in clauses.tolist():
        partition = partitions[place]
        if kind == _EQUALS and values[start]:
            partition.equals[slots[slot]] = values[start]
        elif kind == _EQUALS:
            partition.blank.append(slots[slot])
        elif kind == _TOGETHER:
            named = [name for bit, name in enumerate(slots) if slot >> bit & 1]
            partition.excludes_together.append(dict(zip(named, values[start:end], strict=True)))
        elif excluded := list(filter(None, values[start:end])):
            partition.excludes[slots[slot]] = excluded
        start = end
    return partitions


@compiled
def _leaders(weights: Floats, most: int) -> tuple[Codes, Floats]:
    """The leading partitions; and the belief in the unlisted caller, followed by theirs."""
    left = np.empty(len(weights))
    for node in range(len(weights)):
        left[node] = min(belief_of(weights, node), 1.0)
    chosen, beliefs, size = np.empty(most, np.int32), np.empty(most + 1), 0
    beliefs[0] = left[UNLISTED]
    while size < most:
        best = ROOT
        for node in range(ROOT, len(left)):
            best = node if left[node] > left[best] else best
        if size and left[best] < NEGLIGIBLE:
            break
        chosen[size], beliefs[size + 1], left[best] = best, left[best], -1.0
        size += 1
    return chosen[:size], beliefs[: size + 1]


@compiled
def _clauses(nodes: Nodes, chosen: Codes, exclusive: bool) -> tuple[Codes, Codes]:
    """Lines of (partition, kind, slot, end of its codes), and the codes."""
    width = nodes.shape[1] - EQUALS
    clauses = np.empty((len(chosen) * (len(nodes) + 2 * width), 4), np.int32)
    codes, size, count = np.empty(len(chosen) * len(nodes) * width, np.int32), 0, 0
    way, slot_bits = np.empty(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    for place, node in enumerate(chosen):
        # For each ancestor, the child by which the way leads down; for the partition, the present.
        way[:] = 0
        way[node], below = ALIVE - 1, node
        while below != ROOT:
            way[nodes[below, PARENT]], below = below, nodes[below, PARENT]
        # A node that had been split off by then is excluded, on the slots that it adds.
        for other in range(ROOT + 1, len(nodes)):
            parent, bits, first = nodes[other, PARENT], 0, size
            before = other < way[parent] < nodes[other, UNTIL]
            if before and not (exclusive and contradict(nodes, node, other)):
                for slot in range(width):
                    code = nodes[other, EQUALS + slot]
                    if code != nodes[parent, EQUALS + slot] and code != nodes[node, EQUALS + slot]:
                        bits, codes[size], size = bits | 1 << slot, code, size + 1
            slot_bits[other] = bits
            if size > first + 1:
                count = _append(clauses, count, place, _TOGETHER, bits, size)
            else:
                size = first
        for slot in range(width):
            if nodes[node, EQUALS + slot] != OPEN:
                codes[size], size = nodes[node, EQUALS + slot], size + 1
                count = _append(clauses, count, place, _EQUALS, slot, size)
            first = size
            for other in range(ROOT + 1, len(nodes)):
                if slot_bits[other] == 1 << slot:
                    codes[size], size = nodes[other, EQUALS + slot], size + 1
            if size > first:
                count = _append(clauses, count, place, _EXCLUDES, slot, size)
    return clauses[:count], codes[:size]


@inlined
def _append(clauses: Codes, count: int, place: int, kind: int, slot: int, end: int) -> int:
    clauses[count, 0], clauses[count, 1], clauses[count, 2], clauses[count, 3] = (
        place,
        kind,
        slot,
        end,
    )
    return count + 1


@compiled
def _marginals(
    nodes: Nodes, weights: Floats, found: Codes, chances: Floats
) -> tuple[Codes, Codes, Floats]:
    """Belief by value: a partition's where it has the value, and otherwise its leading rows'."""
    width = nodes.shape[1] - EQUALS
    room = (len(nodes) + len(found)) * width
    slots, codes, shares = np.empty(room, np.int32), np.empty(room, np.int32), np.zeros(room)
    size = 0
    for slot in range(width):
        first = size
        for node in range(ROOT, len(nodes)):
            code, belief = nodes[node, EQUALS + slot], belief_of(weights, node)
            if code != OPEN and belief > NEGLIGIBLE:
                size = _add(codes, shares, first, size, code, belief)
        for place in range(len(found)):
            if nodes[found[place, NODE], EQUALS + slot] == OPEN and chances[place] > NEGLIGIBLE:
                size = _add(codes, shares, first, size, found[place, CODES + slot], chances[place])
        shares[first + VALUES : size] = 0
        size = min(size, first + VALUES)
        slots[first:size] = slot
    return slots[:size], codes[:size], shares[:size]


@inlined
def _add(codes: Codes, shares: Floats, first: int, size: int, code: int, belief: float) -> int:
    """Add to a value's share in a list that is kept in falling order, and return the list's end."""
    place = first
    while place < size and codes[place] != code:
        place += 1
    size, share = max(size, place + 1), shares[place] + belief
    while place > first and shares[place - 1] < share:
        codes[place], shares[place] = codes[place - 1], shares[place - 1]
        place -= 1
    codes[place], shares[place] = code, share
    return size
