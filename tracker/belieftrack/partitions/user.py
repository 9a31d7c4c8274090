"""The user model: P(u|g,h,a), how likely each action is, and P(h'|u,h,a), what it adds to history.

A caller's action always fits their goal. Answering the question has weight 1, and an action that
departs from that has the lowest weight of the domain's [user] section that applies. Weights are
normalised over the plain answer and the shapes of action on the list.
"""

from functools import cache, lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from belieftrack.domain.spec import UserSpec
from belieftrack.evidence.turn import Shape
from belieftrack.packed import Floats
from belieftrack.partitions.recombination import Places


class History(NamedTuple):
    """The slots that the caller has stated, and those that they have said yes to."""

    stated: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()


class Question(NamedTuple):
    """The part of a prompt that bears on the goal."""

    requested: tuple[str, ...]
    confirmed: tuple[str, ...]
    explicit: bool


class Move(NamedTuple):
    """For one shape of action and each history: its probability, and the history that follows."""

    use: Floats
    successor: Places


class Plan(NamedTuple):
    moves: list[Move]  # for each shape on the list
    off_list: Places  # for each history, the one that follows an action off the list
    histories: tuple[History, ...]  # after the turn
    joint: bool  # whether any action on the list fills several slots
    actions: float  # how many the caller might have taken


@cache
def stay(histories: int) -> Move:
    """The move of evidence that is no action: it is certain, and each history stays as it is."""
    return Move(np.ones(histories), np.arange(histories))


@lru_cache(maxsize=4096)
def plan_turn(
    user: UserSpec,
    sizes: tuple[tuple[str, int], ...],
    requested: tuple[str, ...],
    confirmed: tuple[str, ...],
    explicit: bool,
    heard: tuple[Shape, ...],
    histories: tuple[History, ...],
) -> Plan:
    """All that follows from the shapes of a turn, whatever its values."""
    size = dict(sizes)
    requested = tuple(sorted(size.keys() & requested))
    question = Question(requested, confirmed, explicit and bool(confirmed))
    expected = [Shape(question.requested)] if question.requested else []
    if question.explicit:
        expected = [Shape(question.requested, "yes"), Shape(question.requested, "no")]
    shapes = tuple(dict.fromkeys([*expected, *heard]))

    totals = []
    for history in histories:
        weights = [(shape.answer, _weight(user, question, shape, history)) for shape in shapes]
        # One goal calls for yes or for no, never both.
        sides = [sum(w for answer, w in weights if answer != other) for other in ("yes", "no")]
        totals.append(max(sides))

    following: dict[History, int] = {}

    def successors(shape: Shape) -> Places:
        after = [_after(question, shape, history) for history in histories]
        return np.array([following.setdefault(history, len(following)) for history in after])

    moves = []
    for shape in heard:
        use = np.array([_weight(user, question, shape, history) for history in histories]) / totals
        moves.append(Move(use, successors(shape)))
    off_list = successors(Shape(question.requested))
    actions = sum(prod(float(size[slot]) for slot in shape.slots) for shape in shapes)
    joint = any(len(shape.slots) > 1 for shape in heard)
    return Plan(moves, off_list, tuple(following), joint, float(actions))


def _weight(user: UserSpec, question: Question, shape: Shape, history: History) -> float:
    reacts = bool(shape.answer or shape.denied or set(shape.slots) & set(question.confirmed))
    answers = set(question.requested) <= set(shape.slots) and reacts == question.explicit
    weights = [1.0 if answers else user.volunteer]
    for slot in shape.slots:
        if slot in question.requested or slot in question.confirmed:
            continue
        if slot in history.confirmed:
            weights.append(user.repeat_confirmed)
        elif slot in history.stated:
            weights.append(user.repeat)
        elif question.requested or question.explicit:
            weights.append(user.volunteer)
    return min(weights)


def _after(question: Question, shape: Shape, history: History) -> History:
    confirmed = {*history.confirmed, *(question.confirmed if shape.answer == "yes" else ())}
    return History(tuple(sorted({*history.stated, *shape.slots})), tuple(sorted(confirmed)))
