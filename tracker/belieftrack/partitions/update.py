"""One turn's update of one dialog's partitions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import doubles
from belieftrack.domain.spec import DomainSpec
from belieftrack.errors import EventError
from belieftrack.evidence import Group, Prompt
from belieftrack.evidence.pooling import Factor
from belieftrack.packed import UNKNOWN, Codes, Floats, pack
from belieftrack.partitions.conditions import expand, project
from belieftrack.partitions.entries import (
    LEAST_OFF_LIST,
    NO_SLOTS,
    OFF_LIST,
    ONE_ENTRY,
    SCORES,
    enter_actions,
    enter_ratios,
    off_list_term,
    with_blanks,
)
from belieftrack.partitions.recombination import Places, absorb, begin, finish
from belieftrack.partitions.space import Space
from belieftrack.partitions.tree import BELIEF, PRIOR, ROOT, UNLISTED, Nodes
from belieftrack.partitions.user import History, Move, plan_turn, stay

# Only the baselines that put off recombination can come near this.
MAX_PARTITIONS = 200_000
# Each slot doubles the entries, so those of more slots than this may have one empty cell only.
_ANY_BLANKS = 4

# The chance that each of some values of a slot is a stranger's own.
Stranger = Callable[[str, list[str]], Floats]


@dataclass(slots=True)
class Update:
    """The tree while a turn is applied to it."""

    spec: DomainSpec
    space: Space
    limit: int
    nodes: Nodes
    weights: Floats
    histories: tuple[History, ...]

    def change_goal(self, chance: float) -> None:
        """P(g'|a,g): with this chance the caller has a new goal, drawn from the prior."""
        unlisted = self.spec.directory.unlisted if self.spec.directory else 0.0
        prior = self.weights[:, PRIOR] / self.space.total_prior * (1 - unlisted)
        prior[UNLISTED] = unlisted
        beliefs = self.weights[:, BELIEF:]
        beliefs += chance * (np.outer(prior, beliefs.sum(axis=0)) - beliefs)

    def hear(self, prompt: Prompt, listed: list[Group], stranger: Stranger) -> None:
        """Equation 2, for a list of user actions."""
        space, user = self.space, self.spec.user
        confirmed = prompt.confirmed and {
            slot: value for slot, value in prompt.confirmed.items() if value and slot in space.slots
        }
        if not (groups := project(listed, space.slots, bool(confirmed))):
            return
        shapes = tuple([group.shape for group in groups])
        asked = prompt.requested, tuple(confirmed), prompt.explicit
        plan = plan_turn(user, space.sizes, *asked, shapes, self.histories)
        blame = len(confirmed) / max(len(prompt.confirmed), 1)

        left, before = (1.0, plan.actions), self.weights
        self.weights = begin(self.weights, len(plan.histories))
        for group, move in zip(groups, plan.moves, strict=True):
            p, left_before = doubles(group.p), left
            for condition in expand(group, confirmed, blame, user.wrong_answer):
                slots, blanks, emptied = _layout(space.slots, space.blanks, condition.slots)
                own = np.array([*map(stranger, condition.slots, condition.columns)], ndmin=2)
                codes, scores, left = enter_actions(
                    space.words,
                    slots,
                    b"".join(map(pack, condition.columns)),
                    own,
                    len(group.columns),
                    condition.impossible,
                    p,
                    condition.weight,
                    left_before,
                )
                if len(emptied):
                    codes, scores = with_blanks(codes, scores, own, blanks, emptied)
                self._absorb(slots, codes, scores, move)

        self._finish(off_list_term(*left), plan.off_list)
        if plan.joint:
            self._doubt_stranger(
                float(before[UNLISTED, BELIEF:].sum()), max(left[0], LEAST_OFF_LIST)
            )
        self.histories = plan.histories
        if len(self.histories) > 1:
            self._merge_histories()

    def weigh(self, factor: Factor) -> None:
        """Multiply the belief by likelihood ratios over one slot."""
        space, move = self.space, stay(len(self.histories))
        slots, _, _ = _layout(space.slots, space.blanks, (factor.slot,))
        # The last entry stands for every caller whose value the directory does not give.
        values, ratios = (
            pack([*factor.ratios, ""]),
            doubles([*factor.ratios.values(), factor.stranger]),
        )
        self.weights = begin(self.weights, len(self.histories))
        self._absorb(slots, *enter_ratios(space.words, slots, values, ratios), move)
        self._finish(1.0, move.successor)

    def _absorb(self, slots: Codes, codes: Codes, scores: Floats, move: Move) -> None:
        space, limit = self.space, self.limit
        if not space.exclusive and len(scores) > 1:
            for entry in range(len(scores)):
                self._absorb(slots, codes.take([entry], 1), scores[[entry]], move)
            return
        if len(slots):
            masses = space.masses(self.nodes, self.weights, slots, codes)
        else:
            masses = self.weights[None, :, PRIOR].copy()
        if self.spec.partitions.recombination != "incremental":
            limit = MAX_PARTITIONS
            if len(self.nodes) + np.count_nonzero(masses) > limit:
                raise EventError(f"Over {limit} partitions without incremental recombination")
        self.nodes, self.weights = absorb(
            self.nodes, self.weights, masses, slots, codes, scores, *move, limit, space.exclusive
        )

    def _finish(self, off_list: float, successor: Places) -> None:
        if self.spec.partitions.recombination == "final":
            # An entry that fits nothing, taken under the limit, only recombines.
            masses, scores = np.zeros((1, len(self.nodes))), np.zeros((1, SCORES))
            scores[0, OFF_LIST] = off_list
            nothing, move = (masses, NO_SLOTS, ONE_ENTRY, scores), stay(len(successor))
            self.nodes, self.weights = absorb(
                self.nodes, self.weights, *nothing, *move, self.limit, self.space.exclusive
            )
        self.weights = finish(self.weights, off_list, successor)

    def _doubt_stranger(self, before: float, misheard: float) -> None:
        """Let the odds of an unlisted caller grow by 1 / `misheard` at most.

        A name that is misheard in part looks just like a stranger's, but the off-list term, spread
        over every combination of values, would call it all but impossible for a listed caller.
        """
        after = float(self.weights[UNLISTED, BELIEF:].sum())
        most = before / (before + misheard * (1 - before))
        if after > most and (listed := self.weights[ROOT:, BELIEF:].sum()) > 0:
            self.weights[UNLISTED, BELIEF:] *= most / after
            self.weights[ROOT:, BELIEF:] *= (1 - most) / listed

    def _merge_histories(self) -> None:
        """Keep the most probable histories, that one first, and give it the rest."""
        beliefs, most = self.weights[:, BELIEF:], self.spec.partitions.histories
        order = np.argsort(-beliefs.sum(axis=0), kind="stable")
        self.weights = self.weights.take([PRIOR, *(order[:most] + BELIEF)], axis=1)
        self.weights[:, BELIEF] += beliefs[:, order[most:]].sum(axis=1)
        self.histories = tuple([self.histories[history] for history in order[:most]])


@lru_cache(maxsize=1024)
def _layout(
    slots: tuple[str, ...], blanks: tuple[int, ...], names: tuple[str, ...]
) -> tuple[Codes, Codes, NDArray[np.bool_]]:
    """The named slots' numbers, their codes for an empty cell, and the sets that may be empty."""
    numbers = [slots.index(name) for name in names]
    patchy = [number for number in numbers if blanks[number] != UNKNOWN]
    most = len(patchy) if len(names) <= _ANY_BLANKS else 1
    sets = [each for size in range(most) for each in combinations(patchy, size + 1)]
    emptied = np.array([[number in each for number in numbers] for each in sets], np.bool_)
    return np.array(numbers, np.int32), np.array(blanks, np.int32)[numbers], emptied
