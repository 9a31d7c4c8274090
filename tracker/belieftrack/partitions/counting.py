"""The prior of every (entry, partition) pair, counted in the directory.

Partitions are disjoint, so one pass over some rows serves them all. There are two sets of rows to
choose from, and the cheaper is walked: those of the entries, or those of the root's children, in
which case the root gets what is left.
"""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Arrays, Index
from belieftrack.packed import UNKNOWN, Codes, Floats, Offsets
from belieftrack.partitions.row_scan import (
    BY,
    END,
    ENTRY_BITS,
    START,
    TARGET,
    WANTED,
    Marks,
    high_bits,
    walk_rows,
)
from belieftrack.partitions.tree import (
    ALIVE,
    EQUALS,
    OPEN,
    PARENT,
    PRIOR,
    ROOT,
    UNLISTED,
    UNTIL,
    Nodes,
)

# Most rows of a branch fit no entry and are dropped at a glance; every row of an entry is counted.
_ENTRY_ROW_COST = 3


@inlined
def rarest(postings: Offsets, table: Codes, line: int, first: int, but: int) -> int:
    """Of the codes in `table[line, first:]`, the slot of the one with the fewest rows.

    The slot `but` is the answer only if no other has a code.
    """
    best, fewest = but, postings[-1] + 1
    for slot in range(table.shape[1] - first):
        code = table[line, first + slot]
        if code >= 0 and slot != but and postings[code + 1] - postings[code] < fewest:
            best, fewest = slot, postings[code + 1] - postings[code]
    return best


@compiled
def count(
    arrays: Arrays, marks: Marks, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes
) -> Floats:
    """The weight of the rows of partition p that fit entry e, at [e, p].

    With no slots there is one entry, which every row fits: the result is the priors.
    """
    index = Index(*arrays)
    postings, rows, entries = index.postings, len(index.places), codes.shape[1]
    width, asked = nodes.shape[1] - EQUALS, slots[0] if len(slots) == 1 else -1
    walks, size = np.full((len(nodes) + entries, WANTED + width), OPEN, np.int32), 0
    for node in range(ROOT + 1, len(nodes)):
        # A partition that has a value for the slot asked needs no counting.
        settled = asked >= 0 and nodes[node, EQUALS + asked] != OPEN
        if nodes[node, PARENT] == ROOT and nodes[node, UNTIL] == ALIVE and not settled:
            for slot in range(width):
                walks[size, WANTED + slot] = nodes[node, EQUALS + slot]
            walks[size, TARGET], size = node, size + 1
    branches = size
    for entry in range(entries if len(slots) > 1 or (branches and asked >= 0) else 0):
        possible = True
        for place in range(len(slots)):
            walks[size, WANTED + slots[place]] = codes[place, entry]
            possible &= codes[place, entry] != UNKNOWN
        walks[size, TARGET], size = entry, size + possible
    branch_rows = entry_rows = 0
    for walk in range(size):
        by = rarest(postings, walks, walk, WANTED, -1)
        start, end = postings[walks[walk, WANTED + by]], postings[walks[walk, WANTED + by] + 1]
        walks[walk, BY], walks[walk, START], walks[walk, END] = (
            by,
            start - by * rows,
            end - by * rows,
        )
        branch_rows += end - start if walk < branches else 0
        entry_rows += end - start if walk >= branches else 0
    by_branch = len(slots) == 0 or (asked >= 0 and branch_rows <= entry_rows * _ENTRY_ROW_COST)

    for node in range(ROOT + 1, len(nodes)):
        for column in range(EQUALS, EQUALS + width):
            if nodes[node, column] != OPEN:
                marks[nodes[node, column]] = high_bits(nodes[node, column])
    for entry in range(entries if by_branch and asked >= 0 else 0):
        if codes[0, entry] != UNKNOWN:
            marks[codes[0, entry]] |= np.uint64(entry + 1)

    # Line 0 collects the rows that fit no entry.
    tally = np.zeros((entries + 1, len(nodes)), np.int64)
    chosen = walks[:branches] if by_branch else walks[branches:size]
    walk_rows(index, marks, nodes, chosen, by_branch, asked, 2 * entry_rows < rows, tally)
    for node in range(ROOT + 1, len(nodes)):
        if by_branch and asked >= 0 and nodes[node, EQUALS + asked] != OPEN:
            tally[marks[nodes[node, EQUALS + asked]] & ENTRY_BITS, node] = weights[node, PRIOR]
    _clear(marks, nodes, EQUALS)
    _clear(marks, codes, 0)

    masses = tally[1:].view(np.float64)  # in place, to spare the cache a second table
    for entry in range(entries):
        tally[entry + 1, UNLISTED] = left = 0
        for node in range(len(nodes)):
            weight = tally[entry + 1, node]
            masses[entry, node], left = weight, left - weight
        if by_branch and asked < 0:
            masses[entry, ROOT] = left + index.masses[: index.first_codes[1]].sum()
        elif by_branch and codes[0, entry] != UNKNOWN:
            masses[entry, ROOT] = left + index.masses[codes[0, entry]]
    return masses


@inlined
def _clear(marks: Marks, table: Codes, first: int) -> None:
    for line in range(len(table)):
        for column in range(first, table.shape[1]):
            if table[line, column] >= 0:
                marks[table[line, column]] = 0
