"""The partition tracker of a domain."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from belieftrack.compiled import doubles
from belieftrack.domain import Domain
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes, unpack
from belieftrack.errors import DomainError
from belieftrack.evidence import Factor, Group, Prompt, Shape
from belieftrack.limits import MAX_DIRECTORY_SLOTS
from belieftrack.messages import PartitionBelief
from belieftrack.partitions.head import LISTINGS, Head, describe, read_head
from belieftrack.partitions.objects import ObjectSpace, load_root
from belieftrack.partitions.ranking import CODES
from belieftrack.partitions.relatives import allow_for_relatives
from belieftrack.partitions.space import DirectorySpace, Space
from belieftrack.partitions.state import PartitionsState, forget_markers, restore, save
from belieftrack.partitions.stranger import NO_MEMORY
from belieftrack.partitions.tree import ALIVE, BELIEF, PARENT, PRIOR, ROOT, UNTIL, owner, plant
from belieftrack.partitions.update import Update
from belieftrack.partitions.user import History

# The default p_max. Until two turns can agree, more partitions cost time and gain nothing.
FIRST_LIMIT, LIMIT = 16, 32
_MARKERS_PER_PARTITION = 8
_NO_HISTORY: tuple[History, ...] = (History(),)


class Branch(NamedTuple):
    """A partition in its place in the tree."""

    parent: int | None  # its place in the same list
    prior: float
    partition: PartitionBelief


class PartitionTracker:
    """Tracks the goal over a directory or a partition class. With neither, it does nothing."""

    def __init__(self, domain: Domain) -> None:
        self._spec, self._directory = domain.spec, domain.directory
        self._listed = self._root = None
        self._unlisted = self._relative_odds = 0.0
        if domain.directory is not None and (callers := domain.spec.directory):
            self._listed, self._unlisted = DirectorySpace(domain.directory), callers.unlisted
            self._relative_odds = callers.relatives * callers.unlisted / (1 - callers.unlisted)
        elif domain.spec.partitions.root:
            if len(self._spec.partitions.slots or self._spec.slots) > MAX_DIRECTORY_SLOTS:
                raise DomainError(f"Name at most {MAX_DIRECTORY_SLOTS} `slots` in [partitions]")
            self._root = load_root(domain.spec.partitions.root, domain.folder)

    def update(
        self, state: PartitionsState | None, prompt: Prompt, *lists: list[Group]
    ) -> tuple[PartitionsState | None, Head]:
        """Apply a turn's user actions. Each of `lists` is evidence apart from the others."""
        space = self._listed or self._object_space(state, prompt, *lists)
        if space is None:
            return None, Head()
        update = self._resume(space, state, (), 0)
        if state and self._spec.user.goal_change:
            update.change_goal(self._spec.user.goal_change, self._unlisted)
        for groups in lists:
            update.hear(prompt, groups)
        nodes = update.nodes
        if len(nodes) > update.limit * _MARKERS_PER_PARTITION and (nodes[:, UNTIL] != ALIVE).any():
            update.nodes, update.weights = forget_markers(space, nodes, update.weights)
        saved = save(space, update.nodes, update.weights, update.histories, update.memory)
        listings = self._conclude(update, (), LISTINGS)
        return saved, read_head(space, update.nodes, update.weights, *listings)

    def view(
        self, state: PartitionsState | None, factors: Sequence[Factor], limit: int, listings: int
    ) -> Head:
        """The head that these factors would give. They are not kept. `limit` can raise p_max."""
        assert self._listed is not None
        update = self._resume(self._listed, state, factors, limit)
        found = self._conclude(update, factors, listings)
        return read_head(self._listed, update.nodes, update.weights, *found)

    def tree(
        self, state: PartitionsState | None, factors: Sequence[Factor] = (), limit: int = 0
    ) -> list[Branch]:
        """Every partition, parents before their children."""
        space = self._listed or self._object_space(state, Prompt([]))
        if space is None:
            return []
        update = self._resume(space, state, factors, limit)
        self._conclude(update, factors, 1)
        nodes, weights = update.nodes, update.weights
        live = np.flatnonzero(nodes[:, UNTIL] == ALIVE)[ROOT:]
        places = {node: place for place, node in enumerate(live.tolist())}
        return [
            Branch(
                places.get(nodes[node, PARENT]),
                float(weights[node, PRIOR] / space.total_prior),
                describe(space, nodes, weights, node),
            )
            for node in places
        ]

    def probabilities(
        self,
        state: PartitionsState | None,
        rows: Sequence[int],
        factors: Sequence[Factor] = (),
        limit: int = 0,
    ) -> list[float]:
        """The belief in these rows of the directory, whether or not they are in the head."""
        assert self._listed is not None
        assert self._directory is not None
        update, chosen = self._resume(self._listed, state, factors, limit), np.array(rows, np.int32)
        self._conclude(update, factors, 1)
        goals = self._directory.row_codes(chosen).T.copy()
        weights = update.weights[[owner(update.nodes, goal) for goal in goals]]
        densities = weights[:, BELIEF:].sum(axis=1) / weights[:, PRIOR]
        return list(map(float, densities * self._directory.row_weights(chosen)))

    def warm_up(self) -> None:
        """Run every compiled function once, so that no caller waits for numba."""
        space = self._listed or self._object_space(None, Prompt([]))
        if space is None:
            return
        heard = [Group(Shape(space.slots[:1]), [["?"]], [0.5])]
        state, _ = self.update(None, Prompt([]), heard)
        assert state is not None
        self.update(replace(state, fingerprint=""), Prompt([]), heard)
        if self._directory is not None:
            self.probabilities(None, [0])

    def _object_space(
        self, state: PartitionsState | None, prompt: Prompt, *lists: list[Group]
    ) -> Space | None:
        if self._root is None:
            return None
        values = [*unpack(state.values if state else b""), *prompt.confirmed.values()]
        for group in chain(*lists):
            values += [value for column in group.columns for value in column]
            values += [value for pairs in group.shape.denied for _, value in pairs]
        slots = self._spec.partitions.slots or list(self._spec.slots)
        return ObjectSpace(self._root, slots, values)

    def _resume(
        self, space: Space, state: PartitionsState | None, factors: Sequence[Factor], limit: int
    ) -> Update:
        p_max = self._spec.partitions.limit or (LIMIT if state else FIRST_LIMIT)
        if state is None:
            nodes, weights = plant(len(space.slots), space.total_prior, self._unlisted)
            memory, histories = NO_MEMORY * len(space.slots), _NO_HISTORY
        else:
            (nodes, weights, memory), histories = restore(space, state), state.histories
        update = Update(self._spec, space, max(limit, p_max), nodes, weights, histories, memory)
        for factor in factors:
            update.weigh(factor)
        return update

    def _conclude(
        self, update: Update, factors: Sequence[Factor], length: int
    ) -> tuple[Codes, Floats]:
        """Rank the listings, and allow for a relative of the first. That is never stored."""
        space, directory = update.space, self._directory
        found, chances = space.listings(update.nodes, update.weights, length)
        if directory is not None and len(found):
            surprises = [1.0] * len(space.slots)
            for factor in factors:
                slot = space.slots.index(factor.slot)
                surprises[slot] *= factor.unlisted / factor.ratio(
                    directory.value(found[0, CODES + slot])
                )
            allow_for_relatives(
                space.values,
                space.strangers,
                update.memory,
                doubles(surprises),
                self._relative_odds,
                update.weights,
                found,
                chances,
            )
        return found, chances
