"""The dialogs of one Kafka partition."""

import time
from collections.abc import Iterator
from time import perf_counter

from aiokafka import ConsumerRecord
from msgspec.structs import replace

from belieftrack import DialogState, Event, EventError, decode_state, encode, encode_state
from belieftrack.dialog.pairing import timeouts_due, turns_heard_of
from belieftrack.limits import MAX_STATE_BYTES
from belieftrack.messages import AsrResult, TurnTimeout
from belieftrack.understanding.vendors import read_vendor
from belieftrack_worker import metrics
from belieftrack_worker.reloads import Version
from belieftrack_worker.remedies import TablePartition
from belieftrack_worker.routing import home_input
from belieftrack_worker.streaming.drift import observe_belief, observe_result, observe_unchanged
from belieftrack_worker.streaming.records import Record, Unsent, decode_record, encode_record

# No dialog has this id. Its `touched` is the time before which all dialogs have expired.
_EXPIRY_KEY = b""
_NEW_DIALOG, _ABSENT = DialogState(), Record(0)
_LOAD, _STEP, _ENCODE = (metrics.STAGE.cells[name] for name in ("load", "step", "encode"))


class Shard:
    def __init__(self, table: TablePartition) -> None:
        self.table = table
        self.handled = [0, 0]  # the output of all events before these offsets has been sent
        self.live = self.stored = 0
        # For each dialog that is held up: since when it has awaited the turns before a number.
        self.waits: dict[bytes, dict[int, float]] = {}
        self.stuck: set[bytes] = set()  # dialogs that refused a timeout, and so can only expire
        self.beliefs: dict[bytes, list[Unsent]] = {}  # to publish once the table is written
        self.overflow: list[tuple[bytes, list[Unsent]]] = []  # too large to be stored first
        marker = table.get(_EXPIRY_KEY)
        self._expired_before = decode_record(marker).touched if marker else 0.0
        self.sweep: Iterator[None] | None = self._take_stock(table.snapshot())

    def apply(
        self, key: bytes, stored: bytes | None, event: Event, at: ConsumerRecord, version: Version
    ) -> None:
        """Step the dialog, and stage its record and its beliefs."""
        began = perf_counter()
        old = _ABSENT if stored is None else decode_record(stored)
        before, unsent = _NEW_DIALOG, []
        if stored and old.touched >= self._expired_before:
            before = decode_state(old.state)
            if old.offset >= self.handled[old.input]:
                unsent = old.unsent
        loaded = perf_counter()
        if isinstance(event, AsrResult):
            event = read_vendor(event)  # the step would, but the metrics need its list too
        state, beliefs = version.tracker.step(before, event)
        stepped = perf_counter()
        _LOAD.observe(loaded - began)
        _STEP.observe(stepped - loaded)

        inherited = 0 if key in self.beliefs else len(unsent)
        if state is before:
            observe_unchanged(event)
            if not inherited:
                return
        headers = version.directory, version.model, at.timestamp, int((stepped - loaded) * 1e6)
        new = Record(
            touched=time.time(),
            live=not state.closed,
            waiting=turns_heard_of(state) > state.applied,
            input=home_input(event),
            offset=at.offset,
            state=encode_state(state),
            unsent=unsent + [Unsent(encode(belief), *headers) for belief in beliefs],
        )
        self._stage(key, new)
        self.stored += old is _ABSENT
        self.live += new.live - old.live
        if new.waiting:
            self._wait_for(key, state)
        elif old.waiting:
            self.waits.pop(key, None)

        metrics.REPUBLISHED.add(inherited)
        if isinstance(event, AsrResult) and state is not before:
            observe_result(event)
        for belief in beliefs:
            observe_belief(belief)
        _ENCODE.observe(perf_counter() - stepped)

    def _stage(self, key: bytes, record: Record) -> None:
        value, unsent = encode_record(record), record.unsent
        if len(value) > MAX_STATE_BYTES:
            value, unsent = encode_record(replace(record, unsent=[])), []
            if len(value) > MAX_STATE_BYTES:
                raise EventError(f"The dialog's state would pass {MAX_STATE_BYTES} bytes")
            self.overflow.append((key, record.unsent))
        self.table.put(key, value)
        self.beliefs[key] = unsent
        metrics.STATE_SIZE.observe(len(value))

    def overdue(self, since: float) -> bool:
        return any(min(waits.values()) <= since for waits in self.waits.values())

    def take_timeouts(self, since: float) -> Iterator[TurnTimeout]:
        """A timeout for each event that has been awaited since that moment, or longer."""
        for key, waits in list(self.waits.items()):
            horizons = [horizon for horizon, began in waits.items() if began <= since]
            if not horizons:
                continue
            if stored := self.table.get(key):
                due = timeouts_due(decode_state(decode_record(stored).state), key.decode())
                last = max(horizons)
                yield from (timeout for timeout in due if timeout.turn < last)
            for horizon in horizons:
                del waits[horizon]
            if not waits:
                del self.waits[key]

    def expire(self, cutoff: float) -> Iterator[None]:
        """Delete the dialogs last changed before `cutoff`, looking at one in each iteration.

        One that is held up stays until its timeouts have released its beliefs.
        """
        deleted = 0
        cutoff = before = max(cutoff, self._expired_before)
        for key, value in self.table.snapshot():
            if key and decode_record(value).touched < cutoff and (stored := self.table.get(key)):
                record = decode_record(stored)
                held = record.waiting and key not in self.stuck
                if held and record.touched >= self._expired_before:
                    before = min(before, record.touched)
                elif record.touched < cutoff:
                    self.table.put(key, None)
                    self.stuck.discard(key)
                    deleted += 1
                    self.stored -= 1
                    self.live -= record.live
                    metrics.EXPIRED.add()
            yield
        if deleted and before > self._expired_before:
            # A stale disk or a deposed owner can bring a dialog back. This tells it for dead.
            self._expired_before = before
            self.table.get(_EXPIRY_KEY)
            self.table.put(_EXPIRY_KEY, encode_record(Record(before)))

    def _take_stock(self, entries: Iterator[tuple[bytes, bytes]]) -> Iterator[None]:
        """Count the dialogs that earlier owners left, and find those that are held up."""
        for key, value in entries:
            record = decode_record(value)
            self.stored += key != _EXPIRY_KEY
            self.live += record.live
            if record.waiting and record.touched >= self._expired_before:
                self._wait_for(key, decode_state(record.state))
            yield

    def _wait_for(self, key: bytes, state: DialogState) -> None:
        self.waits.setdefault(key, {}).setdefault(turns_heard_of(state), time.monotonic())
