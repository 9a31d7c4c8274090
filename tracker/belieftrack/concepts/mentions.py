"""What one turn says of each concept. A concept that it does not touch is never looked at."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from belieftrack.evidence.turn import Prompt, Turn, values_given
from belieftrack.messages import (
    AsrResult,
    Choose,
    Confirm,
    ImplicitConfirm,
    Mention,
    NoResult,
    Request,
)

Distributions = dict[str, dict[str, float]]  # slot -> value -> probability

# The paper's five types of system action on a concept. Of several, the earliest here counts.
Action = Literal["confirm", "implicit_confirm", "request", "mention", "none"]
ACTIONS: tuple[Action, ...] = get_args(Action)

Role = Literal["confirm", "choose", "implicit_confirm", "mention", "no_result"]
ROLES: tuple[Role, ...] = get_args(Role)
_ROLES: dict[type, Role] = {
    Confirm: "confirm",
    ImplicitConfirm: "implicit_confirm",
    Mention: "mention",
    NoResult: "no_result",
}
# The claim to a place of a value that the system said, beside the probabilities of values heard.
_PROMPT_WEIGHTS = dict(zip(ROLES, (0.9, 0.1, 0.3, 0.05, 0.05), strict=True))


class Mentions(Struct, gc=False):
    """One concept in one turn. Probabilities are summed over the list, by value."""

    requested: bool = False
    prompted: dict[str, Role] = {}  # the values that the system said
    parsed: dict[str, float] = {}
    spoken: dict[str, float] = {}
    denied: dict[str, float] = {}
    cued: dict[str, float] = {}  # by the lexicon

    @property
    def action(self) -> Action:
        roles = self.prompted.values()
        if "confirm" in roles or "choose" in roles:
            return "confirm"
        if "implicit_confirm" in roles:
            return "implicit_confirm"
        return "request" if self.requested else "mention" if roles else "none"

    @property
    def asked(self) -> bool:
        return self.requested or self.action == "confirm"

    def ranked(self) -> Iterable[str]:
        """The values of this turn, from the likeliest."""
        weights = self.parsed
        if self.spoken or self.cued or self.prompted:
            weights = weights.copy()
            prompted = [(value, _PROMPT_WEIGHTS[role]) for value, role in self.prompted.items()]
            for value, p in [*self.spoken.items(), *self.cued.items(), *prompted]:
                weights[value] = weights.get(value, 0.0) + p
        shares = list(weights.values())
        if shares == sorted(shares, reverse=True):  # as a list usually comes, and much faster
            return weights
        return sorted(weights, key=weights.__getitem__, reverse=True)


def read_mentions(turn: Turn) -> defaultdict[str, Mentions]:
    """The concepts that the system or the caller touched."""
    touched: defaultdict[str, Mentions] = defaultdict(Mentions)
    for slot in turn.prompt.requested:
        touched[slot].requested = True
    for act in turn.prompt.acts:
        if type(act) is Choose:
            touched[act.slot].prompted.update(dict.fromkeys(filter(None, act.options), "choose"))
        elif role := _ROLES.get(type(act)):
            for slot, value in act.values.items():  # type: ignore[union-attr]
                if value and touched[slot].prompted.get(value) != "confirm":
                    touched[slot].prompted[value] = role
    for slot, given in values_given(turn.parsed).items():
        touched[slot].parsed = given
    for slot, given in values_given(turn.spoken).items():
        touched[slot].spoken = given
    for group in turn.parsed or turn.spoken:
        for combination in group.shape.denied:
            for slot, value in combination:
                denied = touched[slot].denied
                denied[value] = denied.get(value, 0.0) + sum(group.p) / len(combination)
    return touched


def is_silent(result: AsrResult) -> bool:
    """A turn in which nothing was recognised says nothing of any concept."""
    return not (result.nbest or result.interpretations)


def is_open(prompt: Prompt) -> bool:
    return not prompt.requested and any(type(act) is Request for act in prompt.acts)
