"""One piece of advice from the two things a call may need: who is calling, and a filled form."""

from itertools import chain

from belieftrack.advice.form import Form
from belieftrack.advice.identity import Identity
from belieftrack.advice.questions import Questions
from belieftrack.advice.standing import Standing
from belieftrack.domain import Domain
from belieftrack.messages import Accept, Advice, Confirm, Request

MAX_HINTS = 100


class Advisor:
    def __init__(self, domain: Domain) -> None:
        self._spec, questions = domain.spec, Questions(domain)
        # Each of the two may be accepted before the other, so each has its own part of the risk.
        risk = domain.spec.advice.risk / (2 if questions.listed and questions.alone else 1)
        self._identity = Identity(domain, questions, risk) if questions.listed else None
        self._form = Form(questions, risk) if questions.alone else None

    def advise(self, standing: Standing) -> Advice | None:
        advice = self._identity.advise(standing) if self._identity else None
        if not self._form or not isinstance(advice, Accept | None):
            return advice
        rest = self._form.advise(standing)
        if advice is None:
            return rest
        if isinstance(rest, Accept):
            return Accept(advice.listing, rest.values)
        return Accept(advice.listing, then=rest)

    def hints(self, advice: Advice | None, standing: Standing) -> list[str]:
        """What the caller is likeliest to say next, if the domain file asks for hints."""
        if not self._spec.advice.hints:
            return []
        question = advice.then if isinstance(advice, Accept) else advice
        if not isinstance(question, Request | Confirm):
            return []
        head, concepts, phrases = standing.head, standing.concepts, list[str]()
        for name in question.slots if isinstance(question, Request) else question.values:
            slot = self._spec.slots[name]
            held = [each.value for each in concepts[name].values] if name in concepts else []
            for value in chain(head.marginals.get(name, ()), held, slot.values[:MAX_HINTS]):
                phrases += [value, *slot.aliases.get(value, ())]
        return list(dict.fromkeys(phrases))[:MAX_HINTS]
