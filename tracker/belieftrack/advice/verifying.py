"""Advice on who is calling, under `[verify]`.

Until the accept, what is asked depends only on what has been asked and given, and never on how it
matched. So a stranger hears the questions that a customer would, and the same ending.
"""

from belieftrack.advice.questions import Questions
from belieftrack.advice.standing import Standing
from belieftrack.domain.spec import VerifySpec
from belieftrack.messages import Accept, Advice, GiveUp, Request

_ROUNDS = 2  # of the question that identifies
_UNVERIFIED = GiveUp("unverified")


class Verifier:
    def __init__(self, spec: VerifySpec, questions: Questions, risk: float) -> None:
        self._spec, self._questions, self._risk = spec, questions, risk
        others = [[slot for slot in q if slot not in spec.slots] for q in questions.listed]
        self._identifying = [slots for slots in others if slots]

    def advise(self, standing: Standing) -> Advice:
        spec, guesses = self._spec, standing.background.guesses
        can_give = [slots for slots in self._identifying if not standing.asked(slots[0]).lacking]
        who = [] if standing.background.claimed or not can_give else can_give[0]
        if self._is_verified(standing, who):
            return Accept(standing.head.listings[0].id, verified=standing.verified)

        # Each is asked once before any is asked again.
        rounds = {s: max(standing.asked(s).attempts, guesses.get(s, 0)) for s in spec.slots}
        left = [
            s for s in spec.slots if rounds[s] < spec.attempts and not standing.asked(s).lacking
        ]
        given = [slot for slot in spec.slots if standing.heard(slot).observations]
        if len({*left, *given}) < spec.needed:
            return _UNVERIFIED
        slot = min(left, key=rounds.__getitem__, default="")
        asked = min([standing.asked(each).attempts for each in who], default=_ROUNDS)
        if asked < _ROUNDS and (not slot or asked <= rounds[slot]):
            return self._request(who, asked)
        return self._request([slot], rounds[slot]) if slot else _UNVERIFIED

    def _is_verified(self, standing: Standing, who: list[str]) -> bool:
        spec, agreement = self._spec, standing.agreement
        # A twin has the same birthday and address, so a name that was hardly heard is asked again.
        unclear = [s for s in who if agreement.get(s) != "same"]
        return (
            len(standing.verified) >= spec.needed
            and standing.is_sure(self._risk)
            and all(agreement[slot] != "differs" or slot in spec.slots for slot in agreement)
            and not any(0 < standing.asked(slot).attempts < _ROUNDS for slot in unclear)
        )

    def _request(self, slots: list[str], earlier: int) -> Request:
        return Request(slots.copy(), earlier > 0 and self._questions.can_spell(slots[0]))
