"""The most probable listings. A partition's belief is divided among its rows by their weights."""

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.domain.index import Arrays, Index, cell, code_at, read_row, stretch
from belieftrack.packed import Bytes, Codes, Floats, Offsets
from belieftrack.partitions.counting import rarest
from belieftrack.partitions.tree import EQUALS, PRIOR, ROOT, Nodes, belief_of, owner

# Columns of a found listing. From CODES on there is a code for each slot.
ROW, NODE, CODES = 0, 1, 2


@compiled
def rank(arrays: Arrays, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
    """Up to `length` listings and their probabilities, most probable first."""
    index = Index(*arrays)
    cells, layout, postings, row_weights = index.cells, index.layout, index.postings, index.weights
    width, rows, weighted = len(layout), len(index.places), row_weights.shape[1] > 0
    heaviest = row_weights[0, index.places[0]] if weighted else 1.0
    found, chances = np.empty((length + 1, CODES + width), np.int32), np.zeros(length + 1)
    goal, size = np.empty(width, np.int32), 0
    densities = np.zeros(len(nodes))
    for node in range(ROOT, len(nodes)):
        if weights[node, PRIOR] > 0:
            densities[node] = belief_of(weights, node) / weights[node, PRIOR]

    while True:
        node = ROOT
        for rival in range(ROOT, len(nodes)):
            node = rival if densities[rival] > densities[node] else node
        density, left, densities[node] = densities[node], weights[node, PRIOR], 0.0
        if density * heaviest <= chances[length - 1]:
            return found[:size], chances[:size]
        wanted = nodes[node, EQUALS:]
        by, start, end = 0, 0, rows
        if node != ROOT:
            by = rarest(postings, nodes, node, EQUALS, -1)
            start, end = postings[wanted[by]] - by * rows, postings[wanted[by] + 1] - by * rows
        sieve = rarest(postings, nodes, node, EQUALS, by)
        column, needle = stretch(layout, by, sieve, 0), wanted[sieve]

        for step in range(start, end):
            if sieve != by and cell(cells, column, step) != needle:
                continue
            place = index.places[step] if node == ROOT else step
            weight = row_weights[by, place] if weighted else 1.0
            if left <= 0 or density * weight <= chances[length - 1]:
                break
            code = code_at(postings, place) if node == ROOT else wanted[by]
            row = read_row(cells, layout, by, place, code, goal)
            if owner(nodes, goal) != node:
                continue
            seat, size, left = size, min(size + 1, length), left - weight
            while seat > 0 and chances[seat - 1] < density * weight:
                chances[seat] = chances[seat - 1]
                for part in range(CODES + width):
                    found[seat, part] = found[seat - 1, part]
                seat -= 1
            chances[seat] = min(density * weight, 1.0)
            found[seat, ROW], found[seat, NODE] = row, node
            for slot in range(width):
                found[seat, CODES + slot] = goal[slot]
            if left <= 0:
                break


@compiled
def gather_listings(
    arrays: Arrays, nodes: Nodes, weights: Floats, rows: Codes
) -> tuple[Codes, Floats]:
    """As `rank`, for the listings of these rows. Each has its best row, and the belief in all."""
    index = Index(*arrays)
    width, weighted = len(index.layout), index.weights.shape[1] > 0
    found, chances = np.empty((len(rows), CODES + width), np.int32), np.zeros(len(rows))
    goal, seen, size = np.empty(width, np.int32), {-1}, 0
    for seed in rows:
        first = row = int(seed)
        while first and _same_id(index.id_text, index.id_starts, first - 1, seed):
            first = row = first - 1
        if first in seen:
            continue
        seen.add(first)
        best = -1.0
        while row < len(index.places) and _same_id(index.id_text, index.id_starts, row, seed):
            place = index.places[row]
            read_row(index.cells, index.layout, 0, place, code_at(index.postings, place), goal)
            node = owner(nodes, goal)
            chance = belief_of(weights, node) / weights[node, PRIOR]
            chance *= index.weights[0, place] if weighted else 1.0
            chances[size] += chance
            if chance > best:
                best, found[size, ROW], found[size, NODE] = chance, row, node
                found[size, CODES:] = goal
            row += 1
        size += 1
    return found[:size], chances[:size]


@inlined
def _same_id(text: Bytes, starts: Offsets, one: int, other: int) -> bool:
    size = starts[one + 1] - starts[one]
    same = size == starts[other + 1] - starts[other]
    for place in range(size if same else 0):
        same &= text[starts[one] + place] == text[starts[other] + place]
    return bool(same)
