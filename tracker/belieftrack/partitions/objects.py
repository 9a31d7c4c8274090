"""Partitions as programmatic objects: a user's own class answers for the goals."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np

from belieftrack.errors import DomainError
from belieftrack.packed import UNKNOWN, Codes, Floats, index_words, pack
from belieftrack.partitions.ranking import CODES
from belieftrack.partitions.space import Names
from belieftrack.partitions.tree import EQUALS, PARENT, ROOT, UNTIL, Nodes


@runtime_checkable
class Partition(Protocol):
    """A set of goals. The class, called with no arguments, gives the set of all goals.

    The methods must not change the object. Dialog state holds only the values that were heard, and
    the objects are made again from them, so they need not be serialisable.
    """

    def split(self, values: Mapping[str, str]) -> tuple[Self, Self]:
        """The goals that fit the values, and the rest. Either may be empty.

        Raise `ValueError` for a value that means nothing; it then fits no goal.
        """

    def recombine(self, child: Self) -> Self:
        """These goals together with the child's."""

    def prior(self) -> float:
        """The prior weight of these goals. A split must share it out in full."""

    def alternatives(self, slot: str) -> int:
        """How many different values a caller might give for the slot."""


def load_root(name: str, folder: Path) -> Partition:
    """Make the root from `module:Class`. The module may lie beside the domain file."""
    module, _, attribute = name.partition(":")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        root = getattr(import_module(module), attribute)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise DomainError(f"Cannot make the partition `{name}` (module:Class): {error}") from None
    if not isinstance(root, Partition):
        raise DomainError(f"`{name}` needs the methods split, recombine, prior and alternatives")
    if not root.prior() > 0:
        raise DomainError(f"The prior of `{name}` must be above 0")
    return root


class ObjectSpace:
    """Made anew for each turn, with the values that are in the state or the turn."""

    # "Morning" and "ten o'clock" are two values that fit one goal.
    exclusive = False

    def __init__(self, root: Partition, slots: Sequence[str], values: Iterable[str]) -> None:
        self.slots = tuple(slots)
        self.sizes = tuple((slot, root.alternatives(slot)) for slot in slots)
        self.total_prior = float(root.prior())
        self.fingerprint = f"{type(root).__qualname__} {self.total_prior!r}"
        self._root = root
        self.words = index_words([pack(list(dict.fromkeys(values)))] * len(slots))
        self.names, self.blanks = Names(self.words), (UNKNOWN,) * len(slots)

    def masses(self, nodes: Nodes, weights: Floats, slots: Codes, codes: Codes) -> Floats:
        masses = np.zeros((codes.shape[1], len(nodes)))
        partitions = self._rebuild(nodes)
        for entry, entry_codes in enumerate(codes.T.tolist()):
            if UNKNOWN in entry_codes:  # the entry contradicts itself
                continue
            values = self._named(dict(zip(slots.tolist(), entry_codes, strict=True)))
            for node, partition in partitions.items():
                with suppress(ValueError):
                    fitting = partition.split(values)[0] if values else partition
                    masses[entry, node] = fitting.prior()
        return masses

    def listings(self, nodes: Nodes, weights: Floats, length: int) -> tuple[Codes, Floats]:
        return np.empty((0, CODES + len(self.slots)), np.int32), np.empty(0)

    def listing_id(self, row: int) -> str:
        raise IndexError("A partition class has no listings")

    def _named(self, codes: dict[int, int]) -> dict[str, str]:
        return {self.slots[slot]: self.names[code] for slot, code in codes.items()}

    def _rebuild(self, nodes: Nodes) -> dict[int, Partition]:
        """Repeat the tree's splits and recombinations, in their order."""
        lines = nodes.tolist()
        partitions = {ROOT: self._root}
        for node in range(ROOT + 1, len(lines) + 1):
            for leaf in [leaf for leaf in partitions if lines[leaf][UNTIL] == node]:
                parent = lines[leaf][PARENT]
                partitions[parent] = partitions[parent].recombine(partitions.pop(leaf))
            if node < len(lines):
                parent = lines[node][PARENT]
                pairs = enumerate(zip(lines[node][EQUALS:], lines[parent][EQUALS:], strict=True))
                values = self._named({slot: own for slot, (own, given) in pairs if own != given})
                partitions[node], partitions[parent] = partitions[parent].split(values)
        return partitions
