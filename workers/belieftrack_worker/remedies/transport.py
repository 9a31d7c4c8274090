"""Faust's consumer and producer, working on batches and on the agent's own event loop."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as stock
from mode import Service
from mode.utils.futures import maybe_async, notify

from belieftrack_worker.cluster.connection import ClusterError

Outgoing = tuple[bytes | None, bytes | None, Sequence[tuple[str, bytes]]]  # key, value, headers
Records = list[ConsumerRecord]

# Faust waits 1,500 ms, for which a partition that is resumed would stand idle.
_FETCH_WAIT_MS = 50


class Producer(stock.Producer):
    def _settings_extra(self) -> Mapping[str, Any]:
        # Without idempotence, a retry could land after a later write to the same key.
        return {"acks": "all", "enable_idempotence": True}

    async def deliver(
        self, records: Mapping[TopicPartition, list[Outgoing]]
    ) -> dict[TopicPartition, int]:
        """Return once Kafka has every record, with the offset of each partition's last one.

        Faust's own flush gives up after 100 ms, and its send only logs a refusal.
        """
        producer, now = self._ensure_producer(), time.time_ns() // 1_000_000
        sent = []
        try:
            for place, outgoing in records.items():
                batches = [producer.create_batch()]
                for key, value, headers in outgoing:
                    while not batches[-1].append(
                        timestamp=now, key=key, value=value, headers=list(headers)
                    ):
                        batches.append(producer.create_batch())
                for batch in batches:
                    receipt = await producer.send_batch(batch, place[0], partition=place[1])
                    sent.append((place, batch.record_count(), receipt))
            last = {}
            for place, count, receipt in sent:
                last[place] = (await receipt).offset + count - 1
        except KafkaError as error:
            raise ClusterError(
                f"Kafka did not take a write to {place.topic} ({type(error).__name__}). "
                "Nothing is lost: the events are read again after a restart"
            ) from None
        return last


class _OnTheLoop(stock.AIOKafkaConsumerThread):
    """Faust gives the client a thread, where each fetch waits for the interpreter's lock."""

    wait_for_shutdown = False
    start, stop = Service.start, Service.stop
    crash: Any = Service.crash
    _stop_futures = Service._stop_futures

    async def call_thread(self, fun: Any, *args: Any, **kwargs: Any) -> Any:
        return await maybe_async(fun(*args, **kwargs))

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> Any:
        client = super()._create_consumer(loop)
        client._fetch_max_wait_ms = _FETCH_WAIT_MS
        client._isolation_level = "read_committed"
        return client

    async def on_stop(self) -> None:
        if self._consumer is not None:
            await self._consumer.stop()

    async def on_partitions_revoked(self, revoked: Any) -> None:
        await self.consumer.on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: Any, generation_id: int = 0) -> None:
        client = self._ensure_consumer()
        client.pause(*client.assignment())
        await self.consumer.on_partitions_assigned(assigned, generation_id)


class Consumer(stock.Consumer):
    """The agent pulls its own records, so no queue holds any when a partition moves."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # aiokafka fetches again as soon as it is polled, and then not until the next poll. Held
        # back until the batch is nearly done, that fetch also brings what came in the meantime.
        self.fetching = asyncio.Event()

    async def on_started(self) -> None:
        fetcher = self.client._fetcher
        fetch = fetcher._proc_fetch_request

        async def fetch_later(*request: Any) -> Any:
            with suppress(asyncio.CancelledError):  # aiokafka expects a fetch to swallow it
                await self.fetching.wait()
                return await fetch(*request)

        fetcher._proc_fetch_request = fetch_later

    def _new_consumer_thread(self) -> _OnTheLoop:
        return _OnTheLoop(self, loop=self.loop, thread_loop=self.loop, beacon=self.beacon)

    def _get_tasks(self) -> Any:
        """Faust's timers commit and watch single messages, and none passes through it."""
        return ()

    @property
    def client(self) -> Any:
        return self._thread._ensure_consumer()

    @property
    def rejoining(self) -> bool:
        return bool(self.client._subscription.reassignment_in_progress)

    async def poll(self, wait: float) -> dict[TopicPartition, Records]:
        """All that has been fetched. Which partitions are read is set by pausing, not by a filter.

        aiokafka's own wait would last until the next assignment, which waits for the agent.
        """
        fetcher = self.client._fetcher
        self.fetching.set()
        if wait and not fetcher._records:
            waiter = fetcher._create_fetch_waiter()
            timer = self.loop.call_later(wait, notify, waiter)
            await waiter
            timer.cancel()
        else:
            await asyncio.sleep(0)
        if fetcher.error_future.done():
            fetcher.error_future.result()
        fetched = {} if self.rejoining else await self.client.getmany()
        if fetched:
            self.fetching.clear()
        return fetched

    def fetch_up_to(self, size: int) -> None:
        """Bytes from each partition in one round trip."""
        self.client._fetcher._max_partition_fetch_bytes = size

    def position_now(self, place: TopicPartition) -> int | None:
        state = self.client._subscription.subscription.assignment.state_value(place)
        return state.position if state.has_valid_position else None

    async def committed(self, places: Sequence[TopicPartition]) -> dict[TopicPartition, int]:
        """The group's offsets, whichever worker owns the partitions."""
        found = await self.client._coordinator.fetch_committed_offsets(places)
        return {place: found[place].offset if place in found else 0 for place in places}

    async def is_member(self, generation: int) -> bool:
        """Ask the group's coordinator whether this generation is still the current one."""
        coordinator = self.client._coordinator
        while coordinator.generation == generation:
            await coordinator.ensure_coordinator_known()
            if await coordinator._do_heartbeat():
                return bool(coordinator.generation == generation)
            await asyncio.sleep(0.1)
        return False

    def check(self) -> None:
        """Raise what the group's coordination has failed with, if it has."""
        self.client._coordinator.check_errors()


class Transport(stock.Transport):
    Consumer, Producer = Consumer, Producer
