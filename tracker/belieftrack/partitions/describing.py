"""A partition in terms of values: those that it has, and those that were split off it."""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.messages import PartitionBelief
from belieftrack.packed import Codes, Offsets
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import ALIVE, EQUALS, OPEN, PARENT, ROOT, UNTIL, Nodes, contradict

# The rows of a sketch, which has a column for each fact about a partition. A fact is that it HAS a
# value, LACKS it, or lacks a combination, whose values come as its FIRST and the FURTHER ones.
PARTITION, FACT, SLOT, CODE = range(4)
HAS, LACKS, FIRST, FURTHER = range(4)


def describe(space: Space, sketches: Codes, beliefs: list[float]) -> list[PartitionBelief]:
    partitions = [PartitionBelief(p, {}, {}, [], []) for p in beliefs]
    slots, names = space.slots, space.names
    for number, fact, slot, code in zip(*sketches.tolist(), strict=True):
        partition, value = partitions[number], names[code]
        if fact == LACKS:
            if value:
                partition.excludes.setdefault(slots[slot], []).append(value)
        elif fact == HAS and value:
            partition.equals[slots[slot]] = value
        elif fact == HAS:
            partition.blank.append(slots[slot])
        elif fact == FIRST:
            partition.excludes_together.append({slots[slot]: value})
        else:
            partition.excludes_together[-1][slots[slot]] = value
    return partitions


@compiled
def sketch(nodes: Nodes, wanted: Offsets, exclusive: bool) -> Codes:
    facts, size = np.empty((4, len(wanted) * nodes.size), np.int32), 0
    for number, node in enumerate(wanted):
        for slot in range(nodes.shape[1] - EQUALS):
            if nodes[node, EQUALS + slot] != OPEN:
                size = _note(facts, size, number, HAS, slot, nodes[node, EQUALS + slot])
        # For each ancestor, the child by which the way leads down; for the partition, the present.
        way, below = np.zeros(len(nodes), np.int32), node
        way[node] = ALIVE - 1
        while below != ROOT:
            way[nodes[below, PARENT]], below = below, nodes[below, PARENT]
        for other in range(ROOT + 1, len(nodes)):
            parent, start = nodes[other, PARENT], size
            if other < way[parent] < nodes[other, UNTIL] and not (
                exclusive and contradict(nodes, node, other)
            ):
                for column in range(EQUALS, nodes.shape[1]):
                    code = nodes[other, column]
                    if code != nodes[parent, column] and code != nodes[node, column]:
                        size = _note(facts, size, number, FURTHER, column - EQUALS, code)
            if size > start:
                facts[FACT, start] = LACKS if size == start + 1 else FIRST
    return facts[:, :size]


@inlined
def _note(facts: Codes, at: int, partition: int, fact: int, slot: int, code: int) -> int:
    facts[PARTITION, at], facts[FACT, at], facts[SLOT, at], facts[CODE, at] = (
        partition,
        fact,
        slot,
        code,
    )
    return at + 1
