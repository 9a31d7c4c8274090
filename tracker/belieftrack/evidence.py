"""One turn as both trackers see it: what was asked, and what may have been said."""

from typing import Literal, NamedTuple

from msgspec import Struct

from belieftrack.messages import AsrResult, SystemAct

ERRORS_REPEAT = 0.4  # the share of misheard values that come back the same at the next attempt

# The head of each directory slot's marginal distribution: slot -> value -> probability.
Marginals = dict[str, dict[str, float]]
# The slots in which the caller was clearly heard to give another value than the first listing's.
Misfits = dict[str, Literal["near", "far"]]


class Prompt(Struct, frozen=True, gc=False):
    """The system's acts, and what they ask for."""

    acts: list[SystemAct]
    requested: tuple[str, ...] = ()  # by `request` or `choose`
    spell: bool = False
    confirmed: dict[str, str] = {}  # what a yes or no refers to
    explicit: bool = False  # whether `confirmed` was put as a question
    restart: bool = False


class Shape(NamedTuple):
    """All that a user action says but for the values that it gives."""

    slots: tuple[str, ...] = ()
    answer: Literal["yes", "no"] | None = None
    denied: tuple[tuple[tuple[str, str], ...], ...] = ()  # each a combination of (slot, value)


class Group(Struct, frozen=True, gc=False):
    """The distinct user actions of one shape, in the list's order. They exclude each other."""

    shape: Shape
    columns: list[list[str]]  # for each slot of the shape, each action's value
    p: list[float]  # what all groups leave of 1 is off the list
    by_value: dict[str, float] | None = None  # the same for a lone slot, where it is at hand


class Factor(Struct, frozen=True, gc=False):
    """Evidence on one directory slot, as likelihood ratios against a value not among `values`."""

    slot: str
    values: list[str]
    ratios: list[float]
    unlisted: float  # the ratio for a caller whose value the directory does not give

    def ratio(self, value: str) -> float:
        if not value:
            return self.unlisted
        return self.ratios[self.values.index(value)] if value in self.values else 1.0


class Turn(Struct, frozen=True, gc=False):
    number: int
    prompt: Prompt
    result: AsrResult
    parsed: list[Group]  # from the sender's interpretations
    # Another view of the same utterance, from the recogniser's text. Each group is a marginal: one
    # slot's values, an answer or a denial. Groups do not exclude each other.
    spoken: list[Group] = []


def answers(groups: list[Group]) -> tuple[float, float]:
    """The probabilities of a yes and of a no."""
    yes = no = 0.0
    for group in groups:
        if group.shape.answer == "yes":
            yes += sum(group.p)
        elif group.shape.answer == "no":
            no += sum(group.p)
    return yes, no
