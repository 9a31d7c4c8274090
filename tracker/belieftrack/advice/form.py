"""Advice on the slots that have no directory behind them: stand-alone, or of a partition class.

Their values are accepted together, once the chances that each is wrong add up to at most the risk.
"""

from itertools import islice

from belieftrack.advice.questions import MAX_ATTEMPTS, MAX_CONFIRMS, Questions
from belieftrack.advice.standing import Standing
from belieftrack.messages import Accept, Advice, Confirm, GiveUp

# Below the first a value is asked for again. From the second it is read back with the rest.
PLAUSIBLE, LIKELY = 0.25, 0.9
# A form has no other slot to fall back on, so a caller who is heard at all gets more attempts.
FORM_ATTEMPTS = 5
_RISING = 0.96
_NOTHING = ("", 0.0)
_EXHAUSTED = GiveUp("exhausted")


class Form:
    def __init__(self, questions: Questions, risk: float) -> None:
        self._questions, self._risk = questions, risk
        self._asked_with = {slot: slots for slots in questions.alone for slot in slots}
        self._slot_risk = risk / len(self._asked_with)

    def advise(self, standing: Standing) -> Advice:
        values, doubt = {}, 0.0
        for slot in self._asked_with:
            (values[slot], p), _ = _leaders(slot, standing)
            doubt += 1 - p
            if doubt > self._risk:
                return self._ask(standing)
        return Accept(values=values)

    def _ask(self, standing: Standing) -> Advice:
        """Work on the first slot that is in real doubt. After the last, read back the rest."""
        questions, read_back = self._questions, {}
        for slot, asked_with in self._asked_with.items():
            (value, p), (rival, rival_p) = _leaders(slot, standing)
            if 1 - p <= self._slot_risk:
                continue
            attempts, heard = standing.asked(slot).attempts, standing.heard(slot)
            alike = questions.need_spelling(slot, value, rival, rival_p / (1 - p))
            confirmable = not alike and questions.can_confirm(slot, value, standing)
            requestable = attempts < (FORM_ATTEMPTS if heard.likelihood.named else MAX_ATTEMPTS)
            requestable &= not standing.asked(slot).lacking
            # An updater that two yeses leave so unsure will never be sure, as the heuristic is not.
            requestable &= alike or not LIKELY <= p < _RISING or heard.yeses(value) < MAX_CONFIRMS
            if confirmable and p >= LIKELY:
                read_back[slot] = value
            elif confirmable and (p >= PLAUSIBLE or heard.is_echo() or not requestable):
                return Confirm({slot: value})
            elif requestable:
                slots = [s for s in asked_with if s == slot or _is_unheard(s, standing)]
                return questions.request(slots, slot, standing, alike)
            elif p < LIKELY and not standing.asked(slot).lacking:
                return _EXHAUSTED
        return Confirm(read_back) if read_back else _EXHAUSTED


def _is_unheard(slot: str, standing: Standing) -> bool:
    return not (standing.heard(slot).observations or standing.asked(slot).lacking)


def _leaders(slot: str, standing: Standing) -> list[tuple[str, float]]:
    """The slot's two most probable values."""
    if slot in standing.head.marginals:
        found = list(islice(standing.head.marginals[slot].items(), 2))
    else:
        concept = standing.concepts.get(slot)
        found = [(each.value, each.p) for each in concept.values[:2]] if concept else []
    return [*found, _NOTHING, _NOTHING][:2]
