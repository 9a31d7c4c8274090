"""Sending events to the input topics with kafka-python, as a dialog system would."""

from typing import Self

from belieftrack import Event, encode
from belieftrack_worker.cluster.connection import ClusterError, Connection
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.routing import home_input


class Sender:
    """Leaving the block waits until Kafka has taken every event, and raises if it refused one."""

    def __init__(self, connection: Connection, topics: Topics) -> None:
        from kafka import KafkaProducer

        self._producer = KafkaProducer(acks="all", **connection.client_arguments())
        self._inputs = topics.inputs
        self._failures: list[Exception] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: object, *details: object) -> None:
        if interruption:
            self._producer.close(timeout=1)
            return
        self._producer.flush()
        self._producer.close()
        self._raise_failure()

    def send(self, event: Event) -> None:
        from kafka.errors import KafkaError

        topic, key = self._inputs[home_input(event)], event.dialog_id.encode()
        try:
            self._producer.send(topic, encode(event), key).add_errback(self._failures.append)
        except KafkaError as error:
            self._failures.append(error)
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failures:
            raise ClusterError(f"Kafka did not take an event: {self._failures[0]}")
