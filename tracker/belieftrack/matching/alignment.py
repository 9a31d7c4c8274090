"""Aligning values with lattices, to count the ways in which they agree and differ.

The scores here only choose the alignment. The model then weighs what the alignment counts.

Keys are aligned LANES at a time, so that the processor's vector instructions do the work. In every
table, cell `j * LANES + lane` is for the lane's key after its first j symbols.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.languages.lattice import ANY, FILLER, GUESS, JOINED, NEXT_LATTICE
from belieftrack.matching.graph import (
    AFTER,
    BEFORE,
    CORRECTED,
    DENIED,
    INSIDE,
    KIND,
    SOURCE,
    SYMBOL,
    TARGET,
    WORD,
)
from belieftrack.packed import Bytes, Codes, Floats, Offsets

Pairs = NDArray[np.bool_]  # [symbol, symbol] -> whether they sound alike

FEATURES = (
    "information",  # in the symbols that agree, in nats
    "guessed",  # words read in a less likely way
    "close",  # symbols heard as one that sounds like them
    "wrong",  # symbols heard as any other
    "inserted",
    "doubled",  # symbols heard twice, or a pair heard once
    "dropped",
    "head_cut",  # whether the value's start is missing
    "tail_cut",
    "cut",  # symbols missing at either end
    "split",  # ends of the value that fall inside a word
    "stray",  # sides with words left over, where none were due
    "lonely",  # sides with no words, where another slot's were due
    "error_rate",
    "exact",
    "sole",  # exact, and all that was said
    "rank",  # log of the entry's weight, beside the first's
    "support",  # total weight of the entries that agree as well
)
(
    INFORMATION, GUESSED, CLOSE, WRONG, INSERTED, DOUBLED, DROPPED, HEAD_CUT, TAIL_CUT, CUT, SPLIT,
    STRAY, LONELY, ERROR_RATE, EXACT, SOLE, RANK, SUPPORT,
) = range(len(FEATURES))  # fmt: skip
WIDTH = len(FEATURES)
# What is due on one side of a value.
NOTHING, SOMETHING, ANYTHING = range(3)
MAX_KEY_LENGTH = 64

# What became of a value that was said.
STANDS, SLIPPED, REFUSED = range(3)

_GUESS, _CLOSE, _WRONG, _GAP, _DOUBLED = -1.0, -2.8, -1.8, -2.4, -1.2
_CUT, _CUT_SYMBOL, _SPLIT, _STRAY = -2.0, -0.3, -2.0, -1.5
# For passing over an arc, by its kind. A joined word belongs to the match, so it earns a little.
_SKIPS = np.full(NEXT_LATTICE, _GAP)
_SKIPS[FILLER:], _SKIPS[JOINED] = 0.0, 0.01
_SKIP, _TAKE, _DROP = range(3)
LANES = 8
# The lines of a profile. The first three are for the key's next symbol, the others for its ends.
_NEXT, _GAIN, _DROPPING, _HEAD, _TAIL = range(5)


@compiled
def align(
    arcs: Codes,
    nodes: Codes,
    firsts: Codes,
    weights: Floats,
    text: Bytes,
    starts: Offsets,
    information: Floats,
    close: Pairs,
    before: int,
    after: int,
) -> tuple[Floats, Codes]:
    """For each key, the features of its best alignment, and its span: lattice, words, fate."""
    keys = len(starts) - 1
    features, spans = np.zeros((keys, WIDTH)), np.zeros((keys, 4), np.int32)
    ranks = np.log(weights / weights[0])
    entering, leaving = _borders(nodes, BEFORE, before), _borders(nodes, AFTER, after)
    first_arcs = np.empty(len(nodes), np.int32)
    for arc in range(len(arcs) - 1, -1, -1):
        first_arcs[arcs[arc, TARGET]] = arc
    for block in range(0, keys, LANES):
        profile, sizes = _profile(text, starts[block : block + LANES + 1], information)
        lines, steps = _steps(arcs, profile, close)
        scores = _fill(arcs, entering, profile, lines, steps)
        totals = _totals(firsts, leaving, profile, scores)
        for lane, size in enumerate(sizes):
            row, span = features[block + lane], spans[block + lane]
            best, chosen = -np.inf, 0
            for lattice, rank in enumerate(ranks):
                if totals[lattice, lane] + rank > best:
                    best, chosen = totals[lattice, lane] + rank, lattice
            span[0], row[RANK] = chosen, ranks[chosen]
            for lattice, weight in enumerate(weights):
                row[SUPPORT] += weight * (totals[lattice, lane] > totals[chosen, lane] - 0.5)

            # Find where the best alignment ends, and count its moves back to where it starts.
            last, end = firsts[chosen, 1], lane
            while scores[last, end] + leaving[last] + profile[_TAIL, end] + ranks[chosen] < best:
                last, end = (last, end + LANES) if end < size * LANES else (last + 1, lane)
            node, cell = last, end
            while scores[node, cell] > entering[node] + profile[_HEAD, cell]:
                arc, move = _last_move(arcs, first_arcs[node], cell, profile, lines, steps, scores)
                _count(row, move, arcs[arc, SYMBOL], arcs[arc, KIND], profile, cell - LANES, close)
                node = node if move == _DROP else arcs[arc, SOURCE]
                cell -= LANES * (move != _SKIP)
            head, tail = cell // LANES, size - end // LANES
            row[HEAD_CUT], row[TAIL_CUT], row[CUT] = head > 0, tail > 0, head + tail
            _sum_up(row, span, size, nodes, node, last, before, after)
    return features, spans


@compiled
def _borders(nodes: Codes, side: int, due: int) -> Floats:
    """The price of starting at each node, or of ending there."""
    prices = np.empty(len(nodes))
    for node in range(len(nodes)):
        stray = (nodes[node, side] > 0) != due and due != ANYTHING
        prices[node] = _SPLIT * nodes[node, INSIDE] + _STRAY * stray
    return prices


@compiled
def _profile(text: Bytes, starts: Offsets, information: Floats) -> tuple[Floats, Offsets]:
    """What the alignment needs to know of up to LANES keys, and their sizes."""
    sizes, longest = np.empty(len(starts) - 1, np.int64), 0
    for lane in range(len(sizes)):
        sizes[lane] = min(starts[lane + 1] - starts[lane] - 1, MAX_KEY_LENGTH)
        longest = max(longest, sizes[lane])
    profile = np.zeros((5, (longest + 1) * LANES))
    profile[_TAIL] = -np.inf
    for lane, size in enumerate(sizes):
        first = starts[lane]
        for j in range(size + 1):
            cell, symbol = j * LANES + lane, text[first + j]
            profile[_NEXT, cell] = symbol
            profile[_GAIN, cell] = information[min(j, len(information) - 1), symbol]
            profile[_DROPPING, cell] = _DOUBLED if j and symbol == text[first + j - 1] else _GAP
            profile[_HEAD, cell] = _CUT + _CUT_SYMBOL * j if j else 0.0
            profile[_TAIL, cell] = _CUT + _CUT_SYMBOL * (size - j) if j < size else 0.0
    return profile, sizes


@compiled
def _steps(arcs: Codes, profile: Floats, close: Pairs) -> tuple[Codes, Floats]:
    """For each symbol heard its line of `steps`: the scores for taking it as each cell's next."""
    lines, count = np.full(256, -1, np.int32), 0
    for arc in range(len(arcs)):
        if lines[arcs[arc, SYMBOL]] < 0:
            lines[arcs[arc, SYMBOL]], count = count, count + 1
    steps = np.empty((count, profile.shape[1] - LANES))
    for symbol, line in enumerate(lines):
        if line >= 0:
            for cell in range(steps.shape[1]):
                wanted, gain = np.uint8(profile[_NEXT, cell]), profile[_GAIN, cell]
                near = max(gain + _CLOSE, _WRONG) if close[symbol, wanted] else _WRONG
                steps[line, cell] = gain if symbol == wanted else near
    return lines, steps


