"""Labelled events to calls: each turn as the trackers saw it, with the truth at that turn."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from belieftrack.concepts.mentions import read_mentions
from belieftrack.dialog import Model, Tracker
from belieftrack.domain import Domain
from belieftrack.evidence import Marginals, Turn
from belieftrack.messages import Event, Inform, Label
from belieftrack.offline.replay import replay

Truth = dict[str, str | None]  # None is unstated; a slot whose truth is not known is left out


class Moment(NamedTuple):
    turn: Turn
    marginals: Marginals
    unlisted: float
    truth: Truth
    given: dict[str, str]  # the values that the caller truly gave in this turn
    label: Label | None


class Call(NamedTuple):
    caller: str
    moments: list[Moment]

    def fold(self, folds: int) -> int:
        return int.from_bytes(blake2b(self.caller.encode(), digest_size=4).digest()) % folds


def read_calls(domain: Domain, events: Iterable[Event], model: Model | None = None) -> list[Call]:
    """The labelled calls. `model` is there for its text part."""
    events = list(events)
    labels: defaultdict[str, dict[int | None, Label]] = defaultdict(dict)
    for event in events:
        if isinstance(event, Label):
            labels[event.dialog_id][event.turn] = event
    seen: defaultdict[str, list[_Seen]] = defaultdict(list)

    def observe(turn: Turn, head: Head) -> None:
        seen[turn.result.dialog_id].append((turn, head.marginals, head.unlisted))

    tracker = Tracker(domain, Model(text=model and model.text, concepts=HEURISTIC), observe=observe)
    deque(replay(tracker, (event for event in events if event.dialog_id in labels)), maxlen=0)
    listings = _listings(domain, [label for call in labels.values() for label in call.values()])
    calls = [_label(turns, labels[dialog], listings) for dialog, turns in seen.items()]
    return [call for call in calls if any(moment.truth for moment in call.moments)]
