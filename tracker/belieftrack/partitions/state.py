"""The stored form of the tree. It holds values, not codes, so it outlives the index."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes, pack, unpack
from belieftrack.partitions.entries import NO_SLOTS, ONE_ENTRY
from belieftrack.partitions.space import Space
from belieftrack.partitions.stranger import Memory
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
    stranger: Memory


def save(
    space: Space, nodes: Nodes, weights: Floats, histories: tuple[History, ...], stranger: Memory
) -> PartitionsState:
    links, codes = _take_apart(nodes)
    values = space.packed(codes)
    return PartitionsState(
        space.fingerprint,
        space.slots,
        links.tobytes(),
        values,
        weights.tobytes(),
        histories,
        stranger,
    )


def restore(space: Space, state: PartitionsState) -> tuple[Nodes, Floats]:
    links, columns = state.links, BELIEF + len(state.histories)
    weights = np.frombuffer(bytearray(state.weights)).reshape(-1, columns)
    slots = _filled_slots(links, len(state.slots))
    if state.fingerprint == space.fingerprint and state.slots == space.slots:
        return _put_together(links, space.codes(state.values, slots), len(space.slots)), weights

    # The directory or the slots have changed. A value or a slot that is gone fits no goal now.
    places = _put_together(links, np.arange(len(slots), dtype=np.int32), len(state.slots))
    values = unpack(state.values)
    nodes = np.full((len(places), EQUALS + len(space.slots)), OPEN, np.int32)
    nodes[:, :EQUALS] = places[:, :EQUALS]
    gone = np.zeros(len(nodes), np.bool_)
    for slot, column in zip(state.slots, places[:, EQUALS:].T, strict=True):
        filled = column != OPEN
        if slot in space.slots:
            number = space.slots.index(slot)
            packed = pack([values[place] for place in column[filled]])
            codes = space.codes(packed, np.full(filled.sum(), number, np.int32))
            nodes[filled, EQUALS + number] = codes
        else:
            gone |= filled
    return recount(space, nodes, weights, gone | (nodes[:, EQUALS:] == UNKNOWN).any(axis=1))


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
def _take_apart(nodes: Nodes) -> tuple[Codes, Codes]:
    links, codes, size = np.zeros(3 * len(nodes), np.int32), np.empty(nodes.size, np.int32), 0
    for node in range(len(nodes)):
        links[3 * node], links[3 * node + 1] = nodes[node, PARENT], nodes[node, UNTIL]
        for slot in range(nodes.shape[1] - EQUALS):
            if nodes[node, EQUALS + slot] != OPEN:
                links[3 * node + 2] |= 1 << slot
                codes[size] = nodes[node, EQUALS + slot]
                size += 1
    return links, codes[:size]


@compiled
def _filled_slots(stored: bytes, width: int) -> Codes:
    links = np.frombuffer(stored, np.int32)
    slots, size = np.empty(len(links) // 3 * width, np.int32), 0
    for node in range(len(links) // 3):
        for slot in range(width):
            slots[size] = slot
            size += links[3 * node + 2] >> slot & 1
    return slots[:size]


@compiled
def _put_together(stored: bytes, codes: Codes, width: int) -> Nodes:
    links = np.frombuffer(stored, np.int32)
    nodes, size = np.full((len(links) // 3, EQUALS + width), OPEN, np.int32), 0
    for node in range(len(nodes)):
        nodes[node, PARENT], nodes[node, UNTIL] = links[3 * node], links[3 * node + 1]
        for slot in range(width):
            if links[3 * node + 2] >> slot & 1:
                nodes[node, EQUALS + slot] = codes[size]
                size += 1
    return nodes
