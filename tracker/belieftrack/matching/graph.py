"""Lattices as arcs and nodes, which compiled code can walk, and the price of each move on them.

The prices only choose an alignment. The model then weighs what that alignment counts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.languages.lattice import ANY, END, FILLER, GUESS, NEXT_LATTICE, SURE, TAG
from belieftrack.languages.symbols import BASES, Symbols
from belieftrack.packed import Bytes, Codes, Floats

# The columns of the arcs and of the nodes. A node's PLACE counts the symbols before it.
SOURCE, TARGET, SYMBOL, KIND, WORD = range(5)
PLACE, INSIDE, BEFORE, AFTER = range(4)
# What is due on one side of a value.
NOTHING, SOMETHING, ANYTHING = range(3)
KEY_END = ord("\n")
CONFUSIONS = 2**18

GUESSING, CLOSE_SYMBOL, WRONG_SYMBOL, GAP = -1.0, -2.8, -1.8, -2.4
_SPLIT, _STRAY, _TIE = -2.0, -1.5, 0.1


class Graph(NamedTuple):
    arcs: Codes  # in order
    nodes: Codes
    firsts: Codes  # each lattice's first arc and first node


class Ear(NamedTuple):
    """How one channel mishears."""

    bases: Bytes  # of each symbol
    close: NDArray[np.bool_]  # [base, base] -> whether they sound alike
    information: Floats  # [position, base] -> nats
    confusions: NDArray[np.float32]  # learned, by `confusion`
    by_sound: bool


@compiled
def unfold(lattices: Symbols) -> Graph:
    """A node knows if it is inside a word, and how many words but fillers lie before and after."""
    arcs = np.zeros((len(lattices), 5), np.int32)
    nodes = np.zeros((len(lattices) + 1, 4), np.int32)
    firsts = np.zeros((len(lattices) + 1, 2), np.int32)
    arc = count = start = last = word_arc = kind = word = size = readings = 0
    node, aside = 1, False
    for place, code in enumerate(lattices):
        if place and lattices[place - 1] == TAG:
            word = code
        elif code == NEXT_LATTICE:
            for earlier in range(firsts[count, 1], node):
                nodes[earlier, AFTER] = nodes[start, BEFORE] - nodes[earlier, BEFORE]
                nodes[earlier, AFTER] -= nodes[earlier, INSIDE]
            count += 1
            firsts[count, 0], firsts[count, 1] = arc, node
            start, node = node, node + 1
        elif code == END:
            for earlier in range(word_arc, arc):
                if arcs[earlier, TARGET] < 0:
                    arcs[earlier, TARGET] = node
            nodes[node, PLACE] = nodes[start, PLACE] + size
            nodes[node, BEFORE] = nodes[start, BEFORE] + (not aside)
            start, node, word_arc, aside, word, size, readings = node, node + 1, arc, False, 0, 0, 0
        elif code == SURE or code == GUESS:  # noqa: SIM109
            kind, last, readings = code, start, readings + 1
        elif code != TAG:
            is_symbol, aside = code > NEXT_LATTICE, aside or code == FILLER
            source = last if is_symbol else start
            arcs[arc, SOURCE], arcs[arc, TARGET], arcs[arc, WORD] = (
                source,
                -1,
                word * (source == start),
            )
            arcs[arc, SYMBOL], arcs[arc, KIND] = code, kind if is_symbol else code
            size += is_symbol and readings == 1
            if is_symbol and lattices[place + 1] > NEXT_LATTICE:
                nodes[node, PLACE], nodes[node, INSIDE] = nodes[start, PLACE] + size, 1
                nodes[node, BEFORE] = nodes[start, BEFORE]
                arcs[arc, TARGET] = last = node
                kind, node = SURE, node + 1
            arc += 1
    return Graph(arcs[:arc], nodes[:node], firsts[: count + 1])


@compiled
def borders(nodes: Codes, side: int, due: int) -> Floats:
    """The price of starting at each node, or of ending there."""
    prices = np.empty(len(nodes))
    for node in range(len(nodes)):
        stray = (nodes[node, side] > 0) != due and due != ANYTHING
        prices[node] = _SPLIT * nodes[node, INSIDE] + _STRAY * stray
    return prices


@inlined
def confusion(heard: int, meant: int, by_sound: bool) -> int:
    """The place of a weight: for a base or a word's tag, heard for a base. Either may be 0."""
    return ((heard + BASES * by_sound) * 131 + meant) & (CONFUSIONS - 1)


@inlined
def taking(ear: Ear, symbol: int, kind: int, word: int, meant: int, gain: float) -> float:
    """The price of an arc as the symbol `meant`, to hear which tells `gain`."""
    if kind > ANY:
        return -np.inf
    heard, base = ear.bases[symbol], ear.bases[meant]
    price = gain
    if symbol != meant:
        price = max(gain + CLOSE_SYMBOL, WRONG_SYMBOL) if ear.close[heard, base] else WRONG_SYMBOL
        # However usual a mishearing is, a reading that needs none comes first.
        price = min(price + ear.confusions[confusion(heard, base, ear.by_sound)], gain - _TIE)
    if word:
        price += ear.confusions[confusion(word, base, False)]
    return float(price + GUESSING * (kind == GUESS))


@inlined
def passing(ear: Ear, symbol: int, kind: int, word: int) -> float:
    """The price of an arc as no symbol at all."""
    price = 0.0 if kind == FILLER else GAP + GUESSING * (kind == GUESS)
    price += ear.confusions[confusion(ear.bases[symbol], 0, ear.by_sound)]
    return float(price + (ear.confusions[confusion(word, 0, False)] if word else 0.0))


@inlined
def dropping(ear: Ear, meant: int) -> float:
    """The price of a symbol of which nothing was heard."""
    return float(GAP + ear.confusions[confusion(0, ear.bases[meant], ear.by_sound)])
