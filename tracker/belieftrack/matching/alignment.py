"""Aligning values with lattices, to count the ways in which they agree and differ."""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.languages.lattice import FILLER, GUESS
from belieftrack.languages.symbols import Symbols
from belieftrack.matching.graph import (
    AFTER,
    BEFORE,
    GAP,
    INSIDE,
    KEY_END,
    KIND,
    NOTHING,
    PLACE,
    SOMETHING,
    SOURCE,
    SYMBOL,
    TARGET,
    WORD,
    Ear,
    Graph,
    borders,
    confusion,
    dropping,
    passing,
    taking,
)
from belieftrack.packed import Codes, Floats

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
    "shortfall",  # how much worse the entries agree, on average
)
(
    INFORMATION, GUESSED, CLOSE, WRONG, INSERTED, DOUBLED, DROPPED, HEAD_CUT, TAIL_CUT, CUT, SPLIT,
    STRAY, LONELY, ERROR_RATE, EXACT, SOLE, RANK, SUPPORT, SHORTFALL,
) = range(len(FEATURES))  # fmt: skip
WIDTH = len(FEATURES)
MAX_KEY_LENGTH, MOST_CONFUSIONS = 64, 24

_DOUBLED, _CUT, _CUT_SYMBOL, _MOST_SHORTFALL = -1.2, -2.0, -0.3, 8.0
_PASS, _TAKE, _DROP = range(3)


@compiled
def align(
    graph: Graph, weights: Floats, keys: Symbols, count: int, ear: Ear, before: int, after: int
) -> tuple[Floats, Codes, Codes]:
    """For each of `count` keys, its best alignment's features, span and confusions.

    A span is the places of its two ends. Unused confusions are 0.
    """
    arcs, nodes, firsts = graph
    features, spans = np.zeros((count, WIDTH)), np.zeros((count, 2), np.int32)
    used = np.zeros((count, MOST_CONFUSIONS), np.int32)
    entering, leaving = borders(nodes, BEFORE, before), borders(nodes, AFTER, after)
    scores, totals = np.empty((len(nodes), MAX_KEY_LENGTH + 1)), np.empty(len(weights))
    moves, start = np.empty(scores.shape, np.int32), 0
    for number in range(count):
        end = start
        while keys[end] != KEY_END:
            end += 1
        key, start, row = keys[start : min(end, start + MAX_KEY_LENGTH)], end + 1, features[number]
        _fill(arcs, entering, key, ear, scores, moves)

        best, chosen, last, tail = -np.inf, 0, 0, 0
        for lattice, weight in enumerate(weights):
            totals[lattice], rank = -np.inf, np.log(weight / weights[0])
            for node in range(firsts[lattice, 1], firsts[lattice + 1, 1]):
                for cut in range(len(key) + 1):
                    total = scores[node, len(key) - cut] + leaving[node] + _cutting(cut)
                    totals[lattice] = max(totals[lattice], total)
                    if total + rank > best:
                        best, chosen, last, tail, row[RANK] = total + rank, lattice, node, cut, rank
        for lattice, weight in enumerate(weights):
            row[SUPPORT] += weight * (totals[lattice] > totals[chosen] - 0.5)
            row[SHORTFALL] += weight * min(totals[chosen] - totals[lattice], _MOST_SHORTFALL)

        first, head = _trace(arcs, key[: len(key) - tail], ear, moves, last, row, used[number])
        row[HEAD_CUT], row[TAIL_CUT], row[CUT] = head > 0, tail > 0, head + tail
        spans[number, 0], spans[number, 1] = nodes[first, PLACE], nodes[last, PLACE]
        _sum_up(row, len(key), nodes[first], nodes[last], before, after)
    return features, spans, used


@inlined
def _cutting(symbols: int) -> float:
    return _CUT + _CUT_SYMBOL * symbols if symbols else 0.0


