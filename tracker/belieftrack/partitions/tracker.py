"""The partition tracker of a domain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from belieftrack.compiled import doubles
from belieftrack.domain import Domain
from belieftrack.errors import DomainError
from belieftrack.evidence import Group, Prompt
from belieftrack.limits import MAX_DIRECTORY_SLOTS
from belieftrack.messages import PartitionBelief
from belieftrack.packed import Codes, Floats, unpack
from belieftrack.partitions.describing import describe, sketch
from belieftrack.partitions.head import Contenders, Head, allow_for, read_head
from belieftrack.partitions.objects import ObjectSpace, load_root
from belieftrack.partitions.ranking import CODES, ROW
from belieftrack.partitions.space import DirectorySpace, Space
from belieftrack.partitions.state import PartitionsState, forget_markers, restore, save
from belieftrack.partitions.tree import (
    ALIVE,
    EQUALS,
    PARENT,
    PRIOR,
    ROOT,
    UNTIL,
    plant,
)
from belieftrack.partitions.update import Update
from belieftrack.partitions.user import History

# The default p_max. Until two slots can agree, more partitions cost time and gain nothing.
FIRST_LIMIT, LIMIT = 16, 32
_MARKERS_PER_PARTITION, _ROWS_PER_LISTING = 8, 3
_NO_HISTORY: tuple[History, ...] = (History(),)

Odds = Sequence[float]  # as `head.allow_for` takes them


class Branch(NamedTuple):
    """A partition in its place in the tree."""

    parent: int | None  # its place in the same list
    prior: float
    partition: PartitionBelief


class Tree(Update):
    """One dialog's partitions, and what can be read from them."""

    def contenders(self, length: int) -> Contenders:
        """The leading rows."""
        return self._named(*self.space.listings(self.nodes, self.weights, length))

    def listings(self, length: int, also: list[int]) -> Contenders:
        """The listings of the rows `also`, and then the leading ones, each by its best row."""
        space = self.space
        assert isinstance(space, DirectorySpace)
        if not also and space.directory.listings == len(space.directory):
            return self.contenders(length)
        leading = space.listings(self.nodes, self.weights, length * _ROWS_PER_LISTING)[0][:, ROW]
        rows = np.array([*also, *leading.tolist()], np.int32)
        found, chances = space.whole_listings(self.nodes, self.weights, rows)
        first = len(also[:1])
        order = [*range(first), *(first + np.argsort(-chances[first:], kind="stable"))[:length]]
        return self._named(found[order], chances[order])

    def _named(self, found: Codes, chances: Floats) -> Contenders:
        slots, name, lines = self.space.slots, self.space.names.__getitem__, found.tolist()
        values = [dict(zip(slots, map(name, line[CODES:]))) for line in lines]  # noqa: B905
        return Contenders(found, chances, [line[ROW] for line in lines], values)

    def values(self, slot: str) -> list[str]:
        """Those of the slot that the partitions still tell apart."""
        if slot not in self.space.slots:
            return []
        names, codes = self.space.names, self.nodes[:, EQUALS + self.space.slots.index(slot)]
        return [names[code] for code in codes.tolist() if code >= 0]

    def save(self) -> PartitionsState:
        nodes = self.nodes
        if len(nodes) > self.limit * _MARKERS_PER_PARTITION and (nodes[:, UNTIL] != ALIVE).any():
            self.nodes, self.weights = forget_markers(self.space, nodes, self.weights)
        return save(self.space, self.nodes, self.weights, self.histories)

    def head(self, rows: Contenders, odds: Odds) -> tuple[Head, list[float]]:
        """The head, and each contender's probability. The odds are never stored."""
        return read_head(self.space, self.nodes, self.weights, rows, doubles(odds))

    def branches(self, rows: Contenders, odds: Odds) -> list[Branch]:
        """Every partition, parents before their children."""
        space, nodes = self.space, self.nodes
        live = np.flatnonzero(nodes[:, UNTIL] == ALIVE)[ROOT:]
        places = {node: place for place, node in enumerate(live.tolist())}
        beliefs = allow_for(self.weights, *rows[:2], doubles(odds))[0]
        return [
            Branch(
                places.get(nodes[node, PARENT]),
                float(self.weights[node, PRIOR] / space.total_prior),
                *describe(
                    space, sketch(nodes, np.array([node]), space.exclusive), [beliefs.item(node)]
                ),
            )
            for node in places
        ]

    def probabilities(self, wanted: Sequence[int], rows: Contenders, odds: Odds) -> list[float]:
        """The belief in the listings of these rows, whether or not they are contenders."""
        assert isinstance(self.space, DirectorySpace)
        _, chances, scale = allow_for(self.weights, *rows[:2], doubles(odds))
        name, chosen = self.space.listing_id, np.array(wanted, np.int32)
        found, others = self.space.whole_listings(self.nodes, self.weights, chosen)
        ids = map(name, [*found[:, ROW].tolist(), *rows.rows])
        beliefs = dict(zip(ids, [*(others * scale).tolist(), *chances.tolist()], strict=True))
        return [beliefs[name(row)] for row in wanted]


class PartitionTracker:
    """Tracks the goal over a directory or a partition class."""

    def __init__(self, domain: Domain) -> None:
        self._spec = spec = domain.spec
        self._listed = DirectorySpace(domain.directory) if domain.directory else None
        self._unlisted = spec.directory.unlisted if spec.directory else 0.0
        self._slots = spec.partitions.slots or list(spec.slots)
        if spec.partitions.root:
            if len(self._slots) > MAX_DIRECTORY_SLOTS:
                raise DomainError(f"Name at most {MAX_DIRECTORY_SLOTS} `slots` in [partitions]")
            self._root = load_root(spec.partitions.root, domain.folder)

    def resume(
        self,
        state: PartitionsState | None,
        prompt: Prompt | None = None,
        groups: Sequence[Group] = (),
    ) -> Tree:
        """A dialog's tree. That of a partition class must be told what the turn will bring."""
        space = self._listed or self._object_space(state, prompt, groups)
        limit = self._spec.partitions.limit or (LIMIT if state else FIRST_LIMIT)
        if state is None:
            nodes, weights = plant(len(space.slots), space.total_prior, self._unlisted)
            return Tree(self._spec, space, limit, nodes, weights, _NO_HISTORY)
        return Tree(self._spec, space, limit, *restore(space, state), state.histories)

    def _object_space(
        self, state: PartitionsState | None, prompt: Prompt | None, groups: Sequence[Group]
    ) -> Space:
        values = [
            *unpack(state.values if state else b""),
            *(prompt.confirmed.values() if prompt else ()),
        ]
        for group in groups:
            values += [value for column in group.columns for value in column]
            values += [value for pairs in group.shape.denied for _, value in pairs]
        return ObjectSpace(self._root, self._slots, values)
