"""Where an event belongs. Only there is it applied, so every worker sees it in the same order."""

from aiokafka.partitioner import murmur2

from belieftrack.messages import AsrResult, Event, TurnTimeout

# On a rerouted copy and on a dead letter: where the record was found, as TOPIC:PARTITION:OFFSET.
ORIGIN_HEADER = "origin"


def home_input(event: Event) -> int:
    """The event's place in `Topics.inputs`. A timeout goes with the event that it replaces."""
    if isinstance(event, TurnTimeout):
        return int(event.missing == "asr_result")
    return int(isinstance(event, AsrResult))


def home_partition(key: bytes, partitions: int) -> int:
    """The partition that Java's client picks for a dialog id."""
    return int(murmur2(key) & 0x7FFFFFFF) % partitions


def origin(topic: str, partition: int, offset: int) -> bytes:
    return f"{topic}:{partition}:{offset}".encode()
