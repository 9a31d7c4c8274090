"""The inner loop of counting: each row of some stretches, to its entry and its partition."""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined, prefetch
from belieftrack.domain.index import Index, cell, stretch
from belieftrack.packed import Codes
from belieftrack.partitions.tree import EQUALS, OPEN, PARENT, ROOT, UNLISTED, Nodes, owner

# A number for each code, 0 between calls. The sum of a row's marks says all that matters of it: the
# low bits tell which entry it fits, and the high bits which of the tree's values it has.
Marks = NDArray[np.uint64]
Tally = NDArray[np.int64]
ENTRY_BITS = np.uint64(2**18 - 1)

# Columns of a walk: the entry or the node that it is for, the slot that it goes by, its stretch of
# that slot's rows, and from WANTED on the codes that a row must have.
TARGET, BY, START, END, WANTED = 0, 1, 2, 3, 4

_MEMO_SIZE, _MEMO_SHIFT = 2**10, np.uint64(64 - 10)
_BLOCK, _CACHE_LINE = 256, 64


@inlined
def high_bits(number: int) -> np.uint64:
    """SplitMix64, so that different sets of numbers have different sums."""
    bits = np.uint64(np.int64(number) + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (bits ^ (bits >> np.uint64(31))) & ~ENTRY_BITS


@compiled
def walk_rows(
    index: Index,
    marks: Marks,
    nodes: Nodes,
    walks: Codes,
    by_branch: bool,
    asked: int,
    selective: bool,
    tally: Tally,
) -> None:
    """Add each row's weight to `tally[entry + 1, partition]`.

    Rows that have the same values of the tree share a partition, so `owner` is remembered. Indexes
    are unsigned where it is hot, to spare numba's test for a negative one.
    """
    cells, layout, width, rows = index.cells, index.layout, len(index.layout), len(index.places)
    weights, sieve = index.weights.reshape(-1), asked if by_branch and selective else -1
    read, branch = np.zeros(width, np.bool_), np.zeros(len(nodes), np.int32)
    for node in range(ROOT + 1, len(nodes)):
        branch[node] = node if nodes[node, PARENT] == ROOT else branch[nodes[node, PARENT]]
        for slot in range(width):
            read[slot] |= nodes[node, EQUALS + slot] != OPEN or (by_branch and slot == asked)
    memo = np.full(_MEMO_SIZE, ROOT, np.uint64)  # the high bits of a sum, and its partition
    kept, sums = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint64)
    goal = np.empty(width, np.int32)

    for walk in range(len(walks)):
        by, target, end = walks[walk, BY], walks[walk, TARGET], walks[walk, END]
        code = walks[walk, WANTED + by]
        own = high_bits(-2 - target) + np.uint64(asked < 0) if by_branch else np.uint64(target + 1)
        shared = marks[code] + own
        for start in range(walks[walk, START], end, _BLOCK):
            # Without this, much of the time goes in waiting for memory.
            ahead = walk if start + _BLOCK < end else min(walk + 1, len(walks) - 1)
            coming = start + _BLOCK if ahead == walk else walks[ahead, START]
            for slot in range(width):
                if read[slot] and slot != walks[ahead, BY]:
                    offset, step, _, _ = stretch(layout, walks[ahead, BY], slot, coming)
                    length = min(walks[ahead, END] - coming, _BLOCK) * step
                    for byte in range(offset, offset + length + _CACHE_LINE - 1, _CACHE_LINE):
                        prefetch(cells, byte)

            # Keep the rows that fit an entry, then add up their marks a slot at a time.
            size = block = np.uint64(min(_BLOCK, end - start))
            for row in range(block):
                kept[row], sums[row] = row, shared
            if sieve >= 0:
                size, column = np.uint64(0), stretch(layout, by, sieve, start)
                for row in range(block):
                    mark = marks[np.uint64(cell(cells, column, row))]
                    kept[size], sums[size] = row, shared + mark
                    size += np.uint64((mark & ENTRY_BITS) != 0)
            for slot in range(width):
                wanted, column = walks[walk, WANTED + slot], stretch(layout, by, slot, start)
                if slot != by and wanted != OPEN:
                    size, before = np.uint64(0), size
                    for place in range(before):
                        kept[size], sums[size] = kept[place], sums[place]
                        size += np.uint64(cell(cells, column, kept[place]) == wanted)
                if not (read[slot] and slot != by and slot != sieve):
                    continue
                if size == block:  # faster than going through `kept`
                    for row in range(block):
                        sums[row] += marks[np.uint64(cell(cells, column, row))]
                else:
                    for place in range(size):
                        sums[place] += marks[np.uint64(cell(cells, column, kept[place]))]

            done = np.uint64(0)
            while True:
                done = _tally(kept, sums, done, size, memo, weights, by * rows + start, tally)
                if done == size:
                    break
                for slot in range(width):
                    goal[slot] = code if slot == by else OPEN
                    if read[slot] and slot != by:
                        goal[slot] = cell(cells, stretch(layout, by, slot, start), kept[done])
                holder = owner(nodes, goal)
                # A row in another branch is counted by that branch's walk.
                holder = holder if not by_branch or branch[holder] == target else UNLISTED
                memo[sums[done] >> _MEMO_SHIFT] = (sums[done] & ~ENTRY_BITS) | np.uint64(holder)


@compiled
def _tally(
    kept: NDArray[np.uint32],
    sums: Marks,
    start: np.uint64,
    end: np.uint64,
    memo: Marks,
    weights: NDArray[np.float32],
    offset: int,
    tally: Tally,
) -> np.uint64:
    """Add up rows until one whose partition is not in the memo, and return its place."""
    for place in range(start, end):
        known = memo[sums[place] >> _MEMO_SHIFT]
        if known ^ sums[place] > ENTRY_BITS:
            return np.uint64(place)
        weight = int(weights[np.uint64(offset) + kept[place]]) if len(weights) else 1
        tally[sums[place] & ENTRY_BITS, known & ENTRY_BITS] += weight
    return end
