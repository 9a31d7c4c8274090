"""The exact posterior over rows: Equation 1 on a dense array, sharing no code with partitions.

It covers the paper's task, where every entry on a list answers the question and a caller is always
in the directory.
"""

from math import prod

import numpy as np

from belieftrack.dialog import Tracker
from belieftrack.domain import Directory
from belieftrack.evidence import Group, Prompt, Shape, Turn
from belieftrack.messages import Belief, Listing
from belieftrack.offline.evaluate.calls import Call, Outcome, track
from belieftrack.packed import UNKNOWN, Floats

_LEAST_OFF_LIST = 1e-9


class NotCoveredError(Exception):
    """A baseline cannot be run on these calls. The message says why."""


class ExactPosterior:
    def __init__(self, tracker: Tracker, directory: Directory) -> None:
        self._directory = directory
        rows = np.arange(len(directory), dtype=np.int32)
        self._codes = dict(zip(directory.slots, directory.row_codes(rows), strict=True))
        self._prior = directory.row_weights(rows) / directory.total_weight
        # A listing's rows follow each other.
        ids = np.array(directory.listing_ids(), object)
        self._first_rows = np.flatnonzero([True, *(ids[1:] != ids[:-1])])
        # A tracker pairs and checks the events, so both are scored on the same turns.
        self._turns: list[Turn] = []
        self._reader = Tracker(
            tracker.domain, tracker.model, lambda turn, _: self._turns.append(turn)
        )

    def posterior(self, call: Call) -> Floats:
        """Each row's probability at the end of the call."""
        self._turns.clear()
        track(self._reader, call)
        belief = self._prior.copy()
        for turn in self._turns:
            if turn.result.nbest and not turn.result.interpretations:
                raise NotCoveredError("it needs `interpretations`")
            if (told := turn.result.context) and (told.caller_id or told.known or told.claimed):
                raise NotCoveredError("it takes no `context`")
            if turn.prompt.restart:
                belief = self._prior.copy()
            if turn.parsed:
                belief *= self._likelihood(turn.prompt, turn.parsed)
                belief /= belief.sum()
        return belief

    def track(self, call: Call) -> Outcome:
        belief = np.add.reduceat(self.posterior(call), self._first_rows)
        listings = []
        for _ in range(min(5, len(belief))):
            place = int(belief.argmax())
            listing = self._directory.listing_id(int(self._first_rows[place]))
            listings.append(Listing(listing, float(belief[place])))
            belief[place] = -1
        return Outcome(call, [Belief(call.dialog_id, 0, 1, listings, 0.0, [], {})])

    def _likelihood(self, prompt: Prompt, groups: list[Group]) -> Floats | float:
        shapes = {group.shape for group in groups}
        left = max(1 - sum(sum(group.p) for group in groups), _LEAST_OFF_LIST)
        asked = {*prompt.requested, *prompt.confirmed, *(s for each in shapes for s in each.slots)}
        if asked.isdisjoint(self._codes) and not any(shape.denied for shape in shapes):
            return 1.0
        if asked <= self._codes.keys():
            if prompt.explicit and shapes <= {Shape(answer="yes"), Shape(answer="no")}:
                heard = {group.shape.answer: group.p[0] for group in groups}
                columns = [[value] for value in prompt.confirmed.values()]
                matches = self._entries(tuple(prompt.confirmed), columns)[0] > 0
                return np.where(matches, heard.get("yes", left), heard.get("no", left))
            if shapes == {Shape(tuple(sorted(asked)))}:
                [group] = groups
                entries, known = self._entries(group.shape.slots, group.columns)
                actions = prod(len(self._directory.code_range(slot)) for slot in asked)
                return np.array([left / max(actions - known, 1), *group.p]).take(entries)
        raise NotCoveredError("it needs lists whose entries all answer the question")

    def _entries(self, slots: tuple[str, ...], columns: list[list[str]]) -> tuple[np.ndarray, int]:
        """For each row, the entry that it fits, from 1, or 0; and how many have known values."""
        codes = np.array([*map(self._directory.codes, slots, columns)])
        known = np.flatnonzero((codes != UNKNOWN).all(axis=0))
        # Slot by slot, a row is given the number of an entry that agrees with it so far.
        width = len(columns[0]) + 1
        entries, rows = known + 1, None
        for slot, heard in zip(slots, codes[:, known], strict=True):
            by_code = np.zeros(self._directory.code_range(slot).stop, np.intp)
            by_code[heard] = known + 1
            if rows is None:
                entries, rows = by_code[heard], by_code.take(self._codes[slot])
                continue
            by_pair, pairs = np.zeros(width * width, np.intp), entries * width + by_code[heard]
            by_pair[pairs] = known + 1
            entries, rows = by_pair[pairs], by_pair[rows * width + by_code.take(self._codes[slot])]
        assert rows is not None
        return rows, len(known)
