"""Aligning values with lattices, to count the ways in which they agree and differ.

The scores here only choose the alignment. The model then weighs what the alignment counts.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Bytes, Codes, Offsets
from belieftrack.understanding.text.lattice import (
    ANY,
    CORRECTION,
    DENIAL,
    END,
    FILLER,
    GUESS,
    JOINED,
    NEXT_LATTICE,
    SURE,
)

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

# The columns of the arcs and of the nodes that `unfold` gives.
SOURCE, TARGET, SYMBOL, KIND = range(4)
WORD, INSIDE, BEFORE, AFTER, DENIED, CORRECTED = range(6)
# What became of a value that was said.
STANDS, SLIPPED, REFUSED = range(3)

_GUESS, _CLOSE, _WRONG, _GAP, _DOUBLED = -1.0, -2.8, -1.8, -2.4, -1.2
_CUT, _CUT_SYMBOL, _SPLIT, _STRAY = -2.0, -0.3, -2.0, -1.5
# For passing over an arc, by its kind. A joined word belongs to the match, so it earns a little.
_SKIPS = np.full(NEXT_LATTICE, _GAP)
_SKIPS[FILLER:], _SKIPS[JOINED] = 0.0, 0.01
_START, _DROP = -1, -2


@compiled
def unfold(lattices: Bytes) -> tuple[Codes, Codes, Codes]:
    """Arcs in order, nodes, and for each lattice its first arc and its first node.

    A node knows its word's number, whether it is inside that word, how many words other than
    fillers lie before and after, and whether a denial precedes it or a correction follows.
    """
    arcs = np.zeros((len(lattices), 4), np.int32)
    nodes = np.zeros((len(lattices) + 1, 6), np.int32)
    firsts = np.zeros((len(lattices) + 1, 2), np.int32)
    arc = count = start = last = word_arc = kind = 0
    node, aside = 1, 0
    for place in range(len(lattices)):
        byte = lattices[place]
        if byte == NEXT_LATTICE:
            for earlier in range(firsts[count, 1], node):
                nodes[earlier, AFTER] = nodes[start, BEFORE] - nodes[earlier, BEFORE]
                nodes[earlier, AFTER] -= nodes[earlier, INSIDE]
            count += 1
            firsts[count, 0], firsts[count, 1] = arc, node
            start, node = node, node + 1
        elif byte == END:
            for earlier in range(word_arc, arc):
                if arcs[earlier, TARGET] < 0:
                    arcs[earlier, TARGET] = node
            nodes[node, WORD] = nodes[start, WORD] + 1
            nodes[node, BEFORE] = nodes[start, BEFORE] + (not aside)
            nodes[node, DENIED] = aside == DENIAL or (aside == FILLER and nodes[start, DENIED])
            if aside == CORRECTION:
                for earlier in range(firsts[count, 1], node):
                    nodes[earlier, CORRECTED] |= nodes[earlier, BEFORE] == nodes[node, BEFORE]
            start, node, word_arc, aside = node, node + 1, arc, 0
        elif byte == SURE or byte == GUESS:  # noqa: SIM109
            kind, last = byte, start
        else:
            is_symbol = byte > NEXT_LATTICE
            aside = byte if JOINED <= byte < NEXT_LATTICE else aside
            arcs[arc, SOURCE], arcs[arc, TARGET] = last if is_symbol else start, -1
            arcs[arc, SYMBOL], arcs[arc, KIND] = byte, kind if is_symbol else byte
            if is_symbol and lattices[place + 1] > NEXT_LATTICE:
                nodes[node, WORD], nodes[node, BEFORE] = nodes[start, WORD], nodes[start, BEFORE]
                nodes[node, INSIDE], nodes[node, DENIED] = 1, nodes[start, DENIED]
                arcs[arc, TARGET] = last = node
                kind, node = SURE, node + 1
            arc += 1
    return arcs[:arc], nodes[:node], firsts[: count + 1]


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
    keys: Codes,
    before: int,
    after: int,
) -> tuple[Floats, Codes]:
    """For each key, the features of its best alignment, and its span: lattice, words, fate."""
    features = np.zeros((len(keys), WIDTH))
    spans = np.zeros((len(keys), 4), np.int32)
    scores = np.empty((len(nodes), MAX_KEY_LENGTH + 1))
    moves = np.empty((len(nodes), MAX_KEY_LENGTH + 1), np.int32)  # 2 * arc + symbols taken
    totals, gains = np.empty(len(weights)), np.empty(MAX_KEY_LENGTH)
    ranks = np.log(weights / weights[0])
    for number in range(len(keys)):
        key = text[starts[keys[number]] : starts[keys[number] + 1] - 1][:MAX_KEY_LENGTH]
        size = len(key)
        for j in range(size):
            gains[j] = information[min(j, len(information) - 1), key[j]]

        best, chosen, last, taken = -np.inf, 0, 0, 0
        for lattice in range(len(weights)):
            for node in range(firsts[lattice, 1], firsts[lattice + 1, 1]):
                entry = _SPLIT * nodes[node, INSIDE]
                entry += _STRAY * ((nodes[node, BEFORE] > 0) != before and before != ANYTHING)
                for j in range(size + 1):
                    scores[node, j] = entry + (_CUT + _CUT_SYMBOL * j if j else 0.0)
                    moves[node, j] = _START
            for arc in range(firsts[lattice, 0], firsts[lattice + 1, 0]):
                _follow(arcs, arc, key, gains, close, scores, moves)
            totals[lattice] = -np.inf
            for node in range(firsts[lattice, 1], firsts[lattice + 1, 1]):
                leave = _SPLIT * nodes[node, INSIDE]
                leave += _STRAY * ((nodes[node, AFTER] > 0) != after and after != ANYTHING)
                for j in range(size + 1):
                    score = scores[node, j] + leave
                    score += _CUT + _CUT_SYMBOL * (size - j) if j < size else 0.0
                    if score > totals[lattice]:
                        totals[lattice] = score
                        if score + ranks[lattice] > best:
                            best, chosen, last, taken = score + ranks[lattice], lattice, node, j

        row = features[number]
        node, j = _count_back(row, arcs, moves, key, gains, close, last, taken)
        row[HEAD_CUT], row[TAIL_CUT], row[CUT] = j > 0, taken < size, j + size - taken
        row[SPLIT] = nodes[node, INSIDE] + nodes[last, INSIDE]
        for due, words in ((before, nodes[node, BEFORE]), (after, nodes[last, AFTER])):
            row[STRAY] += due == NOTHING and words > 0
            row[LONELY] += due == SOMETHING and words == 0
        errors = row[WRONG] + row[INSERTED] + row[DROPPED] + row[CUT] + row[SPLIT]
        errors += (row[CLOSE] + row[DOUBLED]) / 2
        row[ERROR_RATE], row[EXACT] = min(errors / size, 1.0) if size else 1.0, size and not errors
        row[SOLE] = row[EXACT] and not nodes[node, BEFORE] + nodes[last, AFTER] + row[LONELY]
        row[RANK] = ranks[chosen]
        for lattice in range(len(weights)):
            row[SUPPORT] += weights[lattice] * (totals[lattice] > totals[chosen] - 0.5)
        spans[number, 0], spans[number, 1] = chosen, nodes[node, WORD]
        spans[number, 2] = nodes[last, WORD] + nodes[last, INSIDE]
        slipped = nodes[last, CORRECTED] and nodes[last, AFTER]
        spans[number, 3] = REFUSED if nodes[node, DENIED] else SLIPPED if slipped else STANDS
    return features, spans


@inlined
def _follow(
    arcs: Codes, arc: int, key: Bytes, gains: Floats, close: Pairs, scores: Floats, moves: Codes
) -> None:
    """Improve the scores at an arc's target: `scores[node, j]` has the key's first j symbols."""
    source, target = arcs[arc, SOURCE], arcs[arc, TARGET]
    symbol, kind = arcs[arc, SYMBOL], arcs[arc, KIND]
    base = _GUESS if kind == GUESS else 0.0
    skip, takes = base + _SKIPS[kind], kind <= ANY
    for j in range(1, len(key) + 1):
        agrees = symbol == key[j - 1]
        score, move = scores[source, j] + (base + _DOUBLED if agrees else skip), 2 * arc
        if takes:
            step = _WRONG
            if agrees:
                step = gains[j - 1]
            elif close[symbol, key[j - 1]]:
                step = max(gains[j - 1] + _CLOSE, _WRONG)
            if scores[source, j - 1] + base + step > score:
                score, move = scores[source, j - 1] + base + step, 2 * arc + 1
        drop = _DOUBLED if j > 1 and key[j - 1] == key[j - 2] else _GAP
        if scores[target, j - 1] + drop > score:
            score, move = scores[target, j - 1] + drop, _DROP
        if score > scores[target, j]:
            scores[target, j], moves[target, j] = score, move


@inlined
def _count_back(
    row: Floats,
    arcs: Codes,
    moves: Codes,
    key: Bytes,
    gains: Floats,
    close: Pairs,
    node: int,
    j: int,
) -> tuple[int, int]:
    """Count the moves of the alignment that ends here into `row`, and give where it starts."""
    while moves[node, j] != _START:
        move = moves[node, j]
        if move == _DROP:
            row[DOUBLED if j > 1 and key[j - 1] == key[j - 2] else DROPPED] += 1
            j -= 1
            continue
        symbol, kind = arcs[move // 2, SYMBOL], arcs[move // 2, KIND]
        row[GUESSED] += kind == GUESS
        if move % 2 == 0:
            row[DOUBLED if symbol == key[j - 1] else INSERTED] += _SKIPS[kind] < 0
        elif kind != ANY and (symbol == key[j - 1] or close[symbol, key[j - 1]]):
            row[INFORMATION] += gains[j - 1]
            row[CLOSE] += symbol != key[j - 1]
        else:
            row[WRONG] += 1
        node, j = arcs[move // 2, SOURCE], j - move % 2
    return node, j
