"""Advice on the slots that have no directory behind them: stand-alone, or of a partition class.

Their values are accepted together, once the chances that each is wrong add up to at most the risk.
"""

from itertools import islice

from belieftrack.dialog.advice.notes import UNTOUCHED, Notes
from belieftrack.dialog.advice.questions import MAX_ATTEMPTS, Questions
from belieftrack.messages import Accept, Advice, ConceptBelief, Confirm, GiveUp
from belieftrack.partitions import Head

# Below the first a value is asked for again. From the second it is read back with the rest.
PLAUSIBLE, LIKELY = 0.5, 0.9
_NOTHING = ("", 0.0)
_EXHAUSTED = GiveUp("exhausted")


class Form:
    def __init__(self, questions: Questions, risk: float) -> None:
        self._questions, self._risk = questions, risk
        self._asked_with = {slot: slots for slots in questions.alone for slot in slots}
        self._slot_risk = risk / len(self._asked_with)

    def advise(self, notes: Notes, head: Head, concepts: dict[str, ConceptBelief]) -> Advice:
        values, doubt = {}, 0.0
        for slot in self._asked_with:
            (values[slot], p), _ = _leaders(slot, head, concepts)
            doubt += 1 - p
            if doubt > self._risk:
                return self._ask(notes, head, concepts)
        return Accept(values=values)

    def _ask(self, notes: Notes, head: Head, concepts: dict[str, ConceptBelief]) -> Advice:
        """Work on the first slot that is in real doubt. After the last, read back the rest."""
        questions, read_back = self._questions, {}
        for slot, asked_with in self._asked_with.items():
            (value, p), (rival, rival_p) = _leaders(slot, head, concepts)
            if 1 - p <= self._slot_risk:
                continue
            note = notes.get(slot, UNTOUCHED)
            alike = questions.need_spelling(slot, value, rival, rival_p / (1 - p))
            confirmable = not alike and questions.can_confirm(value, note)
            # With no directory to fall back on, even an answer that came twice is asked for again.
            requestable = note.attempts < MAX_ATTEMPTS or questions.can_request(slot, note)
            if confirmable and p >= LIKELY:
                read_back[slot] = value
            elif confirmable and (p >= PLAUSIBLE or note.echoed or not requestable):
                return Confirm({slot: value})
            elif p >= LIKELY and not alike and value in note.confirmed:
                continue
            elif requestable:
                return questions.request([slot] if note.attempts else asked_with, slot, note, alike)
            else:
                return _EXHAUSTED
        return Confirm(read_back) if read_back else _EXHAUSTED


def _leaders(slot: str, head: Head, concepts: dict[str, ConceptBelief]) -> list[tuple[str, float]]:
    """The slot's two most probable values."""
    if slot in head.marginals:
        found = list(islice(head.marginals[slot].items(), 2))
    else:
        found = [(v.value, v.p) for v in concepts[slot].values[:2]] if slot in concepts else []
    return [*found, _NOTHING, _NOTHING][:2]
