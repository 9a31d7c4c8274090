"""One turn's update of one dialog's partitions."""

from dataclasses import dataclass

import numpy as np

from belieftrack.domain.index import Floats
from belieftrack.domain.spec import DomainSpec
from belieftrack.domain.words import UNKNOWN, Codes
from belieftrack.errors import EventError
from belieftrack.evidence import Factor, Group, Prompt
from belieftrack.partitions.entries import (
    HEARD,
    LEAST_OFF_LIST,
    NO_SLOTS,
    OFF_LIST,
    ONE_ENTRY,
    Entries,
    encode,
    score,
    with_blanks,
)
from belieftrack.partitions.recombination import Places, absorb, begin, finish
from belieftrack.partitions.space import Space
from belieftrack.partitions.stranger import Heard, Memory, Strangers, fade, remember
from belieftrack.partitions.terms import Term, expand, project
from belieftrack.partitions.tree import BELIEF, PRIOR, ROOT, UNLISTED, Nodes
from belieftrack.partitions.user import History, Move, plan_turn

# Only the baselines that put off recombination can come near this.
MAX_PARTITIONS = 200_000


@dataclass(slots=True)
class Update:
    """The tree while a turn is applied to it."""

    spec: DomainSpec
    space: Space
    strangers: Strangers | None
    limit: int
    nodes: Nodes
    weights: Floats
    histories: tuple[History, ...]
    memory: Memory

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

        left = 1 - aside, plan.actions
        before_turn = self.weights
        self.weights, heard = begin(self.weights, len(plan.histories)), []
        for group, move in zip(groups, plan.moves, strict=True):
            p, before = np.fromiter(group.p, float, len(group.p)), left
            for term in expand(group, confirmed, blame, user.wrong_answer):
                slots, codes = encode(space, term.slots, term.columns)
                scores, left = score(term.weight, p, codes[: len(group.columns)], *before)
                heard.append(self._hear_term(term, Entries(slots, codes, scores), move))

        off_list = max(left[0], LEAST_OFF_LIST) / max(left[1], 1)
        self._finish(off_list, plan.off_list, min(aside, 1.0))
        if plan.joint:
            self._doubt_stranger(
                float(before_turn[UNLISTED, BELIEF:].sum()), max(left[0], LEAST_OFF_LIST)
            )
        self.histories = plan.histories
        if len(self.histories) > 1:
            self._merge_histories()
        if self.strangers:
            self.memory = remember(self.memory, heard, off_list)

    def weigh(self, factor: Factor) -> None:
        """Multiply the belief by likelihood ratios over one slot."""
        # The last entry stands for every caller whose value the directory does not give.
        slots, codes = encode(self.space, (factor.slot,), [[*factor.values, ""]])
        scores, fits = np.ones((3, codes.shape[1])), np.zeros(codes.shape[1])
        scores[HEARD], fits[-1] = [*factor.ratios, factor.unlisted], 1.0
        move = Move(np.ones(len(self.histories)), np.arange(len(self.histories)))
        self.weights = begin(self.weights, len(self.histories))
        self._absorb(Entries(slots, codes, scores), fits, move)
        self._finish(1.0, move.successor, 0.0)

    def _hear_term(self, term: Term, entries: Entries, move: Move) -> Heard:
        chances = self._chances(term, entries.codes)
        fits = chances[0] if len(chances) == 1 else np.prod(chances or [np.ones(1)], axis=0)
        if term.impossible:
            entries.codes[:, term.impossible] = UNKNOWN
            entries.scores[:OFF_LIST, term.impossible] = 0
        heard = Heard(term.slots, term.columns, chances, fits, entries.scores, move.use[0])
        if self.strangers and self.strangers.blanks:
            blanks = [self.strangers.blanks.get(slot, UNKNOWN) for slot in term.slots]
            entries = with_blanks(entries, blanks, chances)
        if self.space.exclusive:
            self._absorb(entries, fits, move)
            return heard
        for entry in range(len(fits)):
            codes, scores = entries.codes.take([entry], 1), entries.scores.take([entry], 1)
            self._absorb(Entries(entries.slots, codes, scores), fits[[entry]], move)
        return heard

    def _chances(self, term: Term, codes: Codes) -> list[Floats]:
        if self.strangers is None:
            return list(np.zeros(codes.shape))
        return [
            self.strangers.chances(self.memory, slot, term.columns[place], codes[place])
            for place, slot in enumerate(term.slots)
        ]

    def _absorb(self, entries: Entries, fits: Floats, move: Move) -> None:
        """`fits` is each entry's chance of fitting the unlisted caller."""
        if len(entries.slots):
            masses = self.space.masses(self.nodes, self.weights, entries.slots, entries.codes)
        else:
            masses = self.weights[None, :, PRIOR].copy()
        masses[: len(fits), UNLISTED] = fits
        limit = self.limit
        if self.spec.partitions.recombination != "incremental":
            limit = MAX_PARTITIONS
            if len(self.nodes) + np.count_nonzero(masses) > limit:
                raise EventError(f"Over {limit} partitions without incremental recombination")
        self.nodes, self.weights = absorb(
            self.nodes, self.weights, masses, *entries, *move, limit, self.space.exclusive
        )

    def _finish(self, off_list: float, successor: Places, aside: float) -> None:
        if self.spec.partitions.recombination == "final":
            # An entry that fits nothing, taken under the limit, only recombines.
            nothing = Entries(NO_SLOTS, ONE_ENTRY, np.array([[0.0], [0.0], [off_list]]))
            masses, move = np.zeros((1, len(self.nodes))), Move(np.zeros(len(successor)), successor)
            self.nodes, self.weights = absorb(
                self.nodes, self.weights, masses, *nothing, *move, self.limit, self.space.exclusive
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
