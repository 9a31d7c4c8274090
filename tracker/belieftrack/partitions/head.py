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

# What a value is to the partition being described. The first three carry a slot in their low bits.
_EQUAL, _EXCLUDED, _EXCLUDED_WITH, _END = 0, 32, 64, 96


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
    for slot, value, p in zip(slots.tolist(), unpack(space.packed(codes)), shares.tolist()):  # noqa: B905
        if value:
            marginals[space.slots[slot]][value] = p
    return Head(listings, rows, unlisted, describe(space, nodes, leaders, leading), marginals)


def describe(
    space: Space, nodes: Nodes, chosen: Codes, beliefs: list[float]
) -> list[PartitionBelief]:
    """The chosen partitions in terms of the values that they were split on."""
    roles, codes = _roles(nodes, chosen, space.exclusive)
    values, slots = iter(unpack(space.packed(codes))), space.slots
    partitions = [PartitionBelief(p, {}, {}) for p in beliefs]
    remaining = iter(partitions)
    partition, together = next(remaining, None), {}
    for role in roles.tolist():
        assert partition is not None
        if role == _END:
            partition = next(remaining, None)
        elif role >= _EXCLUDED_WITH:
            together[slots[role - _EXCLUDED_WITH]] = next(values)
        elif role < _EXCLUDED:
            if value := next(values):
                partition.equals[slots[role]] = value
            else:
                partition.blank.append(slots[role])
        elif together:
            partition.excludes_together.append(together | {slots[role - _EXCLUDED]: next(values)})
            together = {}
        elif value := next(values):
            partition.excludes.setdefault(slots[role - _EXCLUDED], []).append(value)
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
def _roles(nodes: Nodes, chosen: Codes, exclusive: bool) -> tuple[Codes, Codes]:
    """A role for each value of each partition's description, and the codes of those values."""
    width = nodes.shape[1] - EQUALS
    roles = np.empty(len(chosen) * (len(nodes) * width + 1), np.int32)
    codes, size, ends = np.empty(len(roles), np.int32), 0, 0
    # For each ancestor, the child by which the way leads down; for the partition, the present.
    way = np.zeros(len(nodes), np.int64)
    for node in chosen:
        way[:] = 0
        way[node], below = ALIVE - 1, node
        while below != ROOT:
            way[nodes[below, PARENT]], below = below, nodes[below, PARENT]
        for slot in range(width):
            if nodes[node, EQUALS + slot] != OPEN:
                roles[size + ends], codes[size] = _EQUAL + slot, nodes[node, EQUALS + slot]
                size += 1
        for other in range(ROOT + 1, len(nodes)):
            parent = nodes[other, PARENT]
            if not other < way[parent] < nodes[other, UNTIL]:
                continue
            if exclusive and contradict(nodes, node, other):
                continue
            first = size
            for slot in range(width):
                code = nodes[other, EQUALS + slot]
                if code != nodes[parent, EQUALS + slot] and code != nodes[node, EQUALS + slot]:
                    roles[size + ends], codes[size] = _EXCLUDED_WITH + slot, code
                    size += 1
            if size > first:
                roles[size + ends - 1] += _EXCLUDED - _EXCLUDED_WITH
        roles[size + ends] = _END
        ends += 1
    return roles[: size + ends], codes[:size]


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
