"""Lattices as arcs and nodes, which compiled code can walk."""

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.languages.lattice import (
    CORRECTION,
    DENIAL,
    END,
    FILLER,
    GUESS,
    JOINED,
    NEXT_LATTICE,
    SURE,
)
from belieftrack.packed import Bytes, Codes

# The columns of the arcs and of the nodes.
SOURCE, TARGET, SYMBOL, KIND = range(4)
WORD, INSIDE, BEFORE, AFTER, DENIED, CORRECTED = range(6)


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
