"""The Faust app, whose stream hands its agent one tenure after another."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import faust
from aiokafka.errors import KafkaError
from faust.tables import TableManager
from mode import Service

from belieftrack_worker import metrics
from belieftrack_worker.cluster.connection import ClusterError, Connection
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.remedies.table import Table
from belieftrack_worker.remedies.tasks import first_of
from belieftrack_worker.remedies.tenure import DeposedError, Tenure
from belieftrack_worker.remedies.transport import Consumer, Producer, Transport

_REBALANCE_SECONDS = 60


class Stream(faust.Stream[Any]):
    app: "App"

    async def each_tenure(self, work: Callable[[Tenure], Coroutine[Any, Any, None]]) -> None:
        """Run `work` whenever the worker owns partitions. Any fault ends the worker at once.

        Faust would restart the agent, and commit past the event that it failed on.
        """
        app = self.app
        try:
            while True:
                tenure = await app.tenures.get()
                with suppress(DeposedError):
                    await first_of(tenure.open(), tenure.ending.wait())
                    await first_of(work(tenure), tenure.keep_publishing(), tenure.keep_committing())
                    await tenure.commit()
                app.tenures.task_done()
        except Exception as error:
            app.fail(error)


class _Handover(Service):
    """Stands in for Faust's recovery, which resumes before it seeks, and reads record by record."""

    def __init__(self, app: "App", **options: Any) -> None:
        super().__init__(**options)
        self.app = app

    def on_partitions_revoked(self, revoked: Any) -> None:
        metrics.READY.set(0)

    async def on_rebalance(self, *assignment: Any) -> None:
        self.app.begin_tenure()


class _Tables(TableManager):
    app: "App"
    _recovery: Any

    async def on_start(self) -> None:
        """Faust sleeps for a second first, for tables that are declared late."""
        self._recovery = _Handover(self.app, beacon=self.beacon, loop=self.loop)
        await self._update_channels()


class App(faust.App):
    consumer: Consumer
    producer: Producer

    def __init__(
        self,
        connection: Connection,
        topics: Topics,
        partitions: int,
        folder: Path,
        session_timeout: float,
    ) -> None:
        super().__init__(
            topics.group,
            **connection.faust_arguments(),
            loop=asyncio.get_running_loop(),
            datadir=folder,
            broker_client_id="belieftrack",
            broker_session_timeout=session_timeout,
            broker_heartbeat_interval=min(0.5, session_timeout / 4),
            broker_rebalance_timeout=max(_REBALANCE_SECONDS, session_timeout),
            broker_request_timeout=max(_REBALANCE_SECONDS, session_timeout) + 5,
            producer_max_batch_size=256 * 1024,
            producer_request_timeout=_REBALANCE_SECONDS,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,  # it shows the table to anyone
            Stream=Stream,
            Table=Table,
            TableManager=_Tables,
        )
        self.tenures: asyncio.Queue[Tenure] = asyncio.Queue()
        self._tenure: Tenure | None = None
        self._topics, self._partitions = topics, partitions
        self._failure: asyncio.Future[None] = self.loop.create_future()
        self.inputs = self.topic(*topics.inputs, key_type=bytes, value_type=bytes)
        changelog = self.topic(topics.changelog, key_type=bytes, value_type=bytes, acks=False)
        self.dialogs: Any = self.Table(
            "dialogs", key_type=bytes, value_type=bytes, changelog_topic=changelog
        )

    async def run_until(self, stop: asyncio.Event, grace: float) -> None:
        """Serve, then finish the batch, commit and leave the group. A fault commits nothing."""
        try:
            await first_of(self._watch(), stop.wait(), asyncio.shield(self._failure))
        except Exception as error:
            with suppress(Exception):
                await asyncio.wait_for(self.consumer.client.stop(), 2)
            if isinstance(error, KafkaError):
                raise ClusterError(f"Kafka refused to go on: {error}") from None
            raise
        await asyncio.wait([asyncio.ensure_future(self.stop())], timeout=grace)
        if self._failure.done():
            self._failure.result()

    def fail(self, error: BaseException) -> None:
        if not self._failure.done():
            self._failure.set_exception(error)

    def begin_tenure(self) -> None:
        inputs, partitions = self._topics.inputs, self._partitions
        for topic in (*inputs, self._topics.changelog):
            if (count := self.consumer.topic_partitions(topic) or 0) > partitions:
                self.fail(ClusterError(f"{topic} grew from {partitions} to {count} partitions"))
                return
        self._tenure = Tenure(self.consumer, self.producer, self.dialogs, inputs, partitions)
        self.tenures.put_nowait(self._tenure)
        metrics.REBALANCES.add()
        metrics.PARTITIONS.set(len(self._tenure.numbers))

    async def _watch(self) -> None:
        await self.start()
        while not self.crashed:
            self.consumer.check()
            await asyncio.sleep(0.5)
        raise self.crash_reason or RuntimeError("Faust crashed")

    async def _consumer_wait_empty(self, consumer: Any, logger: Any) -> None:
        """Faust calls this before it gives up its partitions, in a rebalance or to stop."""
        if self._tenure:
            self._tenure.ending.set()
        await first_of(self.tenures.join(), asyncio.shield(self._failure))

    async def _wait_for_table_recovery_completed(self) -> bool:
        return False

    def _on_rebalance_when_stopped(self) -> None:
        """Faust would drop the connection under the last commit."""

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker, self)