@inlined
def _skip(symbol: int, kind: int, latest: float) -> float:
    """The score for passing over an arc, after the key's symbol `latest`."""
    return float(_GUESS * (kind == GUESS) + (_DOUBLED if symbol == latest else _SKIPS[kind]))


@inlined
def _take(kind: int) -> float:
    """What taking an arc's symbol as the key's next adds to its step."""
    return -np.inf if kind > ANY else _GUESS * (kind == GUESS)


@compiled
def _fill(arcs: Codes, entering: Floats, profile: Floats, lines: Codes, steps: Floats) -> Floats:
    """The best score of an alignment that has reached each node and cell."""
    scores, cells = np.empty((len(entering), profile.shape[1])), steps.shape[1]
    for node, price in enumerate(entering):
        for cell in range(cells + LANES):
            scores[node, cell] = price + profile[_HEAD, cell]
    for arc in range(len(arcs)):
        source, target = scores[arcs[arc, SOURCE]], scores[arcs[arc, TARGET]]
        symbol, kind = arcs[arc, SYMBOL], arcs[arc, KIND]
        base, line = _take(kind), lines[symbol]
        for cell in range(cells):
            skipped = source[cell + LANES] + _skip(symbol, kind, profile[_NEXT, cell])
            taken = source[cell] + base + steps[line, cell]
            target[cell + LANES] = max(target[cell + LANES], skipped, taken)
        # Once a node has had all its arcs, symbols may be dropped there.
        if arc + 1 == len(arcs) or arcs[arc + 1, SOURCE] >= arcs[arc, TARGET]:
            for cell in range(cells):
                dropped = target[cell] + profile[_DROPPING, cell]
                target[cell + LANES] = max(target[cell + LANES], dropped)
    return scores


