"""The records that one batch gives rise to."""

from collections import defaultdict
from collections.abc import Iterable

from aiokafka import ConsumerRecord, TopicPartition

from belieftrack_worker.remedies import Outgoing
from belieftrack_worker.routing import ORIGIN_HEADER, home_partition, origin
from belieftrack_worker.streaming.layout import Layout
from belieftrack_worker.streaming.records import Unsent

_MAX_CAUSE_BYTES = 1_000
_HEADROOM_BYTES = 2_000  # for a dead letter's headers and Kafka's own framing


class Outbox:
    def __init__(self, layout: Layout) -> None:
        self.records: defaultdict[TopicPartition, list[Outgoing]] = defaultdict(list)
        self._layout, self._topics = layout, layout.topics

    def add_beliefs(self, number: int, dialogs: Iterable[tuple[bytes, list[Unsent]]]) -> None:
        """`number` is the dialogs' own partition, which saves hashing when the counts agree."""
        topic, counts = self._topics.beliefs, self._layout.counts
        records = [(key, b.belief, b.headers()) for key, beliefs in dialogs for b in beliefs]
        if counts[topic] != self._layout.partitions:
            for record in records:
                place = TopicPartition(topic, home_partition(record[0], counts[topic]))
                self.records[place].append(record)
        elif records:
            self.records[TopicPartition(topic, number)] += records

    def add_event(self, side: int, number: int, event: Outgoing) -> None:
        self.records[TopicPartition(self._topics.inputs[side], number)].append(event)

    def reroute(self, received: ConsumerRecord, key: bytes, side: int, number: int) -> None:
        self.add_event(side, number, (key, received.value, [_origin(received)]))

    def add_dead_letter(self, received: ConsumerRecord, cause: str) -> None:
        """The original key and bytes, cut short only if the topic could not hold them."""
        key, value = received.key, received.value
        headers = [("cause", cause.encode(errors="replace")[:_MAX_CAUSE_BYTES]), _origin(received)]
        room = self._layout.dead_letter_bytes - _HEADROOM_BYTES
        if (size := len(key or b"") + len(value or b"")) > room:
            key, value = key and key[: room // 2], value and value[: room // 2]
            headers.append(("original_bytes", b"%d" % size))
        topic = self._topics.dead_letters
        place = TopicPartition(topic, received.partition % self._layout.counts[topic])
        self.records[place].append((key, value, headers))


def _origin(received: ConsumerRecord) -> tuple[str, bytes]:
    return ORIGIN_HEADER, origin(received.topic, received.partition, received.offset)
