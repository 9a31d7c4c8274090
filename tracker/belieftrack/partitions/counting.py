"""The prior of every (entry, partition) pair, counted in the directory.

Partitions are disjoint, so one pass over some rows serves them all. There are two sets of rows to
choose from, and the smaller is walked: those of the entries, or those of the root's children, in
which case the root gets what is left.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Floats, Index
from belieftrack.domain.words import UNKNOWN, Codes, Offsets
from belieftrack.partitions.tree import (
    ALIVE,
    EQUALS,
    OPEN,
    PARENT,
    PRIOR,
    ROOT,
    UNTIL,
    Nodes,
    owner,
)

# For each code, 0 between calls. Line 0 tells the tree's values apart; line 1 holds entry + 1.
Marks = NDArray[np.int32]
_MEMO_BITS = 10


@inlined
def rarest(postings: Offsets, goal: Codes) -> int:
    """Of the slots that have a code, the one with the fewest rows, or -1."""
    best, fewest = -1, postings[-1] + 1
    for slot in range(len(goal)):
        if goal[slot] >= 0 and postings[goal[slot] + 1] - postings[goal[slot]] < fewest:
            best, fewest = slot, postings[goal[slot] + 1] - postings[goal[slot]]
    return best


@compiled
def count(
    index: Index, marks: Marks, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes
) -> Floats:
    """The weight of the rows of partition p that fit entry e, at [e, p].

    With no slots there is one entry, which every row fits: the result is the priors.
    """
    postings, entries, width = index.postings, codes.shape[1], nodes.shape[1] - EQUALS
    # Each walk is the codes that its rows must have, then the entry or the node that it is for.
    walks = np.full((entries + len(nodes), width + 1), OPEN, np.int32)
    known = branches = entry_rows = branch_rows = 0
    for entry in range(entries):
        possible = len(slots) > 0
        for place in range(len(slots)):
            walks[known, slots[place]] = codes[place, entry]
            possible &= codes[place, entry] != UNKNOWN
        if possible:
            code = walks[known, rarest(postings, walks[known, :width])]
            entry_rows += postings[code + 1] - postings[code]
            walks[known, width] = entry
            known += 1
    asked = slots[0] if len(slots) == 1 else -1
    for node in range(ROOT + 1, len(nodes)):
        settled = asked >= 0 and nodes[node, EQUALS + asked] != OPEN
        if nodes[node, PARENT] == ROOT and nodes[node, UNTIL] == ALIVE and not settled:
            walk = walks[entries + branches]
            for slot in range(width):
                walk[slot] = nodes[node, EQUALS + slot]
            code = walk[rarest(postings, walk[:width])]
            branch_rows += postings[code + 1] - postings[code]
            walk[width] = node
            branches += 1
    by_branch = len(slots) == 0 or (asked >= 0 and branch_rows <= entry_rows)

    # Line 0 collects the rows that fit no entry.
    tally = np.zeros((entries + 1, len(nodes)))
    _mark(marks, nodes, codes, asked, 1)
    chosen = walks[entries : entries + branches] if by_branch else walks[:known]
    _walk(index, marks, nodes, chosen, by_branch, asked, tally)
    if by_branch and asked >= 0:
        for node in range(ROOT + 1, len(nodes)):
            if nodes[node, EQUALS + asked] != OPEN:
                tally[marks[1, nodes[node, EQUALS + asked]], node] = weights[node, PRIOR]
    _mark(marks, nodes, codes, asked, 0)

    masses = tally[1:]
    for entry in range(entries if by_branch else 0):
        left = 0.0
        if asked < 0:
            for code in range(index.first_codes[1]):
                left += index.masses[code]
        elif codes[0, entry] != UNKNOWN:
            left = index.masses[codes[0, entry]]
        for node in range(ROOT + 1, len(nodes)):
            left -= masses[entry, node]
        masses[entry, ROOT] = left
    return masses


@compiled
def _mark(marks: Marks, nodes: Nodes, codes: Codes, asked: int, on: int) -> None:
    for node in range(ROOT + 1, len(nodes)):
        for column in range(EQUALS, nodes.shape[1]):
            if nodes[node, column] != OPEN:
                marks[0, nodes[node, column]] = node * on
    for entry in range(codes.shape[1] if asked >= 0 else 0):
        if codes[0, entry] != UNKNOWN:
            marks[1, codes[0, entry]] = (entry + 1) * on


@compiled
def _walk(
    index: Index,
    marks: Marks,
    nodes: Nodes,
    walks: Codes,
    by_branch: bool,
    asked: int,
    tally: Floats,
) -> None:
    """Add each row of each walk to the tally of its entry and its partition.

    Rows that agree on the tree's values share a partition, so `owner` is remembered by a key made
    of their marks.
    """
    cells, weights, postings = index.cells, index.weights, index.postings
    width, rows, weighted = cells.shape[0], cells.shape[2], weights.shape[1] > 0
    in_tree, branch = np.zeros(width, np.bool_), np.zeros(len(nodes), np.int64)
    for node in range(ROOT + 1, len(nodes)):
        branch[node] = node if nodes[node, PARENT] == ROOT else branch[nodes[node, PARENT]]
        for slot in range(width):
            in_tree[slot] |= nodes[node, EQUALS + slot] != OPEN
    memo_keys, memo = np.zeros(1 << _MEMO_BITS, np.uint64), np.full(1 << _MEMO_BITS, ROOT, np.int32)
    keys, fits, goal = np.empty(512, np.uint64), np.empty(512, np.int32), np.empty(width, np.int32)

    for walk in range(len(walks)):
        by, target = rarest(postings, walks[walk, :width]), walks[walk, width]
        code = walks[walk, by]
        end = postings[code + 1] - by * rows
        for start in range(postings[code] - by * rows, end, len(keys)):
            block = min(len(keys), end - start)
            shared = np.uint64(marks[0, code]) * _salt(by)
            for row in range(block):
                keys[row], fits[row] = shared, 1 if by_branch else target + 1
            for slot in range(width):
                if slot == by:
                    continue
                column, wanted, salt = cells[by, slot, start:], walks[walk, slot], _salt(slot)
                if in_tree[slot]:
                    for row in range(block):
                        keys[row] += np.uint64(marks[0, np.uint32(column[row])]) * salt
                if by_branch and slot == asked:
                    for row in range(block):
                        fits[row] = marks[1, np.uint32(column[row])]
                elif not by_branch and wanted != OPEN:
                    for row in range(block):
                        fits[row] *= column[row] == wanted

            for row in range(block):
                if fits[row] == 0:
                    continue
                place = keys[row] >> np.uint64(64 - _MEMO_BITS)
                if memo_keys[place] != keys[row]:
                    for slot in range(width):
                        goal[slot] = code if slot == by else cells[by, slot, start + row]
                    memo_keys[place], memo[place] = keys[row], owner(nodes, goal)
                holder = np.uint32(memo[place])
                if not by_branch or branch[holder] == target:
                    weight = weights[by, start + row] if weighted else 1.0
                    tally[np.uint32(fits[row]), holder] += weight


@inlined
def _salt(slot: int) -> np.uint64:
    """A fixed random-looking multiplier for each slot (one round of SplitMix64)."""
    salt = np.uint64(slot + 1) * np.uint64(0x9E3779B97F4A7C15)
    return ((salt ^ (salt >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)) | np.uint64(1)
