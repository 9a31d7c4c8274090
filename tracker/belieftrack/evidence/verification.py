"""Which slots of `[verify]` the caller has shown that they know."""

from collections.abc import Iterator

from msgspec.structs import replace

from belieftrack.domain.spec import VerifySpec
from belieftrack.evidence.observations import NO_EVIDENCE, VOLUNTEERED, Evidence, Observation
from belieftrack.evidence.turn import Prompt, Turn
from belieftrack.messages import Choose

LEAST_MEANT = 0.2  # the chance that the caller meant the row's value, were they a stranger
_HEARD = 20.0  # the likelihood ratio of an attempt that is at least near to a value


class Verification:
    def __init__(self, spec: VerifySpec) -> None:
        self.slots, self.need, self.attempts = spec.slots, spec.needed, spec.attempts

    def screen(self, prompt: Prompt) -> Prompt:
        """To agree with a value that the system read out is not to know it."""
        confirmed = {slot: v for slot, v in prompt.confirmed.items() if slot not in self.slots}
        acts = [
            replace(act, options=[]) if type(act) is Choose and act.slot in self.slots else act
            for act in prompt.acts
        ]
        explicit = prompt.explicit and bool(confirmed)
        return replace(prompt, acts=acts, confirmed=confirmed, explicit=explicit)

    def count(self, guesses: dict[str, int], turn: Turn, before: Evidence) -> dict[str, int]:
        """The attempts at each slot, with this turn's."""
        guesses = guesses.copy()
        for slot in self.slots:
            made, earlier = guesses.get(slot, 0), [*before.get(slot, NO_EVIDENCE).posterior][:1]
            for view in turn.observations.get(slot, [])[-1:]:
                is_given = slot in turn.prompt.requested or view.stated >= VOLUNTEERED
                is_repeated = made >= self.attempts and [view.leader] == earlier
                guesses[slot] = made + (is_given and not (view.joins or is_repeated))
        return guesses

    def shown(
        self, evidence: Evidence, guesses: dict[str, int], row: dict[str, str]
    ) -> Iterator[str]:
        """The slots in which a whole attempt, within the limit, gave the row's value."""
        for slot in self.slots:
            heard, value = evidence.get(slot, NO_EVIDENCE), row.get(slot, "")
            is_meant = heard.posterior.get(value, 0.0) >= LEAST_MEANT
            is_given = is_meant and any(_gives(each, value) for each in heard.observations)
            if is_given and guesses.get(slot, 0) <= self.attempts:
                yield slot


def _gives(observation: Observation, value: str) -> bool:
    is_whole = observation.gives_value and not observation.unfinished
    return is_whole and observation.likelihood.ratio(value) > _HEARD
