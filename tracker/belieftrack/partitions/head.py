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

LISTINGS, PARTITIONS, VALUES = 5, 4, 5
NEGLIGIBLE = 1e-4

# The kinds of clause in a description. The last has a bit for each of its slots.
_MARGINAL, _EQUALS, _EXCLUDES, _TOGETHER = range(4)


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
    leaders = _leaders(weights, PARTITIONS)
    return Head(listings, rows, *describe(space, nodes, weights, leaders, found, chances))


def describe(
    space: Space, nodes: Nodes, weights: Floats, chosen: Codes, found: Codes, chances: Floats
) -> tuple[float, list[PartitionBelief], Marginals]:
    """The unlisted caller's belief, the chosen partitions in terms of values, and the marginals."""
    clauses, codes, beliefs = _clauses(nodes, weights, chosen, found, chances, space.exclusive)
    values, slots, start = unpack(space.packed(codes)), space.slots, 0
    shares = beliefs.tolist()
    unlisted = shares.pop()
    partitions = [PartitionBelief(p, {}, {}) for p in shares[-len(chosen) :]]
    marginals: Marginals = {}
    for place, kind, slot, end in clauses.tolist():
        partition = partitions[place]
        if kind == _EQUALS and values[start]:
            partition.equals[slots[slot]] = values[start]
        elif kind == _MARGINAL:
            marginals[slots[slot]] = marginal = dict(zip(values[start:end], shares[start:end]))  # noqa: B905
            marginal.pop("", None)
        elif kind == _EQUALS:
            partition.blank.append(slots[slot])
        elif kind == _TOGETHER:
            named = [name for bit, name in enumerate(slots) if slot >> bit & 1]
            partition.excludes_together.append(dict(zip(named, values[start:end], strict=True)))
        elif excluded := list(filter(None, values[start:end])):
            partition.excludes[slots[slot]] = excluded
        start = end
    return unlisted, partitions, marginals


@compiled
def _leaders(weights: Floats, most: int) -> Codes:
    left, chosen = np.empty(len(weights)), np.empty(most, np.int32)
    for node in range(len(weights)):
        left[node] = belief_of(weights, node)
    for size in range(most):
        best = ROOT
        for node in range(ROOT, len(left)):
            best = node if left[node] > left[best] else best
        if size and left[best] < NEGLIGIBLE:
            return chosen[:size]
        chosen[size], left[best] = best, -1.0
    return chosen


@compiled
def _clauses(
    nodes: Nodes, weights: Floats, chosen: Codes, found: Codes, chances: Floats, exclusive: bool
) -> tuple[Codes, Codes, Floats]:
    """Lines of (partition, kind, slot, end of its codes); the codes; and the beliefs.

    The beliefs are those of the marginals' codes, of the chosen, and of the unlisted caller.
    """
    width, room = nodes.shape[1] - EQUALS, len(nodes) + len(found) + len(chosen)
    clauses = np.empty(((len(chosen) + 1) * (room + 2 * width), 4), np.int32)
    codes, size, count = np.empty((len(chosen) + 1) * room * width, np.int32), 0, 0
    beliefs = np.empty(room + VALUES * width)
    for slot in range(width):
        size = _marginal(nodes, weights, found, chances, slot, codes, beliefs, size)
        count = _append(clauses, count, 0, _MARGINAL, slot, size)
    for place in range(len(chosen) + 1):
        node = chosen[place] if place < len(chosen) else UNLISTED
        beliefs[size + place] = min(belief_of(weights, node), 1.0)
    beliefs = beliefs[: size + len(chosen) + 1]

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
    return clauses[:count], codes[:size], beliefs


@inlined
def _append(clauses: Codes, count: int, place: int, kind: int, slot: int, end: int) -> int:
    clauses[count, 0], clauses[count, 1], clauses[count, 2], clauses[count, 3] = (
        place,
        kind,
        slot,
        end,
    )
    return count + 1


@inlined
def _marginal(
    nodes: Nodes,
    weights: Floats,
    found: Codes,
    chances: Floats,
    slot: int,
    codes: Codes,
    shares: Floats,
    first: int,
) -> int:
    """Write a slot's leading values from `first` on, in falling order, and return their end.

    A value has the belief of the partitions that have it, and of other partitions' leading rows.
    """
    size = first
    for item in range(ROOT, len(nodes) + len(found)):
        if item < len(nodes):
            code, share = nodes[item, EQUALS + slot], belief_of(weights, item)
        else:
            code, share = found[item - len(nodes), CODES + slot], chances[item - len(nodes)]
            share *= nodes[found[item - len(nodes), NODE], EQUALS + slot] == OPEN
        if code == OPEN or share <= NEGLIGIBLE:
            continue
        place = first
        while place < size and codes[place] != code:
            place += 1
        size, share = max(size, place + 1), share + (shares[place] if place < size else 0.0)
        while place > first and shares[place - 1] < share:
            codes[place], shares[place] = codes[place - 1], shares[place - 1]
            place -= 1
        codes[place], shares[place] = code, share
    return min(size, first + VALUES)
