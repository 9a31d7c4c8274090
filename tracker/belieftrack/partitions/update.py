"""One turn's update of one dialog's partitions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from belieftrack.compiled import doubles
from belieftrack.domain.index import Floats
from belieftrack.domain.spec import DomainSpec
from belieftrack.domain.words import Codes, pack
from belieftrack.errors import EventError
from belieftrack.evidence import ERRORS_REPEAT, Factor, Group, Prompt
from belieftrack.partitions.entries import (
    LEAST_OFF_LIST,
    NO_SLOTS,
    ONE_ENTRY,
    enter_actions,
    enter_ratios,
    off_list_term,
)
from belieftrack.partitions.recombination import Places, absorb, begin, finish
from belieftrack.partitions.scores import DIGEST, OFF_LIST
from belieftrack.partitions.space import Space
from belieftrack.partitions.stranger import fade, remember
from belieftrack.partitions.terms import expand, project
from belieftrack.partitions.tree import BELIEF, PRIOR, ROOT, UNLISTED, Nodes
from belieftrack.partitions.user import History, Move, plan_turn, stay

# Only the baselines that put off recombination can come near this.
MAX_PARTITIONS = 200_000


@dataclass(slots=True)
class Update:
    """The tree while a turn is applied to it."""

    spec: DomainSpec
    space: Space
    limit: int
    nodes: Nodes
    weights: Floats
    histories: tuple[History, ...]
    memory: bytes  # of the unlisted caller

    def change_goal(self, chance: float, unlisted: float) -> None:
        """P(g'|a,g): with this chance the caller has a new goal, drawn from the prior."""
        prior = self.weights[:, PRIOR] / self.space.total_prior * (1 - unlisted)
        prior[UNLISTED] = unlisted
        beliefs = self.weights[:, BELIEF:]
        beliefs += chance * (np.outer(prior, beliefs.sum(axis=0)) - beliefs)
        self.memory = fade(self.memory, chance)

    def hear(self, prompt: Prompt, listed: list[Group]) -> None:
        """Equation 2, for a list of user actions."""
        space, user = self.space, self.spec.user
        confirmed = prompt.confirmed and {
            slot: value for slot, value in prompt.confirmed.items() if value and slot in space.slots
        }
        groups, aside = project(listed, space.slots, bool(confirmed))
        if not groups:
            return
        shapes = tuple([group.shape for group in groups])
        asked = prompt.requested, tuple(confirmed), prompt.explicit
        plan = plan_turn(user, space.sizes, *asked, shapes, self.histories)
        blame = len(confirmed) / max(len(prompt.confirmed), 1)

        left, weights_before, heard = (1.0 - aside, plan.actions), self.weights, []
        self.weights = begin(self.weights, len(plan.histories))
        for group, move in zip(groups, plan.moves, strict=True):
            p, left_before = doubles(group.p), left
            for term in expand(group, confirmed, blame, user.wrong_answer):
                slots = _numbers(space.slots, term.slots)
                codes, scores, left = enter_actions(
                    space.words,
                    space.strangers,
                    self.memory,
                    slots,
                    b"".join(map(pack, term.columns)),
                    len(group.columns),
                    term.impossible,
                    p,
                    term.weight,
                    move.use,
                    left_before,
                )
                self._absorb(slots, codes, scores, move)
                heard.append(scores)

        off_list, misheard = off_list_term(*left), max(left[0], LEAST_OFF_LIST)
        self._finish(off_list, plan.off_list, min(aside, 1.0))
        if plan.joint:
            self._doubt_stranger(float(weights_before[UNLISTED, BELIEF:].sum()), misheard)
        self.histories = plan.histories
        if len(self.histories) > 1:
            self._merge_histories()
        scores = heard[0] if len(heard) == 1 else np.concatenate(heard)
        wrong = min(misheard + aside, 1.0)
        again = wrong if prompt.spell else max(wrong, ERRORS_REPEAT)
        self.memory = remember(self.memory, scores, off_list, wrong, again).tobytes()

    def weigh(self, factor: Factor) -> None:
        """Multiply the belief by likelihood ratios over one slot."""
        slots, move = _numbers(self.space.slots, (factor.slot,)), stay(len(self.histories))
        # The last entry stands for every caller whose value the directory does not give.
        values, ratios = pack([*factor.values, ""]), doubles([*factor.ratios, factor.unlisted])
        self.weights = begin(self.weights, len(self.histories))
        self._absorb(slots, *enter_ratios(self.space.words, slots, values, ratios), move)
        self._finish(1.0, move.successor, 0.0)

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

    def _finish(self, off_list: float, successor: Places, aside: float) -> None:
        if self.spec.partitions.recombination == "final":
            # An entry that fits nothing, taken under the limit, only recombines.
            masses, scores = np.zeros((1, len(self.nodes))), np.zeros((1, DIGEST))
            scores[0, OFF_LIST] = off_list
            nothing, move = (masses, NO_SLOTS, ONE_ENTRY, scores), stay(len(successor))
            self.nodes, self.weights = absorb(
                self.nodes, self.weights, *nothing, *move, self.limit, self.space.exclusive
            )
        self.weights = finish(self.weights, off_list, successor, aside)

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
def _numbers(slots: tuple[str, ...], names: tuple[str, ...]) -> Codes:
    return np.array([slots.index(name) for name in names], np.int32)
