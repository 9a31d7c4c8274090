"""A partition in terms of values: those that it has, and those that were split off it."""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Bytes, Codes, Texts
from belieftrack.partitions.tree import (
    ALIVE,
    EQUALS,
    OPEN,
    PARENT,
    ROOT,
    UNTIL,
    Nodes,
    belief_of,
    contradict,
)
from belieftrack.partitions.writing import (
    HEADER_BYTES,
    LIST,
    MAP,
    constant,
    length,
    put_constant,
    put_header,
    put_probability,
    put_word,
)

_P, _EQUALS, _EXCLUDES, _TOGETHER, _BLANK = map(
    constant, ("p", "equals", "excludes", "excludes_together", "blank")
)


@compiled
def room_for_partition(names: Texts, values: Texts, nodes: Nodes) -> int:
    """More bytes than `put_partition` can need."""
    room = 100 + (len(nodes) + 3) * (len(names[0]) + 3 * HEADER_BYTES * len(names[1]))
    for node in range(ROOT + 1, len(nodes)):
        for column in range(EQUALS, nodes.shape[1]):
            room += 0 if nodes[node, column] == OPEN else length(values, nodes[node, column])
    return room


@compiled
def put_partition(
    out: Bytes,
    at: int,
    names: Texts,
    values: Texts,
    nodes: Nodes,
    weights: Floats,
    node: int,
    exclusive: bool,
) -> int:
    """Write a `PartitionBelief`."""
    width, excluded = nodes.shape[1] - EQUALS, _exclusions(nodes, node, exclusive)
    at = put_constant(out, put_header(out, at, MAP, 5), _P)
    at = put_probability(out, at, belief_of(weights, node))

    filled = blank = 0
    for slot in range(width):
        if nodes[node, EQUALS + slot] != OPEN:
            empty = length(values, nodes[node, EQUALS + slot]) == 0
            filled, blank = filled | (1 - empty) << slot, blank | empty << slot
    at = _put_values(out, put_constant(out, at, _EQUALS), names, values, nodes, node, filled)

    header = put_constant(out, at, _EXCLUDES)
    at, slots = header + HEADER_BYTES, 0
    for slot in range(width):
        inner = put_word(out, at, names, slot)
        end, count = inner + HEADER_BYTES, 0
        for other, bits in excluded:
            if bits == 1 << slot and length(values, nodes[other, EQUALS + slot]):
                end, count = put_word(out, end, values, nodes[other, EQUALS + slot]), count + 1
        if count:
            put_header(out, inner, LIST, count)
            at, slots = end, slots + 1
    put_header(out, header, MAP, slots)

    header = put_constant(out, at, _TOGETHER)
    at, count = header + HEADER_BYTES, 0
    for other, bits in excluded:
        if bits & (bits - 1):
            at, count = _put_values(out, at, names, values, nodes, other, bits), count + 1
    put_header(out, header, LIST, count)

    header = put_constant(out, at, _BLANK)
    at, count = header + HEADER_BYTES, 0
    for slot in range(width):
        if blank >> slot & 1:
            at, count = put_word(out, at, names, slot), count + 1
    put_header(out, header, LIST, count)
    return at


@compiled
def _exclusions(nodes: Nodes, node: int, exclusive: bool) -> list[tuple[int, int]]:
    """The nodes split off on the way to this one, with a bit for each slot that they add."""
    # For each ancestor, the child by which the way leads down; for the partition, the present.
    way: Codes = np.zeros(len(nodes), np.int32)
    way[node], below = ALIVE - 1, node
    while below != ROOT:
        way[nodes[below, PARENT]], below = below, nodes[below, PARENT]
    excluded = []
    for other in range(ROOT + 1, len(nodes)):
        parent, bits = nodes[other, PARENT], 0
        before = other < way[parent] < nodes[other, UNTIL]
        if before and not (exclusive and contradict(nodes, node, other)):
            for column in range(EQUALS, nodes.shape[1]):
                code = nodes[other, column]
                added = code != nodes[parent, column] and code != nodes[node, column]
                bits |= added << (column - EQUALS)
            excluded.append((other, bits))
    return excluded


@inlined
def _put_values(
    out: Bytes, header: int, names: Texts, values: Texts, nodes: Nodes, node: int, bits: int
) -> int:
    at, count = header + HEADER_BYTES, 0
    for slot in range(nodes.shape[1] - EQUALS):
        if bits >> slot & 1:
            at = put_word(out, put_word(out, at, names, slot), values, nodes[node, EQUALS + slot])
            count += 1
    put_header(out, header, MAP, count)
    return at
