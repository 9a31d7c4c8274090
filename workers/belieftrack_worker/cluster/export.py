"""The log in Kafka as events, in an order that gives `replay` the worker's beliefs.

A worker applies an event only at its home topic and partition, in offset order there. It copies
a misplaced event home, so the copy is the one that counts.
"""

import heapq
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from hashlib import blake2b
from operator import attrgetter
from tempfile import TemporaryFile
from typing import Any

from belieftrack import Event, EventError, decode_event
from belieftrack.messages import AsrResult, SystemAction, TurnTimeout
from belieftrack_worker.cluster.connection import ClusterError, Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics, input_partitions
from belieftrack_worker.routing import ORIGIN_HEADER, home_input, home_partition

_STALL_SECONDS = 60
# In valid JSON a raw line break can only be white space.
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


class Log:
    """The input topics as they stand when read. `skipped` counts what a worker dead-letters."""

    def __init__(self, connection: Connection, topics: Topics, registry: Registry) -> None:
        self._connection, self._topics, self._registry = connection, topics, registry
        self.skipped: Counter[str] = Counter()
        self._partitions = input_partitions(connection, topics)

    def events(self, dialog_id: str | None = None) -> Iterator[tuple[Event, bytes]]:
        """Each event with its JSON on one line, for one dialog or for all."""
        timed_out = set()
        for event, line in self._in_order(dialog_id):
            if isinstance(event, TurnTimeout):
                timed_out.add((event.dialog_id, event.turn, event.missing))
            elif isinstance(event, SystemAction | AsrResult):
                half = "asr_result" if isinstance(event, AsrResult) else "system_action"
                if (event.dialog_id, event.turn, half) in timed_out:
                    self.skipped["late"] += 1
                    continue
            yield event, line

    def _in_order(self, dialog_id: str | None) -> Iterator[tuple[Event, bytes]]:
        """The events at home, and then the misplaced ones that no worker has copied yet."""
        copied = set()
        with TemporaryFile() as misplaced:
            for record in self._records(dialog_id):
                try:
                    line = self._registry.unframe(record.value or b"")
                    event = decode_event(line)
                except EventError:
                    self.skipped["malformed"] += 1
                    continue
                if dialog_id not in (None, event.dialog_id):
                    continue
                line = line.translate(_ONE_LINE).strip() + b"\n"
                home = self._topics.inputs[home_input(event)], self._home(event.dialog_id)
                if (record.topic, record.partition) != home:
                    misplaced.write(line)
                    continue
                if ORIGIN_HEADER in dict(record.headers):
                    copied.add(_digest(line))
                yield event, line
            misplaced.seek(0)
            yield from ((decode_event(ln), ln) for ln in misplaced if _digest(ln) not in copied)

    def _records(self, dialog_id: str | None) -> Iterator[Any]:
        """A partition at a time, with its two topics merged by time."""
        from kafka import KafkaConsumer, TopicPartition
        from kafka.errors import KafkaError

        numbers = range(self._partitions) if dialog_id is None else [self._home(dialog_id)]
        places = [[TopicPartition(name, n) for name in self._topics.inputs] for n in numbers]
        settings = self._connection.client_arguments() | {
            "isolation_level": "read_committed",
            "auto_offset_reset": "earliest",
            "allow_auto_create_topics": False,
            "fetch_max_wait_ms": 20,
        }
        try:
            with ExitStack() as stack:
                consumers = [stack.enter_context(KafkaConsumer(**settings)) for _ in range(2)]
                ends = consumers[0].end_offsets([place for pair in places for place in pair])
                for pair in places:
                    streams = map(_read, consumers, pair, map(ends.__getitem__, pair))
                    yield from heapq.merge(*streams, key=attrgetter("timestamp"))
        except KafkaError as error:
            raise ClusterError(f"Cannot read the input topics: {error}") from None

    def _home(self, dialog_id: str) -> int:
        return home_partition(dialog_id.encode(), self._partitions)


def dialog_events(
    connection: Connection, topics: Topics, registry: Registry, dialog_id: str
) -> list[Event]:
    """One dialog's events. Only its home partition is read."""
    return [event for event, _ in Log(connection, topics, registry).events(dialog_id)]


def _read(consumer: Any, place: Any, end: int) -> Iterator[Any]:
    consumer.assign([place])
    reached, moved = -1, time.monotonic()
    while (position := consumer.position(place, timeout_ms=_STALL_SECONDS * 1000) or 0) < end:
        if position > reached:
            reached, moved = position, time.monotonic()
        elif time.monotonic() - moved > _STALL_SECONDS:
            raise ClusterError(f"Kafka stopped answering, so {place.topic} was read only in part")
        records = consumer.poll(timeout_ms=200, max_records=5000).get(place, ())
        yield from (record for record in records if record.offset < end)


def _digest(line: bytes) -> bytes:
    return blake2b(line, digest_size=16).digest()
