"""Calls in which the system says whatever the last belief advised."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.errors import DomainError
from belieftrack.messages import (
    Accept,
    AsrResult,
    Belief,
    Confirm,
    DialogEnd,
    Event,
    GiveUp,
    Label,
    Request,
    UserAct,
)
from belieftrack.offline.closed_loop.line import LENGTH, Line
from belieftrack.offline.simulate import Caller, Callers

TURN_CAP = 30
Ending = Literal["accepted", "wrong accept", "gave up", "turn cap"]
Hear = Callable[[str, int, UserAct, bool], AsrResult]  # as `Line.hear`


class Call(NamedTuple):
    success: bool
    ending: Ending
    turns: int
    events: list[Event]  # with labels, for `train` and `explain`


def play_calls(
    tracker: Tracker,
    error_rate: float,
    dialogs: int,
    seed: int = 0,
    strangers: float = 0.0,
    entries: int = LENGTH,
) -> Iterator[Call]:
    """The tracker is shown the first `entries` of each list."""
    domain = tracker.domain
    for_callers, for_line = np.random.default_rng([seed, round(error_rate * 1000)]).spawn(2)
    callers, line = Callers(domain, for_callers, strangers), Line(domain, for_line, error_rate)
    if mute := [slot for slot in domain.spec.slots if slot not in line.slots]:
        raise DomainError(
            f"Callers cannot be played for `{mute[0]}`: it has no `column` or `values`"
        )
    for number in range(dialogs):
        dialog_id = f"call-{seed}-{error_rate * 100:g}-{number}"
        yield play(tracker, callers.draw(), line.hear, dialog_id, entries)


def opening(tracker: Tracker) -> Request:
    """What the advice would ask before anything has been heard."""
    _, [belief] = tracker.step(None, AsrResult("opening", 0, system=[], status="no_input"))
    return belief.advice if isinstance(belief.advice, Request) else Request()


def play(
    tracker: Tracker, caller: Caller, hear: Hear, dialog_id: str, entries: int = LENGTH
) -> Call:
    events: list[Event] = []
    state, accepted = None, None
    question: Request | Confirm = opening(tracker)
    ending: Ending = "turn cap"
    for turn in range(TURN_CAP):
        [said] = caller.answer([question])
        result = hear(dialog_id, turn, said, isinstance(question, Request) and question.spell)
        result = replace(
            result, system=[question], interpretations=result.interpretations[:entries]
        )
        events += [result, Label(dialog_id, turn, values=dict(caller.stated), acts=[said])]
        state, [belief] = tracker.step(state, result)
        advice = belief.advice
        if isinstance(advice, Accept):
            accepted = advice.listing
            if accepted != caller.listing or not advice.values.items() <= caller.values.items():
                ending = "wrong accept"
                break
            advice = advice.then
        if advice is None or isinstance(advice, GiveUp | Accept):
            ending = "gave up" if advice else "accepted"
            break
        question = advice
    listing = caller.listing if tracker.domain.directory else UNSET
    events += [
        DialogEnd(dialog_id, turn + 1),
        Label(dialog_id, listing=listing, values=caller.stated),
    ]
    success = ending != "wrong accept" and accepted == caller.listing
    # A stranger's call ends before the form is reached.
    if accepted or not tracker.domain.directory:
        success &= _form_is_right(tracker, caller, belief)
    return Call(success, ending, turn + 1, events)


def _form_is_right(tracker: Tracker, caller: Caller, belief: Belief) -> bool:
    """The form counts even if it was not accepted: the heuristic rule is never sure enough."""
    held = {slot: each.values[0].value for slot, each in belief.concepts.items() if each.values}
    spec = tracker.domain.spec
    wanted = set(chain(*spec.advice.questions) if spec.advice.questions else spec.slots)
    return all(held.get(slot) == caller.values[slot] for slot in wanted - spec.listed_slots.keys())
