"""What Algorithm 1 asks about the goals, and the directory's answers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes, gather, look_up
from belieftrack.partitions.counting import count
from belieftrack.partitions.ranking import rank
from belieftrack.partitions.tree import Nodes


class Space(Protocol):
    """All the goals that a caller may have. Its codes for values hold for one turn."""

    slots: tuple[str, ...]
    sizes: tuple[tuple[str, int], ...]  # how many different values a caller might give a slot
    fingerprint: str  # changes whenever a prior may have
    total_prior: float
    exclusive: bool  # whether two values of a slot never fit the same goal

    def codes(self, packed: bytes, slots: Codes) -> Codes:
        """The code of each packed value in its slot, or UNKNOWN if it fits no goal."""

    def packed(self, codes: Codes) -> bytes:
        """The values of these codes."""

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        """At [e, p], the prior of the goals of partition p that fit `codes[:, e]`."""

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        """The most probable single goals, as `ranking.rank` gives them."""

    def listing_ids(self, rows: Sequence[int]) -> list[str]: ...


class DirectorySpace:
    """Each row is a goal, and its weight is its prior."""

    exclusive = True

    def __init__(self, directory: Directory) -> None:
        self.slots = directory.slots
        self.fingerprint = directory.fingerprint
        self.total_prior = directory.total_weight
        self._directory, self._index = directory, directory.index
        self._marks = np.zeros(len(self._index.masses), np.uint64)
        self.sizes = tuple(
            (slot, len(directory.code_range(slot)) - int(directory.codes(slot, [""])[0] >= 0))
            for slot in self.slots
        )

    def codes(self, packed: bytes, slots: Codes) -> Codes:
        index = self._index
        return look_up(index.text, index.starts, index.first_codes, index.table, packed, slots)

    def packed(self, codes: Codes) -> bytes:
        return gather(self._index.text, self._index.starts, codes).tobytes()

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        return count(self._index, self._marks, nodes, weights, slots, codes)

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        return rank(self._index, nodes, weights, length)

    def listing_ids(self, rows: Sequence[int]) -> list[str]:
        return list(map(self._directory.listing_id, rows))
