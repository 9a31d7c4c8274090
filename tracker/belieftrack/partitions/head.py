"""The head of the belief: leading listings, partitions and marginals."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled, inlined
from belieftrack.messages import Listing, PartitionBelief
from belieftrack.packed import Codes, Floats
from belieftrack.partitions.describing import describe, sketch
from belieftrack.partitions.ranking import CODES, NODE
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import EQUALS, OPEN, ROOT, UNLISTED, Nodes, belief_of

LISTINGS, PARTITIONS, VALUES = 5, 4, 5
NEGLIGIBLE = 1e-4

# The head of each slot's marginal distribution: slot -> value -> probability.
Marginals = dict[str, dict[str, float]]


class Head(Struct, frozen=True, gc=False):
    unlisted: float = 0.0
    partitions: list[PartitionBelief] = []
    marginals: Marginals = {}  # of listed callers only, most probable first
    listings: list[Listing] = []


class Contenders(NamedTuple):
    """The leading rows."""

    found: Codes  # as `ranking.rank` gives them
    chances: Floats
    rows: list[int]
    values: list[dict[str, str]]


def read_head(
    space: Space, nodes: Nodes, weights: Floats, leading: Contenders, odds: bytes
) -> tuple[Head, list[float]]:
    """The head, and each contender's probability. `odds` are as `allow_for` takes them."""
    found, chances, exclusive = leading.found, leading.chances, space.exclusive
    numbers, sketches, codes, shares = _lead(nodes, weights, found, chances, odds, exclusive)
    unlisted, *beliefs = numbers.tolist()
    p, names, marginals = beliefs[: len(found)], space.names, {}
    for slot, line, line_shares in zip(space.slots, codes.tolist(), shares.tolist(), strict=True):
        marginals[slot] = {
            names[code]: line_shares[at] for at, code in enumerate(line) if code >= 0
        }
        marginals[slot].pop("", None)
    listings = list(map(Listing, map(space.listing_id, leading.rows), p))
    listings.sort(key=lambda listing: -listing.p)
    partitions = describe(space, sketches, beliefs[len(found) :])
    return Head(unlisted, partitions, marginals, listings[:LISTINGS]), p


@compiled
def allow_for(
    weights: Floats, found: Codes, chances: Floats, odds: bytes
) -> tuple[Floats, Floats, float]:
    """Each node's belief and each found row's, with more callers, and what scaled the others.

    `odds` has two for each row, against it: of a caller who is that row's too, and of one in none.
    """
    more, beliefs, rows = np.frombuffer(odds, np.float64), np.empty(len(weights)), chances.copy()
    total = 1.0
    for line, chance in enumerate(chances):
        total += chance * (more[2 * line] + more[2 * line + 1])
    for node in range(len(weights)):
        beliefs[node] = belief_of(weights, node) / total
    for line, chance in enumerate(chances):
        rows[line] = min(chance * (1 + more[2 * line]) / total, 1.0)
        beliefs[found[line, NODE]] += chance * more[2 * line] / total
        beliefs[UNLISTED] += chance * more[2 * line + 1] / total
    for node, belief in enumerate(beliefs):
        beliefs[node] = min(belief, 1.0)
    return beliefs, rows, 1 / total


@compiled
def _lead(
    nodes: Nodes, weights: Floats, found: Codes, chances: Floats, odds: bytes, exclusive: bool
) -> tuple[Floats, Codes, Codes, Floats]:
    """The beliefs in an unlisted caller, the found rows and the leading partitions; a sketch of
    those; and each slot's leading codes, with their beliefs."""
    beliefs, rows, _ = allow_for(weights, found, chances, odds)
    shape = nodes.shape[1] - EQUALS, len(nodes) + len(found) + VALUES
    codes, shares = np.full(shape, OPEN, np.int32), np.zeros(shape)
    for slot in range(len(codes)):
        _marginal(nodes, beliefs, found, rows, slot, codes[slot], shares[slot])

    numbers, leaders, size = np.empty(1 + len(rows) + PARTITIONS), np.empty(PARTITIONS, np.int64), 0
    numbers[0] = beliefs[UNLISTED]
    for line, p in enumerate(rows):
        numbers[1 + line] = p
    while size < PARTITIONS:
        best = ROOT + beliefs[ROOT:].argmax()
        if size and beliefs[best] < NEGLIGIBLE:
            break
        leaders[size], numbers[1 + len(rows) + size], beliefs[best] = best, beliefs[best], -1.0
        size += 1
    sketches = sketch(nodes, leaders[:size], exclusive)
    return numbers[: 1 + len(rows) + size], sketches, codes[:, :VALUES], shares[:, :VALUES]


@inlined
def _marginal(
    nodes: Nodes,
    beliefs: Floats,
    found: Codes,
    chances: Floats,
    slot: int,
    codes: Codes,
    shares: Floats,
) -> None:
    """Fill in a slot's values, in falling order.

    A value has the belief of the partitions that have it, and of other partitions' leading rows.
    """
    for item in range(ROOT, len(nodes) + len(found)):
        if item < len(nodes):
            code, share = nodes[item, EQUALS + slot], beliefs[item]
        else:
            code, share = found[item - len(nodes), CODES + slot], chances[item - len(nodes)]
            share *= nodes[found[item - len(nodes), NODE], EQUALS + slot] == OPEN
        if code == OPEN or share <= NEGLIGIBLE:
            continue
        place = 0
        while codes[place] != OPEN and codes[place] != code:
            place += 1
        share = min(share + shares[place], 1.0)
        while place > 0 and shares[place - 1] < share:
            codes[place], shares[place] = codes[place - 1], shares[place - 1]
            place -= 1
        codes[place], shares[place] = code, share
