"""One turn's update of one dialog's partitions."""

from math import prod
from typing import NamedTuple

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.spec import DomainSpec
from belieftrack.domain.words import UNKNOWN, Codes, pack
from belieftrack.errors import EventError
from belieftrack.evidence import Factor, Group, Prompt
from belieftrack.partitions.recombination import Places, absorb, begin, finish
from belieftrack.partitions.space import Space
from belieftrack.partitions.state import NO_SLOTS, ONE_ENTRY
from belieftrack.partitions.stranger import Memory, Strangers, fade, revise
from belieftrack.partitions.terms import Term, expand, project
from belieftrack.partitions.tree import BELIEF, PRIOR, UNLISTED, Nodes
from belieftrack.partitions.user import History, Move, Question, plan_turn

# Only the baselines that put off recombination can come near this.
MAX_PARTITIONS = 200_000
# A list whose probabilities sum to 1 can still be wrong, and a belief of 0 could never recover.
LEAST_OFF_LIST = 1e-9


class Entries(NamedTuple):
    """Conditions that exclude each other, as `absorb` takes them."""

    slots: Codes
    codes: Codes
    scores: Floats
    chances: list[Floats]  # for each slot, the probability that each value is a stranger's


class Update:
    """The tree while a turn is applied to it."""

    def __init__(
        self,
        spec: DomainSpec,
        space: Space,
        strangers: Strangers | None,
        limit: int,
        tree: tuple[Nodes, Floats],
        histories: tuple[History, ...],
        memory: Memory,
    ) -> None:
        self._spec, self._space, self._strangers, self._limit = spec, space, strangers, limit
        self.nodes, self.weights = tree
        self.histories, self.memory = histories, memory

    def change_goal(self, chance: float, unlisted: float) -> None:
        """P(g'|a,g): with this chance the caller has a new goal, drawn from the prior."""
        prior = self.weights[:, PRIOR] / self._space.total_prior * (1 - unlisted)
        prior[UNLISTED] = unlisted
        beliefs = self.weights[:, BELIEF:]
        beliefs += chance * (np.outer(prior, beliefs.sum(axis=0)) - beliefs)
        self.memory = fade(self.memory, chance)

    def hear(self, prompt: Prompt, heard: list[Group]) -> None:
        """Equation 2, for a list of user actions."""
        space, user = self._space, self._spec.user
        confirmed = {slot: v for slot, v in prompt.confirmed.items() if v and slot in space.slots}
        groups, aside = project(heard, space.slots, bool(confirmed))
        if not groups:
            return
        requested = tuple(sorted([slot for slot in prompt.requested if slot in space.slots]))
        question = Question(requested, tuple(confirmed), prompt.explicit and bool(confirmed))
        plan = plan_turn(user, question, tuple([group.shape for group in groups]), self.histories)
        blame = len(confirmed) / max(len(prompt.confirmed), 1)

        left = 1 - aside
        actions = float(sum([prod(map(space.size, shape.slots)) for shape in plan.shapes]))
        working = begin(self.weights, len(plan.histories))
        heard_terms = []
        for group, move in zip(groups, plan.moves, strict=True):
            p, off_list = np.array(group.p), None
            for term in expand(group, confirmed, blame, user.wrong_answer):
                slots, codes, chances = self._encode(term.slots, term.columns)
                if off_list is None:
                    given = codes[: len(group.columns)]
                    off_list, left, actions = _off_list(p, given, left, actions)
                entries = Entries(slots, codes, _scores(term.weight, p, off_list), chances)
                if term.impossible:
                    entries.codes[:, term.impossible] = UNKNOWN
                    entries.scores[:2, term.impossible] = 0
                fits = chances[0] if len(chances) == 1 else np.prod(chances, axis=0) + 0 * p
                working = self._absorb(working, self._with_blanks(entries), fits, move)
                heard_terms.append((term, entries, fits, move.use[0]))

        last = max(left, LEAST_OFF_LIST) / max(actions, 1)
        self.weights = self._finish(working, last, plan.off_list, min(aside, 1.0))
        self.histories = plan.histories
        if len(self.histories) > 1:
            self._merge_histories()
        if self._strangers:
            self._remember(heard_terms, last)

    def weigh(self, factor: Factor) -> None:
        """Multiply the belief by likelihood ratios over one slot."""
        assert self._strangers is not None
        # The last entry stands for every caller whose value the directory does not give.
        slots, codes, chances = self._encode((factor.slot,), [[*factor.values, ""]])
        scores, fits = np.ones((3, codes.shape[1])), np.zeros(codes.shape[1])
        scores[1], fits[-1] = [*factor.ratios, factor.unlisted], 1.0
        move = Move(np.ones(len(self.histories)), np.arange(len(self.histories)))
        working = begin(self.weights, len(self.histories))
        working = self._absorb(working, Entries(slots, codes, scores, chances), fits, move)
        self.weights = self._finish(working, 1.0, move.successor, 0.0)
        known = chances[0][:-1]
        revised = revise(
            self.memory, factor.slot, factor.values, known, known * (scores[1, :-1] - 1), 1.0
        )
        self.memory = {**self.memory, factor.slot: revised}

    def _encode(
        self, names: tuple[str, ...], columns: list[list[str]]
    ) -> tuple[Codes, Codes, list[Floats]]:
        if not names:
            return NO_SLOTS, ONE_ENTRY, []
        slots = np.array([self._space.slots.index(name) for name in names], np.int32)
        packed = b"".join([pack(column) for column in columns])
        codes = self._space.codes(packed, slots.repeat(len(columns[0]))).reshape(len(names), -1)
        if self._strangers is None:
            return slots, codes, list(np.zeros(codes.shape))
        chances = self._strangers.chances
        return (
            slots,
            codes,
            [chances(self.memory, *each) for each in zip(names, columns, codes, strict=True)],
        )

    def _with_blanks(self, entries: Entries) -> Entries:
        """A row with an empty cell fits a value as often as a stranger would."""
        if not self._strangers or not self._strangers.blanks:
            return entries
        slots, codes, scores, chances = entries
        origins = np.array(chances)
        for place, slot in enumerate(slots.tolist()):
            blank = self._strangers.blanks.get(self._space.slots[slot])
            if blank is not None:
                blanked, weighed = codes.copy(), scores * origins[place]
                blanked[place], weighed[2] = blank, scores[2, -1]
                codes, scores = np.hstack([codes, blanked]), np.hstack([scores, weighed])
                origins = np.hstack([origins, origins])
        return Entries(slots, *_merge_repeats(codes, scores, entries.codes.shape[1]), chances)

    def _absorb(self, working: Floats, entries: Entries, fits: Floats, move: Move) -> Floats:
        """`fits` is each entry's chance of fitting the unlisted caller."""
        space, (slots, codes, scores, _) = self._space, entries
        limit = self._limit
        if self._spec.partitions.recombination != "incremental":
            limit = MAX_PARTITIONS + 1
        # Entries that may overlap are taken one at a time.
        batches = [(codes, scores, fits)]
        if not space.exclusive:
            batches = [
                (codes[:, [e]].copy(), scores[:, [e]].copy(), fits[[e]]) for e in range(len(fits))
            ]
        for codes, scores, fits in batches:
            if len(slots):
                masses = space.masses(self.nodes, working, slots, codes)
            else:
                masses = working[None, :, PRIOR].copy()
            masses[: len(fits), UNLISTED] = fits
            if limit > MAX_PARTITIONS and len(self.nodes) + np.count_nonzero(masses) > limit:
                raise EventError(f"Without incremental recombination: over {limit - 1} partitions")
            self.nodes, working = absorb(
                self.nodes, working, masses, slots, codes, scores, *move, limit, space.exclusive
            )
        return working

    def _finish(self, working: Floats, off_list: float, successor: Places, aside: float) -> Floats:
        if self._spec.partitions.recombination == "final":
            nothing, scores = np.zeros((1, len(working))), np.array([[0], [0], [off_list]], float)
            self.nodes, working = absorb(
                self.nodes, working, nothing, NO_SLOTS, ONE_ENTRY, scores,
                np.zeros(len(successor)), successor, self._limit, self._space.exclusive,
            )  # fmt: skip
        return finish(working, off_list, successor, aside)

    def _merge_histories(self) -> None:
        """Keep the most probable histories, that one first, and give it the rest."""
        beliefs = self.weights[:, BELIEF:]
        order = np.argsort(-beliefs.sum(axis=0), kind="stable")
        kept, dropped = np.split(order, [self._spec.partitions.histories])
        self.weights = np.ascontiguousarray(self.weights[:, [PRIOR, *(kept + BELIEF)]])
        self.weights[:, BELIEF] += beliefs[:, dropped].sum(axis=1)
        self.histories = tuple([self.histories[history] for history in kept])

    def _remember(self, terms: list[tuple[Term, Entries, Floats, float]], off_list: float) -> None:
        """Update the stranger's posterior for each slot that was heard."""
        gains = [_gains(entries.scores, fits, use, off_list) for _, entries, fits, use in terms]
        memory = self.memory.copy()
        if len(terms) == 1 and len(terms[0][0].slots) == 1:
            term, entries = terms[0][:2]
            slot, values, chances = term.slots[0], term.columns[0], entries.chances[0]
            memory[slot] = revise(self.memory, slot, values, chances, gains[0], off_list)
            self.memory = memory
            return
        for slot in dict.fromkeys(slot for term, *_ in terms for slot in term.slots):
            base, by_value = off_list, dict[str, list[float]]()
            for (term, entries, _, _), gain in zip(terms, gains, strict=True):
                if slot not in term.slots:
                    base += gain.sum()
                    continue
                place = term.slots.index(slot)
                for value, chance, more in zip(
                    term.columns[place], entries.chances[place].tolist(), gain.tolist(), strict=True
                ):
                    by_value.setdefault(value, [chance, 0.0])[1] += more
            chances, totals = np.array(list(by_value.values())).T.copy()
            memory[slot] = revise(self.memory, slot, list(by_value), chances, totals, float(base))
        self.memory = memory


