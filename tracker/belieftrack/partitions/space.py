"""What Algorithm 1 asks about the goals, and the directory's answers."""

from typing import Protocol

import numpy as np

from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes, Texts, Words, as_texts
from belieftrack.partitions.counting import count
from belieftrack.partitions.ranking import rank
from belieftrack.partitions.stranger import Strangers, strangers_of
from belieftrack.partitions.tree import Nodes


class Space(Protocol):
    """All the goals that a caller may have. Its codes for values hold for one turn."""

    slots: tuple[str, ...]
    sizes: tuple[tuple[str, int], ...]  # how many different values a caller might give a slot
    fingerprint: str  # changes whenever a prior may have
    total_prior: float
    exclusive: bool  # whether two values of a slot never fit the same goal
    words: Words  # the values; one that is not among them fits no goal
    values: Texts  # the same
    names: Texts  # of the slots
    ids: Texts  # of the listings, by row
    strangers: Strangers

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        """At [e, p], the prior of the goals of partition p that fit `codes[:, e]`."""

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        """The most probable single goals, as `ranking.rank` gives them."""


class DirectorySpace:
    """Each row is a goal, and its weight is its prior."""

    exclusive = True

    def __init__(self, directory: Directory) -> None:
        self.slots = directory.slots
        self.fingerprint = directory.fingerprint
        self.total_prior = directory.total_weight
        index = directory.index
        self._index = tuple(index)  # numba takes a microsecond longer to recognise a named tuple
        self.words, self.ids = directory.words, (index.id_text, index.id_starts)
        self.values, self.names = directory.words[:2], as_texts(self.slots)
        self.strangers = strangers_of(directory)
        self._marks = np.zeros(len(index.masses), np.uint64)
        self.sizes = tuple(
            (slot, len(directory.code_range(slot)) - int(directory.codes(slot, [""])[0] >= 0))
            for slot in self.slots
        )

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        return count(self._index, self._marks, nodes, weights, slots, codes)

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        return rank(self._index, nodes, weights, length)
