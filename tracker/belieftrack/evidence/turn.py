"""One turn, understood: what was asked, and what may have been said."""

from typing import Literal, NamedTuple

from msgspec import Struct

from belieftrack.evidence.observations import Observation
from belieftrack.messages import AsrResult, Signal, SystemAct

Combination = tuple[tuple[str, str], ...]  # of (slot, value)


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
    denied: tuple[Combination, ...] = ()
    about: tuple[str, ...] = ()  # the slots that a yes is for, if not all that were read out


class Group(Struct, frozen=True, gc=False):
    """The distinct user actions of one shape, in the list's order. They exclude each other."""

    shape: Shape
    columns: list[list[str]]  # for each slot of the shape, each action's value
    p: list[float]  # what all groups leave of 1 is off the list
    by_value: dict[str, float] | None = None  # the same for a lone slot, where it is at hand


class Turn(Struct, frozen=True, gc=False):
    number: int
    prompt: Prompt
    result: AsrResult
    parsed: list[Group]  # from the sender's interpretations
    # Another view of the same utterance, from the recogniser's text. Each group is a marginal: one
    # slot's values, an answer or a denial. Groups do not exclude each other.
    spoken: list[Group] = []
    observations: dict[str, list[Observation]] = {}  # of the values given, from both views
    signals: list[Signal] = []
    lacking: tuple[str, ...] = ()  # the slots of which the caller has no value to give
    unfinished: tuple[str, ...] = ()  # those whose value they are in the middle of
    household: str = ""  # the surname of a caller who speaks for another
    namesake: bool = False  # whether a name came with "Jr.", or with talk of a relative


def values_given(groups: list[Group]) -> dict[str, dict[str, float]]:
    """For each slot, the probability of each value, summed over the list."""
    given: dict[str, dict[str, float]] = {}
    for group in groups:
        for slot, column in zip(group.shape.slots, group.columns, strict=True):
            if slot not in given and group.by_value:
                given[slot] = group.by_value
                continue
            given[slot] = masses = given.get(slot, {}).copy()
            for value, p in zip(column, group.p, strict=True):
                masses[value] = masses.get(value, 0.0) + p
    return given
