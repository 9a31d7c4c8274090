"""What Algorithm 1 asks about the goals, and the directory's answers."""

from typing import Protocol

import numpy as np

from belieftrack.domain import Directory
from belieftrack.packed import Codes, Floats, WordTable
from belieftrack.partitions.counting import count
from belieftrack.partitions.ranking import gather_listings, rank
from belieftrack.partitions.tree import Nodes

_NAMES_KEPT = 100_000


class Names(dict[int, str]):
    """Each code's value. A belief names much the same values turn after turn, so they are kept."""

    def __init__(self, words: WordTable) -> None:
        self._text, self._starts = words[0].data, words[1].data

    def __missing__(self, code: int) -> str:
        if len(self) > _NAMES_KEPT:
            self.clear()
        name = self[code] = str(
            self._text[self._starts[code] : self._starts[code + 1] - 1], "utf-8"
        )
        return name


class Space(Protocol):
    """All the goals that a caller may have. Its codes for values hold for one turn."""

    slots: tuple[str, ...]
    sizes: tuple[tuple[str, int], ...]  # how many different values a caller might give a slot
    fingerprint: str  # changes whenever a prior may have
    total_prior: float
    exclusive: bool  # whether two values of a slot never fit the same goal
    words: WordTable  # the values; one that is not among them fits no goal
    names: Names  # the same, by code
    blanks: tuple[int, ...]  # each slot's code for an empty cell, or UNKNOWN

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        """At [e, p], the prior of the goals of partition p that fit `codes[:, e]`."""

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        """The most probable single goals, as `ranking.rank` gives them."""

    def listing_id(self, row: int) -> str: ...


class DirectorySpace:
    """Each row is a goal, and its weight is its prior."""

    exclusive = True

    def __init__(self, directory: Directory) -> None:
        self.directory, self.slots, self.words = directory, directory.slots, directory.words
        self.fingerprint = directory.fingerprint
        self.total_prior = directory.total_weight
        index = directory.index
        self._index = tuple(index)  # numba takes a microsecond longer to recognise a named tuple
        self.names = Names(self.words)
        self.blanks = tuple([int(directory.codes(slot, [""])[0]) for slot in self.slots])
        self._marks = np.zeros(len(index.masses), np.uint64)
        self.sizes = tuple(
            (slot, len(directory.code_range(slot)) - (blank >= 0))
            for slot, blank in zip(self.slots, self.blanks, strict=True)
        )

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        return count(self._index, self._marks, nodes, weights, slots, codes)

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        return rank(self._index, nodes, weights, length)

    def whole_listings(self, nodes: Nodes, weights: Floats, rows: Codes) -> tuple[Codes, Floats]:
        return gather_listings(self._index, nodes, weights, rows)

    def listing_id(self, row: int) -> str:
        return self.directory.listing_id(row)
