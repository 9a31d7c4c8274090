"""The directory's index: flat arrays that are built once and then memory-mapped.

Rows are numbered by falling weight, so the first matching row of any scan is the most probable.
Values have codes that run through all slots. For each slot the rows are stored again, sorted by
that slot's value, so counting the rows of a value reads memory in order. A cell takes as few
bytes as its slot's number of values allows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, four_bytes, inlined
from belieftrack.packed import Bytes, Codes, Floats, Offsets, freeze, index_words, word_starts

# Where some cells start, the bytes that each takes, a mask for those, and what to add to them.
Stretch = tuple[int, int, int, int]


class Column(NamedTuple):
    """A slot's distinct values, packed, and each row's place among them."""

    values: bytes
    places: Codes


class Index(NamedTuple):
    text: Bytes  # every slot's values, packed; an empty cell is the value ""
    starts: Offsets  # code -> its place in `text`
    first_codes: Offsets  # slot -> its first code
    table: Codes  # hash table from value to code
    masses: Floats  # code -> total weight of its rows
    postings: Offsets  # code -> start of its rows in `cells`, plus slot * rows
    cells: Bytes
    layout: Offsets  # [s, t] -> the stretch of slot t's codes by slot s, or of rows if t is s
    weights: NDArray[np.float32]  # [s, i] -> weight of the i-th row by slot s; empty if all are 1
    places: Codes  # row -> its position by slot 0
    id_text: Bytes
    id_starts: Offsets  # row -> its place in `id_text`
    tallies: NDArray[np.float32]  # code -> its listings, each by the share of its rows that have it


Arrays = tuple[Any, ...]  # an index as a plain tuple


@inlined
def stretch(layout: Offsets, by: int, slot: int, start: int) -> Stretch:
    """The cells of a slot, from the row at `start` in the order of slot `by`."""
    size = layout[by, slot, 1]
    return layout[by, slot, 0] + start * size, size, layout[by, slot, 2], layout[by, slot, 3]


@inlined
def cell(cells: Bytes, within: Stretch, row: int) -> int:
    offset, size, mask, base = within
    return (four_bytes(cells, offset + int(np.int64(row)) * size) & mask) + base


@inlined
def read_row(cells: Bytes, layout: Offsets, by: int, place: int, code: int, goal: Codes) -> int:
    """Fill `goal` with the codes of a row that has `code` in slot `by`, and return its number."""
    for slot in range(len(goal)):
        goal[slot] = cell(cells, stretch(layout, by, slot, place), 0)
    row: int = goal[by]
    goal[by] = code
    return row


@inlined
def code_at(postings: Offsets, place: int) -> int:
    """Slot 0's code in the row at this place of its order."""
    low, high = 0, len(postings) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if postings[middle] <= place else (low, middle)
    return low


@compiled
def read_rows(cells: Bytes, layout: Offsets, postings: Offsets, places: Codes) -> Codes:
    """The codes of the rows at these places of slot 0's order, a line for each row."""
    goals = np.empty((len(places), len(layout)), np.int32)
    for line in range(len(places)):
        place = int(places[line])
        read_row(cells, layout, 0, place, code_at(postings, place), goals[line])
    return goals


def rank_weights(weights: Floats) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The order of rows by falling weight, and their weights as whole numbers in that order.

    Whole numbers add up exactly, so a partition whose rows are all split off has a prior of 0.
    """
    order = np.argsort(-weights, kind="stable")
    scale = 2.0 ** np.floor(np.log2(2.0**50 / weights.sum()))
    return order, np.maximum(np.round(weights[order] * scale), 1).astype(np.float32)


@compiled
def _sort_rows(places: Codes, starts: Offsets) -> Codes:
    """A stable counting sort."""
    rows, free = np.empty(len(places), np.int32), starts.copy()
    for row, place in enumerate(places):
        rows[free[place]] = row
        free[place] += 1
    return rows


def build_index(
    ids: bytes,
    columns: list[Column],
    weights: NDArray[np.float32] | None,
    parts: Floats | None = None,
) -> Index:
    """Index rows that are already in order of falling weight.

    `ids` is packed. `parts` has each row's part of its listing, if any listing has several rows.
    """
    size, slots = len(columns[0].places), len(columns)
    text, starts, first_codes, table = index_words([column.values for column in columns])
    id_text = np.frombuffer(ids, np.uint8)
    counts = [np.bincount(column.places) for column in columns]
    masses = [np.bincount(column.places, weights) for column in columns]

    layout, end = np.empty((slots, slots, 4), np.int64), 0
    for slot, other in np.ndindex(slots, slots):
        highest, base = (size, 0) if other == slot else (len(counts[other]), first_codes[other])
        width = (highest.bit_length() + 7) // 8
        layout[slot, other], end = (end, width, 256**width - 1, base), end + width * size

    cells = np.zeros(end + 3, np.uint8)  # the last cell is read as four bytes too
    places = np.empty(size, np.int32)
    sorted_weights = np.empty((slots, 0 if weights is None else size), np.float32)
    for slot, column in enumerate(columns):
        rows = _sort_rows(column.places, np.cumsum(counts[slot]) - counts[slot])
        for other, (start, width, _, _) in enumerate(layout[slot].tolist()):
            numbers = rows if other == slot else columns[other].places[rows]
            narrow = cells[start : start + width * size].reshape(size, width)
            narrow[:] = numbers.astype("<u4").view(np.uint8).reshape(size, 4)[:, :width]
        if weights is not None:
            sorted_weights[slot] = weights[rows]
        if slot == 0:
            places[rows] = np.arange(size, dtype=np.int32)

    index = Index(
        text=text,
        starts=starts,
        first_codes=first_codes,
        table=table,
        masses=np.concatenate(masses, dtype=np.float64),
        postings=np.cumsum(np.concatenate([[0], *counts])),
        cells=cells,
        layout=layout,
        weights=sorted_weights,
        places=places,
        id_text=id_text,
        id_starts=word_starts(id_text),
        tallies=np.concatenate([np.bincount(c.places, parts) for c in columns], dtype=np.float32),
    )
    freeze(*index)
    return index
