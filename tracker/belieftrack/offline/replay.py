"""A log of events to beliefs, without Kafka."""

import os
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

from belieftrack.dialog import DialogState, Tracker, decode_state, encode_state, timeouts_due
from belieftrack.messages import Belief, Event, TurnTimeout

_SPARE_DIALOGS = 256  # a call's label and repeats mostly come soon after its end


class Replay:
    """The dialogs of one log, fed an event at a time."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._states: dict[str, DialogState] = {}
        self._closed, self._room = _Shelf(), _SPARE_DIALOGS

    def feed(self, event: Event) -> list[Belief]:
        before = self._states.get(event.dialog_id) or self._make_room_for(event.dialog_id)
        state, beliefs = self._tracker.step(before, event)
        self._states[event.dialog_id] = state
        return beliefs

    def timeouts(self) -> list[TurnTimeout]:
        """The end of the log is a timeout for every event that is still awaited."""
        return [due for id_, state in self._states.items() for due in timeouts_due(state, id_)]

    def finish(self) -> Iterator[Belief]:
        for timeout in self.timeouts():
            yield from self.feed(timeout)

    def _make_room_for(self, dialog_id: str) -> DialogState | None:
        """Shelve the closed dialogs if they are many, and give this one's state if it is there."""
        if len(self._states) >= self._room:
            for closed in [id_ for id_, state in self._states.items() if state.closed]:
                self._closed.put(closed, self._states[closed])
                del self._states[closed]
            self._room = 2 * len(self._states) + _SPARE_DIALOGS
        return self._closed.get(dialog_id)


class _Shelf:
    """States in a nameless temporary file.

    A closed dialog cannot be forgotten: as in the worker, a result past its end goes on from it.
    """

    def __init__(self) -> None:
        self._places: dict[str, tuple[int, int]] = {}
        self._end = 0

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def put(self, dialog_id: str, state: DialogState) -> None:
        size = self._file.write(encode_state(state))
        self._places[dialog_id] = self._end, size
        self._end += size

    def get(self, dialog_id: str) -> DialogState | None:
        if dialog_id not in self._places:
            return None
        start, size = self._places[dialog_id]
        self._file.seek(start)
        stored = self._file.read(size)
        self._file.seek(0, os.SEEK_END)
        return decode_state(stored)


def replay(tracker: Tracker, events: Iterable[Event]) -> Iterator[Belief]:
    """The beliefs that the worker would publish for these events."""
    log = Replay(tracker)
    for event in events:
        yield from log.feed(event)
    yield from log.finish()