@inlined
def _fill(
    arcs: Codes, entering: Floats, key: Symbols, ear: Ear, scores: Floats, moves: Codes
) -> None:
    """The best score at each node after each number of the key's symbols, and the move to it."""
    for node, price in enumerate(entering):
        for j in range(len(key) + 1):
            scores[node, j], moves[node, j] = price + _cutting(j), -1
    for arc in range(len(arcs)):
        source, target = arcs[arc, SOURCE], arcs[arc, TARGET]
        symbol, kind, word = arcs[arc, SYMBOL], arcs[arc, KIND], arcs[arc, WORD]
        passed = passing(ear, symbol, kind, word)
        for j, meant in enumerate(key):
            gain = ear.information[min(j, len(ear.information) - 1), ear.bases[meant]]
            taken = scores[source, j] + taking(ear, symbol, kind, word, meant, gain)
            if taken > scores[target, j + 1]:
                scores[target, j + 1], moves[target, j + 1] = taken, 3 * arc + _TAKE
            skipped = scores[source, j + 1] + passed + (_DOUBLED - GAP) * (symbol == meant)
            if skipped > scores[target, j + 1]:
                scores[target, j + 1], moves[target, j + 1] = skipped, 3 * arc + _PASS
        # Once a node has had all its arcs, symbols may be dropped there.
        if arc + 1 == len(arcs) or arcs[arc + 1, SOURCE] >= target:
            for j, meant in enumerate(key):
                dropped = scores[target, j] + dropping(ear, meant)
                dropped += (_DOUBLED - GAP) * (j > 0 and key[j - 1] == meant)
                if dropped > scores[target, j + 1]:
                    scores[target, j + 1], moves[target, j + 1] = dropped, 3 * arc + _DROP


@inlined
def _trace(
    arcs: Codes, key: Symbols, ear: Ear, moves: Codes, node: int, row: Floats, used: Codes
) -> tuple[int, int]:
    """Count the moves back from the alignment's end, and give its first node and symbol."""
    j, count = len(key), 0
    while moves[node, j] >= 0:
        arc, move, meant = moves[node, j] // 3, moves[node, j] % 3, key[j - 1]
        symbol, kind, word = arcs[arc, SYMBOL], arcs[arc, KIND], arcs[arc, WORD]
        heard, base = int(ear.bases[symbol]), int(ear.bases[meant])
        if move == _DROP:
            row[DOUBLED if j > 1 and key[j - 2] == meant else DROPPED] += 1
            heard, word = 0, 0
        elif move == _PASS:
            row[DOUBLED if symbol == meant else INSERTED] += kind != FILLER
            base = 0
        elif symbol == meant or ear.close[heard, base]:
            row[INFORMATION] += ear.information[min(j - 1, len(ear.information) - 1), base]
            row[CLOSE] += symbol != meant
        else:
            row[WRONG] += 1
        if count + 2 <= len(used):
            if move != _TAKE or symbol != meant:
                used[count], count = confusion(heard, base, ear.by_sound), count + 1
            if word:
                used[count], count = confusion(word, base, False), count + 1
        if move != _DROP:
            node, row[GUESSED] = arcs[arc, SOURCE], row[GUESSED] + (kind == GUESS)
        j -= move != _PASS
    return node, j


@inlined
def _sum_up(row: Floats, size: int, first: Codes, last: Codes, before: int, after: int) -> None:
    """The features that follow from the counts and from the alignment's first and last nodes."""
    row[SPLIT] = first[INSIDE] + last[INSIDE]
    for due, words in ((before, first[BEFORE]), (after, last[AFTER])):
        row[STRAY] += due == NOTHING and words > 0
        row[LONELY] += due == SOMETHING and words == 0
    errors = row[WRONG] + row[INSERTED] + row[DROPPED] + row[CUT] + row[SPLIT]
    errors += (row[CLOSE] + row[DOUBLED]) / 2
    row[ERROR_RATE], row[EXACT] = min(errors / size, 1.0) if size else 1.0, size and not errors
    row[SOLE] = row[EXACT] and not first[BEFORE] + last[AFTER] + row[LONELY]
