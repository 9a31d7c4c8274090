"""One partition of the two input topics, read as one stream in order of time.

Beliefs do not depend on that order. It keeps a backlog on one topic from piling up in the
dialogs' state while they wait for the other.
"""

from collections import deque

from aiokafka import ConsumerRecord, TopicPartition

from belieftrack_worker.remedies.transport import Consumer, Records

FETCH_BYTES = 1024 * 1024
_RECORD_OVERHEAD = 200


class Lane:
    """One topic's partition, and the records that are fetched but not yet taken."""

    def __init__(self, consumer: Consumer, place: TopicPartition, start: int) -> None:
        self.place = place
        self.queue: deque[ConsumerRecord] = deque()
        self._consumer, self._client = consumer, consumer.client
        self._position = start
        self._size = 0
        self._paused = True

    @property
    def offset(self) -> int:
        """Where the next record to be taken is. It steps over transaction markers and gaps."""
        if self.queue:
            return int(self.queue[0].offset)
        self._position = self._consumer.position_now(self.place) or self._position
        return self._position

    @property
    def lag(self) -> int | None:
        """None until Kafka has said where the partition ends."""
        end = self._client.last_stable_offset(self.place)
        return None if end is None else max(end - self.offset, 0)

    @property
    def answered(self) -> float:
        """When Kafka last answered a fetch."""
        return float(self._client.last_poll_timestamp(self.place)) / 1000

    def add(self, records: Records) -> None:
        self.queue.extend(records)
        self._size += _weigh(records)

    def regulate(self) -> None:
        """Fetch only while the buffer has room."""
        if self._paused != (self._size > FETCH_BYTES):
            self._paused = not self._paused
            (self._client.pause if self._paused else self._client.resume)(self.place)

    def taken(self, records: Records) -> None:
        self._size -= _weigh([record for record in records if record.topic == self.place.topic])
        self.regulate()


def take(first: Lane, second: Lane, limit: int) -> Records:
    """The oldest records, up to the point where a lane that Kafka has more for runs dry."""
    records: Records = []
    one, other = first.queue, second.queue
    while one and other and len(records) < limit:
        records.append((one if one[0].timestamp <= other[0].timestamp else other).popleft())
    rest, dry = (one, second) if one else (other, first)
    if rest and not dry.queue and dry.lag == 0:
        records += [rest.popleft() for _ in range(min(len(rest), limit - len(records)))]
    first.taken(records)
    second.taken(records)
    return records


def _weigh(records: Records) -> int:
    return sum(
        [r.serialized_value_size + r.serialized_key_size + _RECORD_OVERHEAD for r in records]
    )
