"""One turn's result to its observations."""

from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Group, Observation, Turn
from belieftrack.evidence.observations import ERRORS_REPEAT
from belieftrack.evidence.turn import values_given
from belieftrack.matching import Matcher
from belieftrack.understanding.given import likelihood_of, may_be_read_back
from belieftrack.understanding.text import TextReader

# The chance of a change of mind when a slot that stands alone is given again: asked for, or not.
CHANGE_ASKED, CHANGE_UNASKED = 0.1, 0.5
ANSWERED = 0.9  # that a caller who was asked gave the slot, though the list does not show it


class Understanding:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        self.reader = TextReader(domain, matchers)
        self._matchers, self._stored = matchers, domain.spec.listed_slots
        self._echo = domain.spec.user.errors_repeat

    def observe(self, turn: Turn) -> Turn:
        """The turn with its text read, and with an observation for each slot in each view."""
        observations = {
            slot: [self._parsed(turn, slot, given)]
            for slot, given in values_given(turn.parsed).items()
        }
        spoken: list[Group] = []
        if turn.result.nbest:
            spoken, heard = self.reader.read(turn)
            for slot, observation in heard.items():
                observations.setdefault(slot, []).append(observation)
        for slot, views in observations.items():
            if slot not in self._stored or self._echo is not None:
                views[:] = [self._in_context(turn, slot, each) for each in views]
        return Turn(turn.number, turn.prompt, turn.result, turn.parsed, spoken, observations)

    def _parsed(self, turn: Turn, slot: str, given: dict[str, float]) -> Observation:
        known, asked = self._matchers[slot].known, slot in turn.prompt.requested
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
            usual = CHANGE_ASKED if slot in turn.prompt.requested else CHANGE_UNASKED
            change = max(change, usual * observation.stated)
        return replace(observation, change=change, echo=echo)
