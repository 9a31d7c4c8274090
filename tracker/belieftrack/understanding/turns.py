"""One turn's result to its observations."""

from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Evidence, Observation, Turn
from belieftrack.evidence.background import Background
from belieftrack.evidence.observations import ERRORS_REPEAT
from belieftrack.evidence.turn import values_given
from belieftrack.matching import Matcher
from belieftrack.understanding.given import likelihood_of, may_be_read_back
from belieftrack.understanding.text import Reading, TextReader

CHANGE_UNASKED = 0.5  # the chance of a change of mind, if a value is plainly given again unasked
ANSWERED = 0.9  # that a caller who was asked gave the slot, though the list does not show it
_NO_TEXT = Reading()


class Understanding:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        self.reader = TextReader(domain, matchers)
        self._matchers, self._stored = matchers, domain.spec.listed_slots
        self._echo = domain.spec.user.errors_repeat

    def observe(self, turn: Turn, evidence: Evidence, background: Background) -> Turn:
        """The turn with its text read, and with an observation for each slot in each view."""
        observations = {
            slot: [self._parsed(turn, slot, given)]
            for slot, given in values_given(turn.parsed).items()
        }
        read = self.reader.read(turn, evidence, background) if turn.result.nbest else _NO_TEXT
        for slot, views in read.observations.items():
            observations.setdefault(slot, []).extend(views)
        for slot, views in observations.items():
            if slot not in self._stored or self._echo is not None:
                views[:] = [self._in_context(turn, slot, each) for each in views]
        return Turn(
            turn.number,
            turn.prompt,
            turn.result,
            turn.parsed,
            read.spoken,
            observations,
            read.signals,
            read.lacking,
            read.unfinished,
            read.household,
            read.namesake,
        )

    def _parsed(self, turn: Turn, slot: str, given: dict[str, float]) -> Observation:
        known, asked = self._matchers[slot].known, slot in turn.prompt.requested
        if known.type.has_rules and not known.size:
            given = {value: p for value, p in given.items() if known.type.allows(value)}
        spelled = asked and turn.prompt.spell and known.type.by_sound
        keyed, unheard = turn.result.input == "dtmf", max(1 - sum(given.values()), 0.0)
        return Observation(
            turn.number,
            "keypad" if keyed else "spelled" if spelled else known.type.name,
            likelihood_of(given, known),
            ERRORS_REPEAT,
            stated=1 - unheard * (1 - ANSWERED * asked),
            said=may_be_read_back(given, slot in self._stored, least=0),
        )

    def _in_context(self, turn: Turn, slot: str, observation: Observation) -> Observation:
        change, echo = observation.change, observation.echo if self._echo is None else self._echo
        if slot not in self._stored:
            kind = self._matchers[slot].known.type
            asked = slot in turn.prompt.requested
            usual = kind.fickle if asked else CHANGE_UNASKED * observation.stated**3
            change = max(change, usual * observation.stated)
        return replace(observation, change=change, echo=echo)
