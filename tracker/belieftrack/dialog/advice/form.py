"""Advice on the slots that have no directory behind them: stand-alone, or of a partition class.

Their values are accepted together, once the chances that each is wrong add up to at most the risk.
"""

from itertools import islice
from typing import NamedTuple

from belieftrack.dialog.advice.notes import UNTOUCHED, Notes
from belieftrack.dialog.advice.questions import MAX_ATTEMPTS, Questions
from belieftrack.evidence import Turn
from belieftrack.messages import Accept, Advice, ConceptBelief, Confirm, GiveUp
from belieftrack.partitions import Head

# Below the first a value is asked for again. From the second it is read back with the rest.
PLAUSIBLE, LIKELY = 0.25, 0.9
# A form has no other slot to fall back on, so a caller who is heard at all gets more attempts.
FORM_ATTEMPTS = 5
_UNMOVED = 0.1  # of the doubt
_NOTHING = ("", 0.0)
_EXHAUSTED = GiveUp("exhausted")


class Check(NamedTuple):
    """A value that is due to be read back."""

    p: float
    stuck: bool = False  # whether the answer left `p` much as it was


Checks = dict[str, Check]
Concepts = dict[str, ConceptBelief]


class Form:
    def __init__(self, questions: Questions, risk: float) -> None:
        self._questions, self._risk = questions, risk
        self._asked_with = {slot: slots for slots in questions.alone for slot in slots}
        self._slot_risk = risk / len(self._asked_with)

    def advise(
        self, before: Checks, notes: Notes, turn: Turn, head: Head, concepts: Concepts
    ) -> tuple[Checks, Advice]:
        # An updater may have a ceiling. Another yes then gains nothing, so the caller is spared it.
        answered = turn.prompt.confirmed if turn.parsed or turn.spoken else {}
        checks = {
            slot: Check(p, stuck or slot in answered)
            for slot, (p, stuck) in before.items()
            if abs(_leaders(slot, head, concepts)[0][1] - p) <= _UNMOVED * (1 - p)
        }
        values, doubt = {}, 0.0
        for slot in self._asked_with:
            (values[slot], p), _ = _leaders(slot, head, concepts)
            doubt += 1 - p
            if doubt > self._risk:
                return checks, self._ask(checks, notes, head, concepts)
        return {}, Accept(values=values)

    def _ask(self, checks: Checks, notes: Notes, head: Head, concepts: Concepts) -> Advice:
        """Work on the first slot that is in real doubt. After the last, read back the rest."""
        questions, read_back = self._questions, {}
        for slot, asked_with in self._asked_with.items():
            (value, p), (rival, rival_p) = _leaders(slot, head, concepts)
            if 1 - p <= self._slot_risk or (slot in checks and checks[slot].stuck):
                continue
            note = notes.get(slot, UNTOUCHED)
            alike = questions.need_spelling(slot, value, rival, rival_p / (1 - p))
            confirmable = not alike and questions.can_confirm(value, note)
            requestable = note.attempts < (FORM_ATTEMPTS if note.last else MAX_ATTEMPTS)
            if confirmable and p >= LIKELY:
                read_back[slot], checks[slot] = value, Check(p)
            elif confirmable and (p >= PLAUSIBLE or note.echoed or not requestable):
                return Confirm({slot: value})
            elif requestable:
                return questions.request([slot] if note.attempts else asked_with, slot, note, alike)
            elif p < LIKELY:
                return _EXHAUSTED
        return Confirm(read_back) if read_back else _EXHAUSTED


def _leaders(slot: str, head: Head, concepts: Concepts) -> list[tuple[str, float]]:
    """The slot's two most probable values."""
    if slot in head.marginals:
        found = list(islice(head.marginals[slot].items(), 2))
    else:
        found = [(v.value, v.p) for v in concepts[slot].values[:2]] if slot in concepts else []
    return [*found, _NOTHING, _NOTHING][:2]
