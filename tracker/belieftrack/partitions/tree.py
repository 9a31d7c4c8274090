"""The tree of partitions, as two arrays with a line for each node in order of birth.

A child holds the goals that had its values and were its parent's when it was split off. Its parent
keeps the rest. So a goal finds its partition by living through the splits again (`owner`).

Recombining a leaf gives its goals back to the parent, but not to the siblings that were split off
while it lived: they never held those goals. The leaf therefore stays as a weightless marker for as
long as such a sibling overlaps it. That keeps every prior exact with no counting after a merge.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.packed import Codes, Floats

Nodes = NDArray[np.int32]

# Columns of `nodes`. UNTIL is the first node born after this one was recombined. From EQUALS on
# there is a code for each slot.
PARENT, UNTIL, EQUALS = 0, 1, 2
ALIVE = np.iinfo(np.int32).max
NO_PARENT = -1
OPEN = -2

# Columns of `weights`. From BELIEF on there is a column for each dialog history.
PRIOR, BELIEF = 0, 1

# The caller who is in no row has a node beside the tree, which is never split.
UNLISTED, ROOT = 0, 1


@compiled
def plant(slots: int, total_prior: float, unlisted: float) -> tuple[Nodes, Floats]:
    """The tree before any turn."""
    nodes, weights = np.full((2, EQUALS + slots), OPEN, np.int32), np.empty((2, 2))
    nodes[:, PARENT], nodes[:, UNTIL] = NO_PARENT, ALIVE
    weights[UNLISTED, PRIOR], weights[UNLISTED, BELIEF] = 1.0, unlisted
    weights[ROOT, PRIOR], weights[ROOT, BELIEF] = total_prior, 1 - unlisted
    return nodes, weights


@inlined
def owner(nodes: Nodes, goal: Codes) -> int:
    """The partition of the goal that has these codes."""
    holder, away_until = ROOT, 0
    for node in range(ROOT + 1, len(nodes)):
        if nodes[node, PARENT] != holder or node < away_until:
            continue
        matches = True
        for slot in range(len(goal)):
            code = nodes[node, EQUALS + slot]
            matches &= (code == OPEN) | (code == goal[slot])
        if matches and nodes[node, UNTIL] == ALIVE:
            holder = node
        elif matches:
            away_until = nodes[node, UNTIL]
    return holder


@inlined
def contradict(nodes: Nodes, one: int, other: int) -> bool:
    """Whether two nodes have different values for a slot."""
    differ = False
    for column in range(EQUALS, nodes.shape[1]):
        a, b = nodes[one, column], nodes[other, column]
        differ |= (a != OPEN) & (b != OPEN) & (a != b)
    return differ


@inlined
def belief_of(weights: Floats, node: int) -> float:
    """A partition's belief over all its histories."""
    total = 0.0
    for column in range(BELIEF, weights.shape[1]):
        total += weights[node, column]
    return total


@compiled
def prune(nodes: Nodes, weights: Floats, size: int, exclusive: bool) -> tuple[Nodes, Floats]:
    """Copy the first `size` nodes, less the markers that no sibling needs."""
    kept, count = np.empty(size, np.int64), 0  # youngest first
    for node in range(size - 1, -1, -1):
        needed = nodes[node, UNTIL] == ALIVE
        if not needed and nodes[nodes[node, PARENT], UNTIL] == ALIVE:
            for place in range(count - 1, -1, -1):
                younger = kept[place]
                if needed or younger >= nodes[node, UNTIL]:
                    break
                if nodes[younger, PARENT] == nodes[node, PARENT]:
                    needed = not (exclusive and contradict(nodes, node, younger))
        if needed:
            kept[count] = node
            count += 1

    renumbered, place = np.empty(size + 1, np.int32), count - 1
    for node in range(size + 1):
        renumbered[node] = count - 1 - place
        if place >= 0 and kept[place] == node:
            place -= 1

    new_nodes = np.empty((count, nodes.shape[1]), np.int32)
    new_weights = np.empty((count, weights.shape[1]))
    for new in range(count):
        node = kept[count - 1 - new]
        for column in range(nodes.shape[1]):
            new_nodes[new, column] = nodes[node, column]
        for column in range(weights.shape[1]):
            new_weights[new, column] = weights[node, column]
        if node > ROOT:
            new_nodes[new, PARENT] = renumbered[nodes[node, PARENT]]
        if nodes[node, UNTIL] != ALIVE:
            new_nodes[new, UNTIL] = renumbered[nodes[node, UNTIL]]
    return new_nodes, new_weights
