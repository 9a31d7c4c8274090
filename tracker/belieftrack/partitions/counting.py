"""The prior of every (entry, partition) pair, counted in the directory.

Partitions are disjoint, so one pass over some rows serves them all. There are two sets of rows to
choose from, and the smaller is walked: those of the entries, or those of the root's children, in
which case the root gets what is left.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined, prefetch
from belieftrack.domain.index import Floats, Index
from belieftrack.domain.words import UNKNOWN, Codes, Offsets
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
    owner,
)

# A number for each code, 0 between calls. The sum of a row's marks says all that matters of it: the
# low bits tell which entry it fits, and the high bits which of the tree's values it has.
Marks = NDArray[np.uint64]
_ENTRY_MASK = np.uint64(2**18 - 1)
_MEMO_SIZE, _MEMO_SHIFT = 2**11, np.uint64(64 - 11)
_BLOCK = 256

# Columns of a walk: the entry or the node that it is for, the slot that it goes by, its stretch of
# that slot's rows, and from WANTED on the codes that a row must have.
TARGET, BY, START, END, WANTED = 0, 1, 2, 3, 4


@inlined
def rarest(postings: Offsets, table: Codes, line: int, first: int) -> int:
    """Of the codes in `table[line, first:]`, the slot of the one with the fewest rows."""
    best, fewest = 0, postings[-1] + 1
    for slot in range(table.shape[1] - first):
        code = table[line, first + slot]
        if code >= 0 and postings[code + 1] - postings[code] < fewest:
            best, fewest = slot, postings[code + 1] - postings[code]
    return best


@compiled
def count(
    index: Index, marks: Marks, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes
) -> Floats:
    """The weight of the rows of partition p that fit entry e, at [e, p].

    With no slots there is one entry, which every row fits: the result is the priors.
    """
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
    saving = 0
    for walk in range(size):
        by = rarest(postings, walks, walk, WANTED)
        start, end = postings[walks[walk, WANTED + by]], postings[walks[walk, WANTED + by] + 1]
        walks[walk, BY], walks[walk, START], walks[walk, END] = (
            by,
            start - by * rows,
            end - by * rows,
        )
        saving += start - end if walk < branches else end - start
    by_branch = len(slots) == 0 or (asked >= 0 and saving >= 0)

    for node in range(ROOT + 1, len(nodes)):
        for column in range(EQUALS, EQUALS + width):
            if nodes[node, column] != OPEN:
                marks[nodes[node, column]] = _scramble(nodes[node, column]) & ~_ENTRY_MASK
    for entry in range(entries if by_branch and asked >= 0 else 0):
        if codes[0, entry] != UNKNOWN:
            marks[codes[0, entry]] |= np.uint64(entry + 1)

    # Line 0 collects the rows that fit no entry.
    tally = np.zeros((entries + 1, len(nodes)), np.int64)
    chosen = walks[:branches] if by_branch else walks[branches:size]
    _walk(index, marks, nodes, chosen, by_branch, asked, tally)
    for node in range(ROOT + 1, len(nodes)):
        if by_branch and asked >= 0 and nodes[node, EQUALS + asked] != OPEN:
            tally[marks[nodes[node, EQUALS + asked]] & _ENTRY_MASK, node] = weights[node, PRIOR]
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


@compiled
def _walk(
    index: Index,
    marks: Marks,
    nodes: Nodes,
    walks: Codes,
    by_branch: bool,
    asked: int,
    tally: NDArray[np.int64],
) -> None:
    """Add each row of each walk to the tally of its entry and its partition.

    Rows that have the same values of the tree share a partition, so `owner` is remembered.
    """
    width, rows, cells = index.cells.shape[0], index.cells.shape[2], index.cells.reshape(-1)
    weights = index.weights.reshape(-1)
    read, branch = np.zeros(width, np.bool_), np.zeros(len(nodes), np.int32)
    for node in range(ROOT + 1, len(nodes)):
        branch[node] = node if nodes[node, PARENT] == ROOT else branch[nodes[node, PARENT]]
        for slot in range(width):
            read[slot] |= nodes[node, EQUALS + slot] != OPEN or (by_branch and slot == asked)
    memo = np.full(_MEMO_SIZE, ROOT, np.uint64)  # the high bits of a sum, and its partition
    sums, goal = np.empty(_BLOCK, np.uint64), np.empty(width, np.int32)

    for walk in range(len(walks)):
        by, target, code = (
            walks[walk, BY],
            walks[walk, TARGET],
            walks[walk, WANTED + walks[walk, BY]],
        )
        shared = marks[code] + np.uint64(asked < 0 if by_branch else target + 1)
        if by_branch:
            shared += _scramble(-1 - target) & ~_ENTRY_MASK
        for start in range(walks[walk, START], walks[walk, END], _BLOCK):
            size, fitting = min(_BLOCK, walks[walk, END] - start), True
            block = np.uint64(size)  # an unsigned index spares numba's test for a negative one
            # Without this, most of the time goes in waiting for memory.
            ahead = walk if start + size < walks[walk, END] else min(walk + 1, len(walks) - 1)
            coming = start + size if ahead == walk else walks[ahead, START]
            for slot in range(width):
                base = (walks[ahead, BY] * width + slot) * rows + coming
                length = min(walks[ahead, END] - coming + 15, _BLOCK)
                for place in range(0, length if read[slot] and slot != walks[ahead, BY] else 0, 16):
                    prefetch(cells, base + place)
            for row in range(block):
                sums[row] = shared
            for slot in range(width):
                first = np.uint64((by * width + slot) * rows + start)
                if slot != by and not by_branch and walks[walk, WANTED + slot] != OPEN:
                    wanted, fitting = walks[walk, WANTED + slot], False
                    for row in range(block):
                        sums[row] = sums[row] if cells[first + row] == wanted else np.uint64(0)
                        fitting |= cells[first + row] == wanted
            for slot in range(width if fitting else 0):
                first = np.uint64((by * width + slot) * rows + start)
                for row in range(block if slot != by and read[slot] else np.uint64(0)):
                    sums[row] += marks[np.uint32(cells[first + row])]

            row = 0
            while fitting:
                row = _tally(sums, row, size, memo, weights, by * rows + start, tally)
                if row == size:
                    break
                for slot in range(width):
                    goal[slot] = cells[(by * width + slot) * rows + start + row]
                goal[by] = code
                holder = owner(nodes, goal)
                # A row in another branch is counted by that branch's walk.
                holder = holder if not by_branch or branch[holder] == target else UNLISTED
                memo[sums[row] >> _MEMO_SHIFT] = (sums[row] & ~_ENTRY_MASK) | np.uint64(holder)


@compiled
def _tally(
    sums: Marks,
    start: int,
    end: int,
    memo: Marks,
    weights: NDArray[np.float32],
    offset: int,
    tally: NDArray[np.int64],
) -> int:
    """Add up rows until one whose partition is not in the memo, and return its place."""
    for row in range(np.uint64(start), np.uint64(end)):
        known = memo[sums[row] >> _MEMO_SHIFT]
        if known ^ sums[row] > _ENTRY_MASK:
            return int(np.int64(row))
        weight = int(weights[np.uint64(offset) + row]) if len(weights) else 1
        tally[sums[row] & _ENTRY_MASK, known & _ENTRY_MASK] += weight
    return end


@inlined
def _clear(marks: Marks, table: Codes, first: int) -> None:
    for line in range(len(table)):
        for column in range(first, table.shape[1]):
            if table[line, column] >= 0:
                marks[table[line, column]] = 0


@inlined
def _scramble(code: int) -> np.uint64:
    """SplitMix64, so that different sets of codes have different sums."""
    bits = np.uint64(np.int64(code) + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