@compiled
def _off_list(p: Floats, codes: Codes, left: float, actions: float) -> tuple[Floats, float, float]:
    """P(u*|list) after each entry: what is left of 1, over the actions that are left."""
    off_list = np.empty(len(p))
    for entry in range(len(p)):
        known = True
        for place in range(len(codes)):
            known &= codes[place, entry] != UNKNOWN
        left, actions = left - p[entry], actions - known
        off_list[entry] = max(left, LEAST_OFF_LIST) / max(actions, 1.0)
    return off_list, left, actions


@compiled
def _scores(weight: float, p: Floats, off_list: Floats) -> Floats:
    scores = np.empty((3, len(p)))
    for entry in range(len(p)):
        scores[0, entry], scores[1, entry] = weight, weight * p[entry]
        scores[2, entry] = off_list[entry]
    return scores


@compiled
def _gains(scores: Floats, fits: Floats, use: float, off_list: float) -> Floats:
    """What each entry adds to a stranger's likelihood, beyond the off-list term."""
    gains = np.empty(len(fits))
    for entry in range(len(fits)):
        gains[entry] = use * fits[entry] * (scores[1, entry] - off_list * scores[0, entry])
    return gains


@compiled
def _merge_repeats(codes: Codes, scores: Floats, distinct: int) -> tuple[Codes, Floats]:
    """Add up the entries with the same codes, among those after the first `distinct`."""
    size = distinct
    for entry in range(distinct, codes.shape[1]):
        twin = distinct
        while twin < size:
            same = True
            for place in range(len(codes)):
                same &= codes[place, twin] == codes[place, entry]
            if same:
                break
            twin += 1
        for place in range(len(codes)):
            codes[place, twin] = codes[place, entry]
        for line in range(2):
            scores[line, twin] = scores[line, entry] + (scores[line, twin] if twin < size else 0)
        size = max(size, twin + 1)
    return codes[:, :size].copy(), scores[:, :size].copy()