@compiled
def _totals(firsts: Codes, leaving: Floats, profile: Floats, scores: Floats) -> Floats:
    """The best score of each lattice in each lane."""
    totals = np.full((len(firsts) - 1, profile.shape[1]), -np.inf)
    for lattice in range(len(totals)):
        best = totals[lattice]
        for node in range(firsts[lattice, 1], firsts[lattice + 1, 1]):
            price = leaving[node]
            for cell in range(len(best)):
                best[cell] = max(best[cell], scores[node, cell] + price + profile[_TAIL, cell])
        for cell in range(LANES, len(best)):
            best[cell % LANES] = max(best[cell % LANES], best[cell])
    return totals


@inlined
def _last_move(
    arcs: Codes, arc: int, cell: int, profile: Floats, lines: Codes, steps: Floats, scores: Floats
) -> tuple[int, int]:
    """The arc and the move that gave this cell its score, at the node that `arc` first enters."""
    node, earlier = arcs[arc, TARGET], cell - LANES
    for each in range(arc, len(arcs)):
        source, symbol, kind = arcs[each, SOURCE], arcs[each, SYMBOL], arcs[each, KIND]
        if source >= node:
            break
        if arcs[each, TARGET] == node:
            score = scores[node, cell]
            if score == scores[source, cell] + _skip(symbol, kind, profile[_NEXT, earlier]):
                return each, _SKIP
            if score == scores[source, earlier] + _take(kind) + steps[lines[symbol], earlier]:
                return each, _TAKE
    return arc, _DROP


@inlined
def _count(
    row: Floats, move: int, symbol: int, kind: int, profile: Floats, cell: int, close: Pairs
) -> None:
    """Count a move from `cell` into the features."""
    wanted = np.uint8(profile[_NEXT, cell])
    if move == _DROP:
        row[DOUBLED if profile[_DROPPING, cell] == _DOUBLED else DROPPED] += 1
        return
    row[GUESSED] += kind == GUESS
    if move == _SKIP:
        row[DOUBLED if symbol == wanted else INSERTED] += _SKIPS[kind] < 0
    elif kind != ANY and (symbol == wanted or close[symbol, wanted]):
        row[INFORMATION] += profile[_GAIN, cell]
        row[CLOSE] += symbol != wanted
    else:
        row[WRONG] += 1


@inlined
def _sum_up(
    row: Floats,
    span: Codes,
    size: int,
    nodes: Codes,
    first: int,
    last: int,
    before: int,
    after: int,
) -> None:
    """The features and the span that follow from the counts and the alignment's two ends."""
    row[SPLIT] = nodes[first, INSIDE] + nodes[last, INSIDE]
    for due, words in ((before, nodes[first, BEFORE]), (after, nodes[last, AFTER])):
        row[STRAY] += due == NOTHING and words > 0
        row[LONELY] += due == SOMETHING and words == 0
    errors = row[WRONG] + row[INSERTED] + row[DROPPED] + row[CUT] + row[SPLIT]
    errors += (row[CLOSE] + row[DOUBLED]) / 2
    row[ERROR_RATE], row[EXACT] = min(errors / size, 1.0) if size else 1.0, size and not errors
    row[SOLE] = row[EXACT] and not nodes[first, BEFORE] + nodes[last, AFTER] + row[LONELY]
    span[1], span[2] = nodes[first, WORD], nodes[last, WORD] + nodes[last, INSIDE]
    slipped = nodes[last, CORRECTED] and nodes[last, AFTER]
    span[3] = REFUSED if nodes[first, DENIED] else SLIPPED if slipped else STANDS
