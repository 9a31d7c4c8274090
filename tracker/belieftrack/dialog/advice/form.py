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
        leaders = {slot: _leaders(slot, head, concepts) for slot in self._asked_with}
        if sum([1 - first[1] for first, _ in leaders.values()]) <= self._risk:
            return Accept(values={slot: first[0] for slot, (first, _) in leaders.items()})

        questions, read_back = self._questions, {}
        for slot, ((value, p), (rival, rival_p)) in leaders.items():
            if 1 - p <= self._slot_risk:
                continue
            note = notes.get(slot, UNTOUCHED)
            serious = rival_p > max(self._slot_risk, (1 - p) / 4)
            alike = serious and questions.sound_alike(slot, value, rival)
            confirmable = not alike and questions.can_confirm(value, note)
            requestable = note.attempts < MAX_ATTEMPTS or questions.can_request(slot, note)
            if p >= LIKELY and not (alike and requestable) and (confirmable or note.confirmed):
                if confirmable:
                    read_back[slot] = value
            elif confirmable and (p >= PLAUSIBLE or note.echoed or not requestable):
                return Confirm({slot: value})
            elif requestable:
                slots = [slot] if note.attempts else self._asked_with[slot]
                return questions.request(slots, slot, note, alike)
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
