"""A worker's time as the owner of its partitions: from one assignment to the next rebalance."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError, KafkaTimeoutError

from belieftrack_worker import metrics
from belieftrack_worker.remedies.inbox import FETCH_BYTES, Lane, take
from belieftrack_worker.remedies.table import CLAIM, Table, TablePartition
from belieftrack_worker.remedies.transport import Consumer, Outgoing, Producer, Records

log = logging.getLogger(__name__)

_BATCH_EVENTS = 200  # from each partition
_RESTORE_FETCH_BYTES = 8 * FETCH_BYTES  # on a slow link, round trips are what recovery waits for
_TICK_SECONDS = 0.05
_COMMIT_SECONDS = 0.2
_HOPS_TO_THE_WIRE = 5  # turns of the event loop in which aiokafka sends what it is given

Output = Mapping[TopicPartition, list[Outgoing]]
Offsets = dict[TopicPartition, int]


class DeposedError(Exception):
    """The tenure ended in the middle of a batch, which the next owner will do again."""


class Tenure:
    def __init__(
        self,
        consumer: Consumer,
        producer: Producer,
        table: Table,
        inputs: Sequence[str],
        partitions: int,
    ) -> None:
        self.table, self._producer, self._inputs = table, producer, inputs
        self.numbers = sorted({place.partition for place in consumer.assignment()})
        self.served: dict[int, TablePartition] = {}
        self.handled: Offsets = {}  # all output before these is acknowledged
        self.taken: Offsets = {}  # the same, but for the last batch, whose output may be on its way
        self.ending = asyncio.Event()
        self.busy = False  # whether the next batch is wanted at once, even if it is empty
        self._consumer, self._generation = consumer, consumer.app.consumer_generation_id
        self._restoring: dict[int, TablePartition] = {}
        self._lanes: dict[int, tuple[Lane, Lane]] = {}
        self._committed: Offsets = {}
        self._output: asyncio.Queue[tuple[Output, Offsets]] = asyncio.Queue()
        self._partitions = partitions
        self._began = time.monotonic()

    async def open(self) -> None:
        """Claim each partition, and start to read its changelog up to the claim."""
        client, changelog = self._consumer.client, self.table.changelog_topic_name
        claims = await self._producer.deliver(
            {TopicPartition(changelog, number): [CLAIM] for number in self.numbers}
        )
        # A deposed worker can write a claim too, but only the owner gets past this.
        await self._confirm()
        places = self._places(self.numbers)
        starts = await asyncio.gather(*map(client.position, places))
        self.handled = dict(zip(places, starts, strict=True))
        self.taken = self.handled.copy()
        self._consumer.fetch_up_to(_RESTORE_FETCH_BYTES)
        for place, epoch in claims.items():
            partition = TablePartition(self.table, place.partition, epoch)
            self._restoring[place.partition] = partition
            if partition.offset + 1 == epoch:
                partition.save(epoch)
            else:
                client.seek(place, partition.offset + 1)
                client.resume(place)

    async def batches(self) -> AsyncIterator[dict[int, Records]]:
        """Events by partition. Each batch, even an empty one, must be ended with `deliver`."""
        more, recovered = True, False
        while not self.ending.is_set():
            fetched = await self._consumer.poll(0 if more or self.busy else _TICK_SECONDS)
            for place, records in fetched.items():
                self._receive(place, records)
            if not recovered:
                recovered = await self._serve_restored()
            batch = {
                number: records
                for number, (first, second) in self._lanes.items()
                if (first.queue or second.queue) and (records := take(first, second, _BATCH_EVENTS))
            }
            more = any(len(records) == _BATCH_EVENTS for records in batch.values())
            yield batch
            if batch or fetched or not self.numbers:
                metrics.PROGRESS.set(time.time())
            elif recovered and all(lane.lag == 0 for lane in self._all_lanes()):
                metrics.PROGRESS.set(min(lane.answered for lane in self._all_lanes()))
        await self._output.join()

    async def deliver(self, output: Output, unstored: Output) -> None:
        """End a batch: write what is staged to the changelog and, unless we were deposed, go on.

        The output is published in the background, while the next batch is applied. Beliefs that
        are too large to be stored go first.
        """
        # A dialog's new record leaves out the beliefs of the last batch, so Kafka must have those.
        await self._output.join()
        await self.publish(unstored)
        written = await self._write_changelog()
        self.taken = self.taken | {lane.place: lane.offset for lane in self._all_lanes()}
        self._output.put_nowait((output, self.taken))
        for _ in range(_HOPS_TO_THE_WIRE if output else 1):
            await asyncio.sleep(0)
        if written:
            began = time.perf_counter()
            for place, offset in written.items():
                partition = self.served[place.partition]
                partition.save(max(offset, partition.offset))
            metrics.STAGE.observe(time.perf_counter() - began, "store")

    async def keep_publishing(self) -> None:
        while True:
            records, taken = await self._output.get()
            await self.publish(records)
            self.handled = taken
            self._output.task_done()

    async def publish(self, records: Output) -> None:
        if records:
            self._consumer.fetching.set()
            began = time.perf_counter()
            await self._producer.deliver(records)
            metrics.STAGE.observe(time.perf_counter() - began, "publish")

    async def keep_committing(self) -> None:
        while True:
            await self.commit()
            for side, name in enumerate(metrics.LAG.cells):
                metrics.LAG.set(sum(lanes[side].lag or 0 for lanes in self._lanes.values()), name)
            await asyncio.sleep(_COMMIT_SECONDS)

    async def commit(self) -> None:
        offsets = dict(self.handled.items() - self._committed.items())
        if offsets:
            # The group has moved on, and the next owner starts from the last commit.
            with suppress(CommitFailedError):
                await self._consumer.client.commit(offsets)
                self._committed |= offsets

    async def catch_up(self) -> None:
        """Return once every event that is in Kafka now has been applied, in every worker.

        The first round waits for misplaced events to be rerouted, and the second for their copies.
        """
        places = self._places(range(self._partitions))
        ends = await self._ends(places)
        while _behind(await self._consumer.committed(places), ends):
            await asyncio.sleep(_TICK_SECONDS)
        ends = await self._ends(list(self.handled))
        while _behind(self.handled, ends):
            await asyncio.sleep(_TICK_SECONDS / 5)

    async def _write_changelog(self) -> Offsets:
        changes = {p.changelog: records for p in self.served.values() if (records := p.changes())}
        if not changes:
            return {}
        began = time.perf_counter()
        last = await self._producer.deliver(changes)
        # A new owner reads up to its claim. So if nobody wrote since our last record, it will
        # find these too; if somebody did, one of us is deposed.
        if any(
            last[place] != self.served[place.partition].offset + len(records)
            for place, records in changes.items()
        ):
            await self._confirm()
        metrics.STAGE.observe(time.perf_counter() - began, "changelog")
        return last

    def _all_lanes(self) -> Iterable[Lane]:
        return chain.from_iterable(self._lanes.values())

    def _places(self, numbers: Iterable[int]) -> list[TopicPartition]:
        return [TopicPartition(topic, number) for number in numbers for topic in self._inputs]

    async def _ends(self, places: list[TopicPartition]) -> Offsets:
        while True:
            with suppress(KafkaTimeoutError):
                return dict(await self._consumer.client.end_offsets(places))

    async def _confirm(self) -> None:
        if not await self._consumer.is_member(self._generation):
            metrics.FENCED.add()
            log.warning("The group went on without this worker, which drops its batch and rejoins")
            raise DeposedError

    def _receive(self, place: TopicPartition, records: Records) -> None:
        if place.topic in self._inputs:
            lane = self._lanes[place.partition][self._inputs.index(place.topic)]
            lane.add(records)
            lane.regulate()
        elif partition := self._restoring.get(place.partition):
            partition.restore(records)
            metrics.RESTORED.add(len(records))

    async def _serve_restored(self) -> bool:
        """Start on each partition that has been restored. True once all have."""
        client = self._consumer.client
        for number, partition in list(self._restoring.items()):
            # Read to the very end. A deposed owner may have written a key again after our claim,
            # and compaction may have removed the earlier record before we came to it.
            end = client.highwater(partition.changelog) or 0
            if partition.offset >= max(partition.epoch, end - 1):
                client.pause(partition.changelog)
                if partition.offset > partition.epoch:
                    await self._confirm()
                self.served[number] = self._restoring.pop(number)
                places = self._places([number])
                first, second = (Lane(self._consumer, at, self.handled[at]) for at in places)
                self._lanes[number] = first, second
                first.regulate()
                second.regulate()
        metrics.RECOVERY_REMAINING.set(
            sum(max(p.epoch - p.offset, 0) for p in self._restoring.values())
        )
        if not self._restoring:
            self._consumer.fetch_up_to(FETCH_BYTES)
            took = time.monotonic() - self._began
            metrics.RECOVERY.observe(took)
            metrics.READY.set(1)
            log.info("Serving partitions %s, restored in %.1f s", self.numbers, took)
        return not self._restoring


def _behind(offsets: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]) -> bool:
    return any(offsets[place] < end for place, end in ends.items())
