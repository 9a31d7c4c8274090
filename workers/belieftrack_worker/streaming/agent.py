"""The agent's work during one tenure. docs/guarantees.md explains the order of its steps."""

import asyncio
import logging
import time
import traceback
from itertools import islice
from time import perf_counter

from aiokafka import ConsumerRecord

from belieftrack import EventError, decode_event, encode
from belieftrack.errors import LateEventError, StateError, safe_cause
from belieftrack.messages import TurnTimeout
from belieftrack_worker import metrics
from belieftrack_worker.cluster.framing import RegistryUnavailableError
from belieftrack_worker.reloads import Reloader
from belieftrack_worker.remedies import DeposedError, Outgoing, Tenure, first_of
from belieftrack_worker.routing import home_input, home_partition, origin
from belieftrack_worker.streaming.layout import Layout
from belieftrack_worker.streaming.outbox import Outbox
from belieftrack_worker.streaming.settings import Settings
from belieftrack_worker.streaming.shard import Shard

log = logging.getLogger(__name__)

_SWEEPS_PER_TTL = 4
_TICK_SECONDS = 0.1
_BREATH_SECONDS = 0.05  # heartbeats share the event loop with a long batch
_DECODE = metrics.STAGE.cells["decode"]


class Agent:
    def __init__(
        self, tenure: Tenure, settings: Settings, layout: Layout, reloader: Reloader
    ) -> None:
        self._tenure, self._settings, self._layout, self._reloader = (
            tenure,
            settings,
            layout,
            reloader,
        )
        self._shards: dict[int, Shard] = {}
        self._inputs = layout.topics.inputs
        self._partitions = layout.partitions
        self._breathe_at = 0.0

    async def work(self) -> None:
        try:
            await first_of(self._serve(), self._keep_time(), self._keep_counting())
        finally:
            for shard in self._shards.values():
                shard.sweep = None  # its iterator would keep RocksDB's files locked

    async def _serve(self) -> None:
        tenure, shards = self._tenure, self._shards
        async for batch in tenure.batches():
            if len(shards) < len(tenure.served):
                shards |= {n: Shard(table) for n, table in tenure.served.items() if n not in shards}
            outbox = Outbox(self._layout)
            self._breathe_at = perf_counter() + _BREATH_SECONDS
            for number, records in batch.items():
                await self._apply_all(number, records, outbox)
            self._sweep(batch)
            await self._deliver(batch, outbox)

    async def _apply_all(self, number: int, records: list[ConsumerRecord], outbox: Outbox) -> None:
        shard = self._shards[number]
        shard.handled = [self._tenure.taken[topic, number] for topic in self._inputs]
        for received in records:
            while not self._apply(shard, received, outbox):
                await asyncio.sleep(1)
                if self._tenure.ending.is_set():
                    raise DeposedError
            if perf_counter() > self._breathe_at:
                await asyncio.sleep(0)
                self._breathe_at = perf_counter() + _BREATH_SECONDS

    def _apply(self, shard: Shard, received: ConsumerRecord, outbox: Outbox) -> bool:
        """Apply, reroute or dead-letter one record. False means that it must be tried again."""
        began = perf_counter()
        try:
            event = decode_event(self._settings.registry.unframe(received.value or b""))
        except RegistryUnavailableError as error:
            log.warning("%s", error)
            return False
        except Exception as error:
            _refuse(received, error, outbox)
            return True
        _DECODE.observe(perf_counter() - began)

        key, side, number = event.dialog_id.encode(), home_input(event), received.partition
        stored = shard.table.get(key)
        home = number if stored else home_partition(key, self._partitions)
        if home != number or received.topic != self._inputs[side]:
            outbox.reroute(received, key, side, home)
            metrics.REROUTED.add()
            return True
        try:
            shard.apply(key, stored, event, received, self._reloader.version)
        except Exception as error:
            _refuse(received, error, outbox)
            if stored and isinstance(event, TurnTimeout):
                shard.stuck.add(key)
        return True

    def _sweep(self, batch: dict[int, list[ConsumerRecord]]) -> None:
        """Go on with any scan of the table, faster than events can add to it."""
        self._tenure.busy = False
        for number, shard in self._shards.items():
            if shard.sweep:
                steps = 32 + (_SWEEPS_PER_TTL + 2) * len(batch.get(number, ()))
                if len(list(islice(shard.sweep, steps))) < steps:
                    shard.sweep = None
                self._tenure.busy = True

    async def _deliver(self, batch: dict[int, list[ConsumerRecord]], outbox: Outbox) -> None:
        overflow, event_times = Outbox(self._layout), []
        for number in batch:
            shard = self._shards[number]
            if shard.overflow:
                overflow.add_beliefs(number, shard.overflow)
            outbox.add_beliefs(number, shard.beliefs.items())
            event_times += [b.event_time_ms for unsent in shard.beliefs.values() for b in unsent]
            shard.beliefs, shard.overflow = {}, []
        await self._tenure.deliver(outbox.records, overflow.records)
        if batch:
            now, events = time.time(), sum(map(len, batch.values()))
            for at in event_times:
                metrics.EVENT_TO_BELIEF.observe(max(now - at / 1000, 0))
            metrics.EVENTS.add(events)
            metrics.BATCH.observe(events)

    async def _keep_time(self) -> None:
        """Time out missing events and expire idle dialogs, but never because of a backlog."""
        settings, next_sweep = self._settings, 0.0
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            now, shards = time.monotonic(), self._shards.values()
            since, cutoff = now - settings.turn_wait, time.time() - settings.dialog_ttl
            idle = sum(shard.sweep is None for shard in shards) == len(self._tenure.numbers)
            sweep = idle and now > next_sweep
            if not sweep and not any(shard.overdue(since) for shard in shards):
                continue
            await self._tenure.catch_up()
            await self._time_out(since)
            if sweep:
                next_sweep = now + settings.dialog_ttl / _SWEEPS_PER_TTL
                for shard in shards:
                    shard.sweep = shard.expire(cutoff)
                self._tenure.table.remove_unused(settings.dialog_ttl)

    async def _time_out(self, since: float) -> None:
        outbox = Outbox(self._layout)
        for number, shard in self._shards.items():
            for timeout in shard.take_timeouts(since):
                event: Outgoing = (timeout.dialog_id.encode(), encode(timeout), [])
                outbox.add_event(home_input(timeout), number, event)
                metrics.TIMEOUTS.add(1, timeout.missing)
        await self._tenure.publish(outbox.records)

    async def _keep_counting(self) -> None:
        while True:
            shards = self._shards.values()
            metrics.LIVE_DIALOGS.set(max(sum(shard.live for shard in shards), 0))
            metrics.STORED_DIALOGS.set(sum(shard.stored for shard in shards))
            metrics.WAITING_DIALOGS.set(sum(len(shard.waits) for shard in shards))
            metrics.STORE_SIZE.set(sum(shard.table.size for shard in shards))
            await asyncio.sleep(0.5)


def _refuse(received: ConsumerRecord, error: Exception, outbox: Outbox) -> None:
    """Dead-letter an event, unless the fault lies with the worker's state or its machine."""
    if isinstance(error, StateError | MemoryError | OSError):
        raise error
    cause = safe_cause(error)
    if isinstance(error, LateEventError):
        reason = "late"
        metrics.LATE.add()
    elif isinstance(error, EventError):
        reason = "invalid"
    else:
        reason = "internal"
        frames = "".join(traceback.format_tb(error.__traceback__))
        place = origin(received.topic, received.partition, received.offset).decode()
        log.error("%s, on the event at %s\n%s", cause, place, frames)
    outbox.add_dead_letter(received, cause)
    metrics.DEAD_LETTERS.add(1, reason)
