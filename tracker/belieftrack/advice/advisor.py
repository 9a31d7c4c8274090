"""One piece of advice from the two things a call may need: who is calling, and a filled form."""

from itertools import chain

from msgspec.structs import replace

from belieftrack.advice.asked import MAX_EXCUSES, is_aside
from belieftrack.advice.form import Form
from belieftrack.advice.identity import Identity
from belieftrack.advice.questions import Questions
from belieftrack.advice.standing import Standing
from belieftrack.advice.verifying import Verifier
from belieftrack.domain import Domain
from belieftrack.messages import Accept, Advice, Confirm, GiveUp, Request

MAX_HINTS = 100


class Advisor:
    def __init__(self, domain: Domain) -> None:
        self._spec, questions = domain.spec, Questions(domain)
        # Each of the two may be accepted before the other, so each has its own part of the risk.
        risk = domain.spec.advice.risk / (2 if questions.listed and questions.alone else 1)
        self._identity: Identity | Verifier | None = None
        if domain.spec.verify:
            self._identity = Verifier(domain.spec.verify, questions, risk)
        elif questions.listed:
            self._identity = Identity(domain, questions, risk)
        self._form = Form(questions, risk) if questions.alone else None

    def advise(self, standing: Standing) -> Advice | None:
        if standing.background.wants_agent:
            return GiveUp("agent")
        advice = self._by_belief(standing)
        if not (standing.turn.signals or standing.turn.unfinished):
            return advice
        if isinstance(advice, Accept):
            then = advice.then and (_same_again(standing) or advice.then)
            return replace(advice, then=then)
        return _same_again(standing) or advice

    def _by_belief(self, standing: Standing) -> Advice | None:
        advice = self._identity.advise(standing) if self._identity else None
        if not self._form or not isinstance(advice, Accept | None):
            return advice
        rest = self._form.advise(standing)
        if advice is None:
            return rest
        if isinstance(rest, Accept):
            return replace(advice, values=rest.values)
        return replace(advice, then=rest)

    def hints(self, advice: Advice | None, standing: Standing) -> list[str]:
        """What the caller is likeliest to say next, if the domain file asks for hints."""
        if not self._spec.advice.hints:
            return []
        question = advice.then if isinstance(advice, Accept) else advice
        if not isinstance(question, Request | Confirm):
            return []
        head, concepts, phrases = standing.head, standing.concepts, list[str]()
        for name in question.slots if isinstance(question, Request) else question.values:
            if name in self._spec.unspoken:
                continue
            slot = self._spec.slots[name]
            held = [each.value for each in concepts[name].values] if name in concepts else []
            for value in chain(head.marginals.get(name, ()), held, slot.values[:MAX_HINTS]):
                phrases += [value, *slot.aliases.get(value, ())]
        return list(dict.fromkeys(phrases))[:MAX_HINTS]


def _same_again(standing: Standing) -> Request | None:
    """The question that the caller is still answering, or has asked to hear again."""
    turn = standing.turn
    waiting = [
        slot
        for slot in turn.prompt.requested
        if slot not in turn.observations and slot not in turn.lacking
    ]
    slots = [*turn.unfinished] or (waiting if is_aside(turn) else [])
    if not slots or standing.asked(slots[0]).excused >= MAX_EXCUSES:
        return None
    return Request(slots, turn.prompt.spell, more=bool(turn.unfinished) or "wait" in turn.signals)
