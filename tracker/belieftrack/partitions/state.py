"""The stored form of the tree. It holds values, not codes, so it outlives the index."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.packed import (
    UNKNOWN,
    Bytes,
    Floats,
    WordTable,
    gather,
    look_up,
    pack,
    unpack,
)
from belieftrack.partitions.entries import NO_SLOTS, ONE_ENTRY
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import (
    ALIVE,
    BELIEF,
    EQUALS,
    OPEN,
    PARENT,
    PRIOR,
    ROOT,
    UNTIL,
    Nodes,
    prune,
)
from belieftrack.partitions.user import History

FILLED = 1


class PartitionsState(Struct, frozen=True, gc=False, array_like=True):
    fingerprint: str  # of the space in which the priors were counted
    slots: tuple[str, ...]
    links: bytes  # int32: for each node its parent, its end, and for each slot FILLED or OPEN
    values: bytes  # those that are filled, packed
    weights: bytes  # float64
    histories: tuple[History, ...]


def save(
    space: Space, nodes: Nodes, weights: Floats, histories: tuple[History, ...]
) -> PartitionsState:
    links, values = _take_apart(space.words, nodes)
    stored = links.tobytes(), values.tobytes(), weights.tobytes()
    return PartitionsState(space.fingerprint, space.slots, *stored, histories)


def restore(space: Space, state: PartitionsState) -> tuple[Nodes, Floats]:
    if state.fingerprint == space.fingerprint and state.slots == space.slots:
        return _put_together(space.words, state.links, state.values, state.weights)

    # The directory or the slots have changed. A value or a slot that is gone fits no goal now.
    links, values = np.frombuffer(state.links, np.int32), iter(unpack(state.values))
    lines, kept, gone = [], [], []
    for line in links.reshape(-1, EQUALS + len(state.slots)).tolist():
        marks = zip(state.slots, line[EQUALS:], strict=True)
        equals = {slot: next(values) for slot, mark in marks if mark == FILLED}
        gone.append(not equals.keys() <= set(space.slots))
        lines.append(
            [*line[:EQUALS], *(FILLED if slot in equals else OPEN for slot in space.slots)]
        )
        kept += [equals[slot] for slot in space.slots if slot in equals]
    stored = np.array(lines, np.int32).tobytes(), pack(kept), state.weights
    nodes, weights = _put_together(space.words, *stored)
    return recount(space, nodes, weights, (nodes[:, EQUALS:] == UNKNOWN).any(axis=1) | gone)


def recount(
    space: Space, nodes: Nodes, weights: Floats, gone: NDArray[np.bool_]
) -> tuple[Nodes, Floats]:
    """Drop some nodes and count the priors again. Each goal keeps the evidence of its partition."""
    shares = weights[:, PRIOR] / weights[ROOT:, PRIOR].sum()
    densities = np.zeros_like(weights)
    held = np.flatnonzero(shares[ROOT:] > 0) + ROOT
    densities[held] = weights[held] / shares[held, None]
    # A partition that was empty has no evidence of its own, so a new row there gets its parent's.
    weakest = densities[held[densities[held, BELIEF:].sum(axis=1).argmin()]]
    for node in np.flatnonzero(shares <= 0):
        densities[node] = weakest if node == ROOT else densities[nodes[node, PARENT]]
    densities[:ROOT] = weights[:ROOT]

    nodes[gone, UNTIL] = 0
    nodes, weights = prune(nodes, densities, len(nodes), space.exclusive)
    priors = space.masses(nodes, weights, NO_SLOTS, ONE_ENTRY)[0, ROOT:]
    weights[ROOT:, PRIOR] = priors
    shares = priors / space.total_prior
    weights[ROOT:, BELIEF:] *= shares[:, None]
    if not weights[:, BELIEF:].sum() > 0:
        weights[ROOT:, BELIEF] = shares
    weights[:, BELIEF:] /= weights[:, BELIEF:].sum()
    return nodes, weights


def forget_markers(space: Space, nodes: Nodes, weights: Floats) -> tuple[Nodes, Floats]:
    """Markers can keep each other in the tree without end, so a long dialog clears them."""
    return recount(space, nodes, weights, nodes[:, UNTIL] != ALIVE)


@compiled
def _take_apart(words: WordTable, nodes: Nodes) -> tuple[Nodes, Bytes]:
    links, codes, size = nodes.copy(), np.empty(nodes.size, np.int32), 0
    for node in range(len(nodes)):
        for column in range(EQUALS, nodes.shape[1]):
            if nodes[node, column] != OPEN:
                links[node, column], codes[size], size = FILLED, nodes[node, column], size + 1
    return links, gather(words[0], words[1], codes[:size])


@compiled
def _put_together(
    words: WordTable, links: bytes, values: bytes, numbers: bytes
) -> tuple[Nodes, Floats]:
    nodes = np.frombuffer(links, np.int32).copy().reshape(-1, EQUALS + len(words[2]) - 1)
    slots, size = np.empty(nodes.size, np.int32), 0
    for node in range(len(nodes)):
        for column in range(EQUALS, nodes.shape[1]):
            slots[size], size = column - EQUALS, size + (nodes[node, column] == FILLED)
    codes, size = look_up(words, values, slots[:size]), 0
    for node in range(len(nodes)):
        for column in range(EQUALS, nodes.shape[1]):
            if nodes[node, column] == FILLED:
                nodes[node, column], size = codes[size], size + 1
    return nodes, np.frombuffer(numbers, np.float64).copy().reshape(len(nodes), -1)
