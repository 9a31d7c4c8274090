"""One piece of advice from the two things a call may need: who is calling, and a filled form."""

from itertools import chain

from msgspec import Struct

from belieftrack.dialog.advice.form import Checks, Form
from belieftrack.dialog.advice.identity import Identity, Lead
from belieftrack.dialog.advice.notes import Notes, NoteTaker
from belieftrack.dialog.advice.questions import Questions
from belieftrack.domain import Domain
from belieftrack.evidence import Misfits, Turn
from belieftrack.messages import Accept, Advice, ConceptBelief, Confirm, Request
from belieftrack.partitions import Head
from belieftrack.understanding.text import Language

MAX_HINTS = 100


class AdviceState(Struct, frozen=True, gc=False, array_like=True):
    notes: Notes = {}
    lead: Lead | None = None
    checks: Checks = {}


_NEW_DIALOG = AdviceState()


class Advisor:
    """It notes what the system did say, so an application is free to ignore any advice."""

    def __init__(self, domain: Domain) -> None:
        self._spec = spec = domain.spec
        language = Language.load(spec.language, domain.folder)
        questions = Questions(spec, language)
        # Each of the two may be accepted before the other, so each has its own part of the risk.
        risk = spec.advice.risk / (2 if questions.listed and questions.alone else 1)
        self._note_taker = NoteTaker(spec, language)
        self._identity = Identity(domain, questions, risk) if questions.listed else None
        self._form = Form(questions, risk) if questions.alone else None

    def advise(
        self,
        state: AdviceState | None,
        turn: Turn,
        head: Head,
        concepts: dict[str, ConceptBelief],
        misfits: Misfits,
    ) -> tuple[AdviceState, Advice | None]:
        state = state or _NEW_DIALOG
        notes, echo = self._note_taker.add(state.notes, turn)
        lead, checks, advice = None, state.checks, None
        if self._identity:
            lead, advice = self._identity.advise(state.lead, notes, echo, head, misfits)
        if self._form and (advice is None or isinstance(advice, Accept)):
            checks, rest = self._form.advise(checks, notes, turn, head, concepts)
            if advice is None:
                advice = rest
            elif isinstance(rest, Accept):
                advice = Accept(advice.listing, rest.values)
            else:
                advice = Accept(advice.listing, then=rest)
        return AdviceState(notes, lead, checks), advice

    def hints(
        self, advice: Advice | None, head: Head, concepts: dict[str, ConceptBelief]
    ) -> list[str]:
        """What the caller is likeliest to say next, if the domain file asks for hints."""
        if not self._spec.advice.hints:
            return []
        question = advice.then if isinstance(advice, Accept) else advice
        if not isinstance(question, Request | Confirm):
            return []
        phrases: list[str] = []
        for name in question.slots if isinstance(question, Request) else question.values:
            slot = self._spec.slots[name]
            held = [each.value for each in concepts[name].values] if name in concepts else []
            for value in chain(head.marginals.get(name, ()), held, slot.values[:MAX_HINTS]):
                phrases += [value, *slot.aliases.get(value, ())]
        return list(dict.fromkeys(phrases))[:MAX_HINTS]
