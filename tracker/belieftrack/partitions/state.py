"""The stored form of the tree. It holds values, not codes, so it outlives the index."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Bytes, Codes, Words, gather, look_up, pack, unpack
from belieftrack.partitions.entries import NO_SLOTS, ONE_ENTRY
from belieftrack.partitions.space import Space
from belieftrack.partitions.stranger import rearrange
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


class PartitionsState(Struct, frozen=True, gc=False, array_like=True):
    fingerprint: str  # of the space in which the priors were counted
    slots: tuple[str, ...]
    links: bytes  # int32: each node's parent, its end, and a bit for each slot that has a value
    values: bytes  # those values, packed
    weights: bytes  # float64
    histories: tuple[History, ...]
    memory: bytes  # of the unlisted caller


def save(
    space: Space, nodes: Nodes, weights: Floats, histories: tuple[History, ...], memory: bytes
) -> PartitionsState:
    links, values = _take_apart(space.words, nodes)
    stored = links.tobytes(), values.tobytes(), weights.tobytes()
    return PartitionsState(space.fingerprint, space.slots, *stored, histories, memory)


def restore(space: Space, state: PartitionsState) -> tuple[Nodes, Floats, bytes]:
    """The tree, and the unlisted caller's memory."""
    if state.fingerprint == space.fingerprint and state.slots == space.slots:
        nodes, weights = _put_together(space.words, state.links, state.values, state.weights)
        return nodes, weights, state.memory

    # The directory or the slots have changed. A value or a slot that is gone fits no goal now.
    links, values, kept = (
        np.frombuffer(state.links, np.int32).copy(),
        iter(unpack(state.values)),
        [],
    )
    gone = np.zeros(len(links) // 3, np.bool_)
    for node, filled in enumerate(links[2::3].tolist()):
        equals = {slot: next(values) for bit, slot in enumerate(state.slots) if filled >> bit & 1}
        gone[node] = not equals.keys() <= set(space.slots)
        links[3 * node + 2] = sum(
            1 << bit for bit, slot in enumerate(space.slots) if slot in equals
        )
        kept += [equals[slot] for slot in space.slots if slot in equals]
    nodes, weights = _put_together(space.words, links.tobytes(), pack(kept), state.weights)
    gone |= (nodes[:, EQUALS:] == UNKNOWN).any(axis=1)
    return *recount(space, nodes, weights, gone), rearrange(state.memory, state.slots, space.slots)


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
def _take_apart(words: Words, nodes: Nodes) -> tuple[Codes, Bytes]:
    links, codes, size = np.zeros(3 * len(nodes), np.int32), np.empty(nodes.size, np.int32), 0
    for node in range(len(nodes)):
        links[3 * node], links[3 * node + 1] = nodes[node, PARENT], nodes[node, UNTIL]
        for slot in range(nodes.shape[1] - EQUALS):
            if nodes[node, EQUALS + slot] != OPEN:
                links[3 * node + 2] |= 1 << slot
                codes[size] = nodes[node, EQUALS + slot]
                size += 1
    return links, gather(words[0], words[1], codes[:size])


@compiled
def _put_together(
    words: Words, stored: bytes, values: bytes, numbers: bytes
) -> tuple[Nodes, Floats]:
    links, width = np.frombuffer(stored, np.int32), len(words[2]) - 1
    nodes = np.empty((len(links) // 3, EQUALS + width), np.int32)
    slots, size = np.empty(nodes.size, np.int32), 0
    for node in range(len(nodes)):
        for slot in range(width):
            slots[size] = slot
            size += links[3 * node + 2] >> slot & 1
    codes, size = look_up(words, values, slots[:size]), 0
    for node in range(len(nodes)):
        nodes[node, PARENT], nodes[node, UNTIL] = links[3 * node], links[3 * node + 1]
        for slot in range(width):
            filled = links[3 * node + 2] >> slot & 1
            nodes[node, EQUALS + slot], size = codes[size] if filled else OPEN, size + filled
    return nodes, np.frombuffer(numbers, np.float64).copy().reshape(len(nodes), -1)
