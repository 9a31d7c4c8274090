"""The keys that a pattern allows and that best explain some lattices.

A pass backwards finds the best that is still to be had from each node and state. With that as its
exact estimate, an A* search then reads out the keys, the best first.
"""

from heapq import heappop, heappush

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.languages.symbols import Symbols, as_text
from belieftrack.matching.graph import (
    AFTER,
    BEFORE,
    KEY_END,
    KIND,
    SOURCE,
    SYMBOL,
    TARGET,
    WORD,
    Ear,
    Graph,
    borders,
    dropping,
    passing,
    taking,
)
from belieftrack.packed import Codes, Floats, Offsets
from belieftrack.slot_types.pattern import MAX_LENGTH, Guide

MOST_WORK, MOST_STEPS = 2_000_000, 20_000  # arcs times moves, and partial keys
_MARGIN = 9.0  # a key that is further behind the best is not worth a place
_NODE, _STATE, _SYMBOL, _PARENT, _DIGEST = range(5)
_SEEN = 2**16


def decode(
    graph: Graph, weights: Floats, guide: Guide, ear: Ear, sides: tuple[int, int], wanted: int
) -> list[str]:
    automaton = guide.firsts, guide.moves, guide.log_priors, guide.stops
    return as_text(_decode(graph, weights, *automaton, ear, *sides, wanted)).split()


@compiled
def _decode(
    graph: Graph,
    weights: Floats,
    firsts: Offsets,
    moves: Codes,
    priors: Floats,
    stops: Floats,
    ear: Ear,
    before: int,
    after: int,
    wanted: int,
) -> Symbols:
    lattices = len(weights)
    while lattices and graph.firsts[lattices, 0] * len(moves) > MOST_WORK:
        lattices -= 1
    arcs, size = graph.arcs[: graph.firsts[lattices, 0]], graph.firsts[lattices, 1]
    entering, leaving = borders(graph.nodes, BEFORE, before), borders(graph.nodes, AFTER, after)
    prices = _prices(arcs, ear)
    # Each node's arcs, as a linked list. The last line of `prices` is for dropping a symbol.
    heads, nexts = np.full(size, len(arcs)), np.empty(len(arcs) + 1, np.int64)
    for arc in range(len(arcs)):
        heads[arcs[arc, SOURCE]], nexts[arc] = arc, heads[arcs[arc, SOURCE]]
    nexts[-1] = -1

    rest = np.empty((size, len(stops)))
    for node in range(size - 1, -1, -1):
        for state in range(len(stops) - 1, -1, -1):
            best, arc = leaving[node] + stops[state], heads[node]
            while arc >= 0:
                to = arcs[arc, TARGET] if arc < len(arcs) else node
                if to != node:
                    best = max(best, prices[arc, 0] + rest[to, state])
                for move in range(firsts[state], firsts[state + 1]):
                    price = prices[arc, moves[move, 0]] + priors[move]
                    best = max(best, price + rest[to, moves[move, 1]])
                arc = nexts[arc]
            rest[node, state] = best

    steps, scores = (
        np.zeros((MOST_STEPS + len(graph.nodes), 5), np.int64),
        np.empty(MOST_STEPS + len(graph.nodes)),
    )
    heap, count, least = [(np.inf, 0)], 1, -np.inf
    for lattice in range(lattices):
        for node in range(graph.firsts[lattice, 1], graph.firsts[lattice + 1, 1]):
            steps[count, _NODE], scores[count] = node, entering[node] + np.log(weights[lattice])
            heappush(heap, (-scores[count] - rest[node, 0], count))
            least, count = max(least, scores[count] + rest[node, 0] - _MARGIN), count + 1
    found, end, seen = np.empty(wanted * (MAX_LENGTH + 1), np.uint16), 0, np.zeros(_SEEN, np.bool_)
    while wanted and -heap[0][0] > least:
        step = heappop(heap)[1]
        node, state, digest = steps[step, _NODE], steps[step, _STATE], steps[step, _DIGEST]
        place = (digest * 8191 + node * 31) % _SEEN
        if seen[place]:
            continue
        seen[place] = True
        if node < 0:
            end, wanted = _write(steps, step, found, end), wanted - 1
            continue
        arc = heads[node]
        while arc >= 0:
            to = arcs[arc, TARGET] if arc < len(arcs) else node
            # The move before the first passes over the arc, or with no arc ends the key.
            for move in range(firsts[state] - 1, firsts[state + 1]):
                symbol, then, target = 0, state, to if to != node else -1
                score = scores[step] + (
                    prices[arc, 0] if to != node else leaving[node] + stops[state]
                )
                if move >= firsts[state]:
                    symbol, then, target = moves[move, 0], moves[move, 1], to
                    score = scores[step] + prices[arc, symbol] + priors[move]
                hope = score + (rest[target, then] if target >= 0 else 0.0)
                if hope > least and count < MOST_STEPS:
                    steps[count, _NODE], steps[count, _STATE] = target, then
                    steps[count, _SYMBOL], steps[count, _PARENT], scores[count] = (
                        symbol,
                        step,
                        score,
                    )
                    steps[count, _DIGEST] = (
                        (digest * 1_000_003 + symbol) % 2_147_483_647 if symbol else digest
                    )
                    heappush(heap, (-hope, count))
                    count += 1
            arc = nexts[arc]
    return found[:end]


@compiled
def _prices(arcs: Codes, ear: Ear) -> Floats:
    """For each arc, its price as no symbol and as each ASCII one."""
    prices = np.empty((len(arcs) + 1, ord("z") + 1))
    for arc in range(len(arcs)):
        symbol, kind, word = arcs[arc, SYMBOL], arcs[arc, KIND], arcs[arc, WORD]
        prices[arc, 0] = passing(ear, symbol, kind, word)
        for meant in range(ord("0"), ord("z") + 1):
            prices[arc, meant] = taking(ear, symbol, kind, word, meant, ear.information[-1, meant])
    for meant in range(ord("0"), ord("z") + 1):
        prices[-1, meant] = dropping(ear, meant)
    return prices


@compiled
def _write(steps: Offsets, step: int, found: Symbols, end: int) -> int:
    """Put the key that ends with this step after `end`, and give the new end."""
    earlier = step
    while earlier:
        end, earlier = end + (steps[earlier, _SYMBOL] > 0), steps[earlier, _PARENT]
    found[end], place = KEY_END, end
    while step:
        if steps[step, _SYMBOL]:
            place -= 1
            found[place] = steps[step, _SYMBOL]
        step = steps[step, _PARENT]
    return end + 1
