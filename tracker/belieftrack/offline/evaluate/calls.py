"""Labelled calls, and what a tracker makes of each."""

from collections import defaultdict
from collections.abc import Iterable
from time import perf_counter

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.messages import AsrResult, Belief, Event, Label, Listing
from belieftrack.offline.replay import Replay
from belieftrack.understanding.vendors import read_vendor


class Call(Struct, frozen=True):
    dialog_id: str
    events: list[Event]
    listing: str | UnsetType | None  # None for a stranger; UNSET where no label says
    values: dict[str, str]  # the truth of the whole call, for the slots that are labelled
    turn_values: dict[int, dict[str, str]]  # at these turns, a slot left out is unstated
    goal: dict[str, str]  # what the top partition should equal

    def shortened(self, length: int) -> "Call":
        """The call as it would have been had the recogniser given so few entries."""
        return replace(self, events=[_shortened(event, length) for event in self.events])


class Outcome(Struct, frozen=True):
    """`beliefs` has one for each turn. `seconds` is what each took, without JSON."""

    call: Call
    beliefs: list[Belief]
    seconds: list[float] = []
    refused: int = 0

    @property
    def listings(self) -> list[Listing]:
        return self.beliefs[-1].listings if self.beliefs else []

    @property
    def p(self) -> float:
        """The first listing's probability at the end of the call."""
        return self.listings[0].p if self.listings else 0.0

    @property
    def right(self) -> bool:
        return bool(self.listings) and self.listings[0].id == self.call.listing


def labelled_calls(events: Iterable[Event], domain: Domain) -> tuple[list[Call], int]:
    """The calls that have a label and a result, and the number whose listing is in no row.

    Those count as strangers. A later label overrides an earlier one.
    """
    labels: dict[str, list[Label]] = defaultdict(list)
    dialogs: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if isinstance(event, Label):
            labels[event.dialog_id].append(event)
        else:
            dialogs[event.dialog_id].append(event)
    directory, spec = domain.directory, domain.spec
    named = {label.listing for each in labels.values() for label in each}
    rows = directory.first_rows(named) if directory else {}
    tracked = {
        *((spec.partitions.slots or spec.slots) if spec.partitions.root else spec.listed_slots)
    }.difference(spec.secrets)

    calls, missing = [], 0
    for dialog_id, heard in dialogs.items():
        if dialog_id not in labels or not any(isinstance(event, AsrResult) for event in heard):
            continue
        listing, values, turn_values = read_truth(labels[dialog_id])
        goal = (turn_values[max(turn_values)] if turn_values else {}) | values
        if directory is None:
            listing = UNSET
        elif listing in rows:
            goal = goal if goal.keys() & tracked else directory.row_values(rows[listing])
        elif isinstance(listing, str):
            listing, missing = None, missing + 1
        goal = {slot: value for slot, value in goal.items() if value and slot in tracked}
        calls.append(Call(dialog_id, heard, listing, values, turn_values, goal))
    return calls, missing


def track(tracker: Tracker, call: Call) -> Outcome:
    """Replay the call. A refused event is passed over, as the worker does."""
    log, refused, spent = Replay(tracker), 0, 0.0
    beliefs: list[Belief] = []
    seconds: list[float] = []
    for event in [*call.events, None]:
        start = perf_counter()
        try:
            new = log.feed(event) if event else list(log.finish())
        except EventError:
            new, refused = [], refused + 1
        spent += perf_counter() - start
        if new:
            beliefs += new
            seconds += [spent / len(new)] * len(new)
            spent = 0.0
    return Outcome(call, beliefs, seconds, refused)


def read_truth(
    labels: list[Label],
) -> tuple[str | UnsetType | None, dict[str, str], dict[int, dict[str, str]]]:
    """What one call's labels say: a `Call`'s `listing`, `values` and `turn_values`."""
    listing: str | UnsetType | None = UNSET
    values, turn_values = {}, {}
    for label in sorted(labels, key=lambda label: (label.turn is None, label.turn)):
        listing = listing if label.listing is UNSET else label.listing
        if label.values is not None and label.turn is not None:
            turn_values[label.turn] = label.values
        elif label.values:
            values.update(label.values)
    return listing, values, turn_values


def _shortened(event: Event, length: int) -> Event:
    if not isinstance(event, AsrResult):
        return event
    try:
        result = read_vendor(event)
    except EventError:
        return event
    return replace(
        result, nbest=result.nbest[:length], interpretations=result.interpretations[:length]
    )
