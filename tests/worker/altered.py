"""`belieftrack` with faults put in or remedies taken out: -m MODULE NAME,NAME worker ..."""

import asyncio
import os
import signal
import sys
import time
from contextlib import suppress

from aiokafka.producer.sender import SendProduceReqHandler
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread
from msgspec.structs import replace

from belieftrack import Tracker
from belieftrack_worker.cli import main
from belieftrack_worker.cluster.connection import ClusterError
from belieftrack_worker.remedies import App, TablePartition, Tenure, tenure, transport
from belieftrack_worker.streaming import shard


def _around(owner, name):
    """Replace a method by a function that gets the original first."""
    original = getattr(owner, name)
    return lambda wrapper: setattr(owner, name, lambda *a, **k: wrapper(original, *a, **k))


# Faults


def freezes_before_a_write():
    """After SIGUSR1, stop at the worst moment: with a batch worked out but not yet written."""
    armed = []
    signal.signal(signal.SIGUSR1, lambda *_: armed.append(True))

    @_around(TablePartition, "changes")
    def _(changes, self):
        if (records := changes(self)) and armed:
            armed.clear()
            os.kill(os.getpid(), signal.SIGSTOP)
        return records


def beliefs_never_arrive():
    @_around(SendProduceReqHandler, "do")
    async def _(send, self, node):
        if any(place.topic.endswith(".beliefs") for place in self._batches):
            await asyncio.Event().wait()
        await send(self, node)


def publishing_hangs():
    """Unlike `beliefs_never_arrive`, this leaves the way to the changelog open."""
    Tenure.publish = lambda self, records: asyncio.sleep(600 if records else 0)


def never_commits():
    Tenure.commit = lambda self: asyncio.sleep(0)


def commits_rarely():
    tenure._COMMIT_SECONDS = 600


def is_slow():
    @_around(Tracker, "step")
    def _(step, *arguments):
        time.sleep(0.002)
        return step(*arguments)


def has_a_bug():
    @_around(Tracker, "step")
    def _(step, self, state, event):
        if event.dialog_id.startswith("poison"):
            raise KeyError(event.dialog_id)
        return step(self, state, event)


# What stock Faust does in place of each remedy


def without_handover():
    """Partitions are given up while their batch is still under way, and nothing is committed."""
    App._consumer_wait_empty = lambda *_: asyncio.sleep(0)


def without_pausing():
    """Everything is fetched during recovery, and what is not wanted yet is thrown away."""
    transport._OnTheLoop.on_partitions_assigned = AIOKafkaConsumerThread.on_partitions_assigned

    @_around(Tenure, "_receive")
    def _(receive, self, place, records):
        with suppress(KeyError):
            receive(self, place, records)


def without_waiting_for_sends():
    @_around(Tenure, "publish")
    async def _(publish, self, records):
        await asyncio.wait([asyncio.ensure_future(publish(self, records))], timeout=0.1)


def without_waiting_for_the_last_batch():
    asyncio.Queue.join = lambda self: asyncio.sleep(0)


def without_exit_on_refusal():
    @_around(Tenure, "publish")
    async def _(publish, self, records):
        with suppress(ClusterError):
            await publish(self, records)


def without_stored_beliefs():
    @_around(shard, "encode_record")
    def _(encode, record):
        return encode(replace(record, unsent=[]))


def without_epochs():
    @_around(TablePartition, "__init__")
    def _(initialize, self, *arguments):
        initialize(self, *arguments)
        self._stamp, self._suffix = bytes(len(self._stamp)), b"@0"


def without_confirmation():
    Tenure._confirm = lambda self: asyncio.sleep(0)


def without_read_committed():
    @_around(transport._OnTheLoop, "_create_consumer")
    def _(create, self, loop):
        client = create(self, loop)
        client._isolation_level = "read_uncommitted"
        return client


if __name__ == "__main__":
    for name in sys.argv[1].split(","):
        globals()[name]()
    main(sys.argv[2:])
