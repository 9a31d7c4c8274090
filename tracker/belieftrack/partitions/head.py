"""The head of the belief: leading listings, partitions and marginals."""

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined, prefetch
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Bytes, Codes, Texts
from belieftrack.evidence import Marginals
from belieftrack.messages import Listing, PartitionBelief
from belieftrack.partitions.describing import put_partition, room_for_partition
from belieftrack.partitions.ranking import CODES, NODE, ROW
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import EQUALS, OPEN, ROOT, UNLISTED, Nodes, belief_of
from belieftrack.partitions.writing import (
    HEADER_BYTES,
    INTEGER,
    LIST,
    MAP,
    constant,
    length,
    put_constant,
    put_header,
    put_probability,
    put_word,
)

LISTINGS, PARTITIONS, VALUES = 5, 4, 5
NEGLIGIBLE = 1e-4


class Head(Struct, frozen=True, gc=False, array_like=True):
    unlisted: float = 0.0
    partitions: list[PartitionBelief] = []
    marginals: Marginals = {}  # of listed callers only, most probable first
    listings: list[Listing] = []
    rows: list[int] = []  # each listing's row in the directory


_heads, _partitions = msgpack.Decoder(Head), msgpack.Decoder(PartitionBelief)
_ID, _P = constant("id"), constant("p")


def read_head(space: Space, nodes: Nodes, weights: Floats, found: Codes, chances: Floats) -> Head:
    texts = space.names, space.values, space.ids
    return _heads.decode(_write(*texts, nodes, weights, found, chances, space.exclusive).data)


def describe(space: Space, nodes: Nodes, weights: Floats, node: int) -> PartitionBelief:
    texts = space.names, space.values
    out = np.empty(room_for_partition(*texts, nodes), np.uint8)
    end = put_partition(out, 0, *texts, nodes, weights, node, space.exclusive)
    return _partitions.decode(out[:end].data)


@compiled
def _write(
    names: Texts,
    values: Texts,
    ids: Texts,
    nodes: Nodes,
    weights: Floats,
    found: Codes,
    chances: Floats,
    exclusive: bool,
) -> Bytes:
    """A `Head`."""
    width, room = (
        nodes.shape[1] - EQUALS,
        (PARTITIONS + 2) * room_for_partition(names, values, nodes),
    )
    for line in range(len(found)):
        prefetch(ids[0], ids[1][found[line, ROW]])
        room += 40 + length(ids, found[line, ROW])
        for slot in range(width):
            room += 20 + length(values, found[line, CODES + slot])
    out = np.empty(room, np.uint8)
    at = put_probability(out, put_header(out, 0, LIST, 5), belief_of(weights, UNLISTED))

    leaders = _leaders(weights)
    at = put_header(out, at, LIST, len(leaders))
    for node in leaders:
        at = put_partition(out, at, names, values, nodes, weights, node, exclusive)

    at = put_header(out, at, MAP, width)
    codes, shares = np.empty(len(nodes) + len(found), np.int32), np.empty(len(nodes) + len(found))
    for slot in range(width):
        header = put_word(out, at, names, slot)
        at, count = header + HEADER_BYTES, 0
        for place in range(_marginal(nodes, weights, found, chances, slot, codes, shares)):
            if length(values, codes[place]):
                at = put_probability(out, put_word(out, at, values, codes[place]), shares[place])
                count += 1
        put_header(out, header, MAP, count)

    at = put_header(out, at, LIST, len(found))
    for line in range(len(found)):
        at = put_word(
            out, put_constant(out, put_header(out, at, MAP, 2), _ID), ids, found[line, ROW]
        )
        at = put_probability(out, put_constant(out, at, _P), chances[line])
    at = put_header(out, at, LIST, len(found))
    for line in range(len(found)):
        at = put_header(out, at, INTEGER, found[line, ROW])
    return out[:at]


@compiled
def _leaders(weights: Floats) -> NDArray[np.int64]:
    left, chosen = np.empty(len(weights)), np.empty(PARTITIONS, np.int64)
    for node in range(len(weights)):
        left[node] = belief_of(weights, node)
    for size in range(PARTITIONS):
        best = ROOT
        for node in range(ROOT, len(left)):
            best = node if left[node] > left[best] else best
        if size and left[best] < NEGLIGIBLE:
            return chosen[:size]
        chosen[size], left[best] = best, -1.0
    return chosen


@inlined
def _marginal(
    nodes: Nodes,
    weights: Floats,
    found: Codes,
    chances: Floats,
    slot: int,
    codes: Codes,
    shares: Floats,
) -> int:
    """Write a slot's leading values in falling order, and return their number.

    A value has the belief of the partitions that have it, and of other partitions' leading rows.
    """
    size = 0
    for item in range(ROOT, len(nodes) + len(found)):
        if item < len(nodes):
            code, share = nodes[item, EQUALS + slot], belief_of(weights, item)
        else:
            code, share = found[item - len(nodes), CODES + slot], chances[item - len(nodes)]
            share *= nodes[found[item - len(nodes), NODE], EQUALS + slot] == OPEN
        if code == OPEN or share <= NEGLIGIBLE:
            continue
        place = 0
        while place < size and codes[place] != code:
            place += 1
        size, share = max(size, place + 1), share + (shares[place] if place < size else 0.0)
        while place > 0 and shares[place - 1] < share:
            codes[place], shares[place] = codes[place - 1], shares[place - 1]
            place -= 1
        codes[place], shares[place] = code, share
    return min(size, VALUES)
