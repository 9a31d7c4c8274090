"""A log of events to beliefs, without Kafka."""

from collections.abc import Iterable, Iterator

from belieftrack.dialog import DialogState, Tracker, timeouts_due
from belieftrack.messages import Belief, Event


class Replay:
    """The dialogs of one log, fed an event at a time."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._states: dict[str, DialogState] = {}

    def feed(self, event: Event) -> list[Belief]:
        state, beliefs = self._tracker.step(self._states.get(event.dialog_id), event)
        self._states[event.dialog_id] = state
        return beliefs

    def finish(self) -> Iterator[Belief]:
        """The end of the log is a timeout for every event that is still awaited."""
        for dialog_id, state in self._states.items():
            for timeout in timeouts_due(state, dialog_id):
                yield from self.feed(timeout)


def replay(tracker: Tracker, events: Iterable[Event]) -> Iterator[Belief]:
    """The beliefs that the worker would publish for these events."""
    log = Replay(tracker)
    for event in events:
        yield from log.feed(event)
    yield from log.finish()
