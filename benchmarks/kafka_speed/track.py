"""One contender on topics of its own, and the two ways to time it."""

import asyncio
import gc
import random
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from threading import Thread
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import psutil
import uvloop
from aiokafka import AIOKafkaProducer
from confluent_kafka import Consumer, Producer, TopicPartition
from kafka import KafkaConsumer
from kafka import TopicPartition as Place

from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.topics import DEFAULT_PARTITIONS, Topics, prepare_topics
from benchmarks.kafka_speed.calls import SEED, TURNS
from tests.worker.rig import COMMAND, Worker, wait_until

_WARM_UP_TURNS = 400


class Speed(NamedTuple):
    turns_a_second: float
    cpu_us: float  # a turn, over all threads of all workers
    memory_mb: float  # resident, in the largest worker


class Track(ExitStack):
    """`contender` names a function in contenders.py. None is `belieftrack worker` as it ships."""

    def __init__(self, broker, folder, domain, calls, contender=None, workers=1):
        super().__init__()
        self._calls, self._address = calls, broker.address
        self._topics, connection = Topics(uuid4().hex[:8]), Connection(broker.address)
        prepare_topics(connection, self._topics)
        self.callback(self._delete_topics, connection)
        self._watcher = KafkaConsumer(**connection.client_arguments())
        self.callback(self._watcher.close)

        module = (sys.executable, "-m", f"{__package__}.contenders", contender)
        prefix, self.workers = self._topics.prefix, []
        for number in range(workers):
            # The long session lets the workers stay frozen while a backlog is written.
            worker = Worker(
                *(domain, broker.address, prefix, folder / f"{prefix}-{number}"),
                *("--session-timeout", 300),
                command=module if contender else COMMAND,
            )
            self.workers.append(self.enter_context(worker))
        if workers > 1:
            wait_until(self._balanced, "the workers to share the partitions")
        self._sent = 0
        self._send(_WARM_UP_TURNS, _WARM_UP_TURNS // TURNS)
        wait_until(self._done, "the first beliefs", patience=300)

    def drain(self, turns, live=1_000):
        """Work off a backlog."""
        for worker in self.workers:
            worker.freeze()
        self._send(turns, live)
        processes = [psutil.Process(worker.process.pid) for worker in self.workers]
        cpu, began = _cpu(processes), time.perf_counter()
        for worker in self.workers:
            worker.thaw()
        wait_until(self._done, "the backlog to clear", patience=900)
        took, cpu = time.perf_counter() - began, _cpu(processes) - cpu
        memory = max(process.memory_info().rss for process in processes)
        return Speed(turns / took, cpu / turns * 1e6, memory / 1e6)

    def latencies(self, rate, seconds):
        """Milliseconds from when each event was due to be sent until its belief was read.

        Events come at random moments, at `rate` a second, whether or not the worker keeps up.
        """
        reader = Consumer(
            {"bootstrap.servers": self._address, "group.id": "none", "enable.auto.commit": False}
        )
        reader.assign([TopicPartition(*place, end) for place, end in self._ends().items()])
        reader.poll(1)
        turns, due = list(self._calls.turns(int(rate * seconds), 1_000)), defaultdict(list)
        # A full collection in this process would be timed as if the worker had paused.
        gc.disable()
        Thread(target=uvloop.run, args=[self._pace(turns, rate, due)], daemon=True).start()
        self._sent += len(turns)
        times = []
        while len(times) < len(turns):
            belief = reader.poll(60)
            times.append(time.perf_counter() - due[belief.key()].pop(0))
        gc.enable()
        reader.close()
        return np.array(times) * 1e3

    async def _pace(self, turns, rate, due):
        """Like Java's client, aiokafka sends all partitions in one request. librdkafka does not."""
        async with AIOKafkaProducer(bootstrap_servers=self._address, max_batch_size=1 << 18) as out:
            await out.partitions_for(self._topics.asr_results)
            chance, moment = random.Random(SEED), time.perf_counter()
            for key, _, event in turns:
                moment += chance.expovariate(rate)
                while (wait := moment - time.perf_counter()) > 0:
                    await asyncio.sleep(max(wait, 0.001))
                due[key].append(moment)
                await out.send(self._topics.asr_results, event, key)

    def _send(self, turns, live):
        producer = Producer({"bootstrap.servers": self._address, "partitioner": "murmur2"})
        for number, (key, _, event) in enumerate(self._calls.turns(turns, live), 1):
            producer.produce(self._topics.asr_results, event, key)
            if not number % 2_000:
                producer.flush()
        producer.flush()
        self._sent += turns

    def _ends(self):
        places = [Place(self._topics.beliefs, number) for number in range(DEFAULT_PARTITIONS)]
        return self._watcher.end_offsets(places)

    def _done(self):
        for worker in self.workers:
            assert worker.child.running, worker.log.read_text()
        return sum(self._ends().values()) >= self._sent

    def _balanced(self):
        share = DEFAULT_PARTITIONS // len(self.workers)
        return all(w.is_ready() and w.metric("assigned_partitions") == share for w in self.workers)

    def _delete_topics(self, connection):
        with connection.admin() as admin:
            admin.delete_topics(list(self._topics.settings))


def _cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)
