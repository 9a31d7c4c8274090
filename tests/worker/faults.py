"""Three workers under load, through one fault after another, checked against replay.

The tests run it briefly. At length: python -m tests.worker.faults [--turns N] [--seed S]
"""

import argparse
import logging
import random
import signal
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import confluent_kafka
import psutil

from belieftrack import Tracker, encode
from belieftrack.messages import AsrResult, Label, TurnTimeout
from belieftrack.offline.simulate import Noise, Script, simulate, write_domain
from belieftrack_worker.broker import LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.export import Log
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.processes import free_port
from belieftrack_worker.routing import home_input, home_partition
from tests.worker.link import Link
from tests.worker.rig import Rig, compare, replayed, wait_until

SCRIPT = Script(questions=[["first"], ["last"], ["city"], ["state"]] * 2)
CALL_SECONDS = 16  # so that calls live through the faults
DROPPED, REPEATED, KEYLESS, OVERTAKEN = 0.002, 0.02, 0.1, 0.1


class Report(NamedTuple):
    turns: int
    missing: int
    different: int
    repeats: int
    dropped: int
    timeouts: int
    resumed: dict[str, list[float]]


class Callers(Thread):
    """Sends calls at a steady rate, and mishandles some events as real producers do."""

    def __init__(self, rig, domain, rate, seed):
        super().__init__(daemon=True)
        self.turns, self.dropped, self.enough = set(), 0, Event()
        self._topics, self._domain, self._rate, self._seed = rig.topics, domain, rate, seed
        self._chance = random.Random(seed)
        self._producer = confluent_kafka.Producer(
            {
                "bootstrap.servers": rig.connection.brokers,
                "partitioner": "murmur2_random",
                "reconnect.backoff.max.ms": 200,
                "log_level": 0,
            }
        )

    def run(self):
        due, overtaken = time.monotonic(), []
        for wave in count(self._seed * 10_000):
            for event in self._wave(wave):
                if isinstance(event, AsrResult):
                    self.turns.add((event.dialog_id, event.turn))
                    due += 1 / self._rate
                    self.enough.wait(due - time.monotonic())
                if hasattr(event, "turn") and self._chance.random() < DROPPED:
                    self.dropped += 1
                elif self._chance.random() < OVERTAKEN:
                    overtaken.append(event)
                else:
                    self._send(event, *overtaken)
                    overtaken.clear()
            if self.enough.is_set():
                break
        self._send(*overtaken)
        self._producer.flush()

    def _wave(self, seed):
        """Many calls at once, a turn of each at a time."""
        turns = len(SCRIPT.questions)
        calls = self._rate * CALL_SECONDS // turns
        events = simulate(self._domain, calls, seed, Noise(length=10), SCRIPT)
        events = [event for event in events if not isinstance(event, Label)]
        return sorted(events, key=lambda event: getattr(event, "turn", turns - 1))

    def _send(self, *events):
        for event in events:
            for _ in range(1 + (self._chance.random() < REPEATED)):
                key = None if self._chance.random() < KEYLESS else event.dialog_id
                self._producer.produce(self._topics.inputs[home_input(event)], encode(event), key)
        self._producer.poll(0)


class Faults:
    """Each fault gives the seconds until every partition answered a new call again."""

    def __init__(self, rig, broker, link, workers):
        self._rig, self._broker, self._link, self._workers = rig, broker, link, workers
        self._probes = count()

    def kill(self, worker):
        worker.kill()
        return self._resumed(then=worker.start)

    def terminate(self, worker):
        worker.process.terminate()
        took = self._resumed()
        assert worker.stop() == 0
        worker.start()
        return took

    def freeze(self, worker):
        worker.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: psutil.Process(worker.process.pid).status() == psutil.STATUS_STOPPED)
        took = self._resumed()
        time.sleep(2)
        worker.thaw()
        wait_until(lambda: worker.metric("assigned_partitions") < self._rig.partitions / 2)
        return took

    def wipe(self, worker):
        worker.wipe()
        worker.start()
        return self._resumed()

    def restart_broker(self, worker):
        """Counted from when the broker serves again."""
        self._broker.kill()
        self._broker.start()
        return self._resumed()

    def slow_link(self, worker):
        """A round trip of 250 ms, and a worker killed in the middle of it."""
        self._link.delay = 0.125
        time.sleep(2)
        took = self.kill(worker)
        self._link.delay = 0
        return took

    def refuse_sends(self, worker):
        """All three exit. Counted from when they are started again."""
        self._rig.configure(self._rig.topics.beliefs, max_message_bytes=100)
        for each in self._workers:
            assert each.process.wait(60) == 1
            each.kill()
        self._rig.configure(self._rig.topics.beliefs, max_message_bytes=1_000_000)
        for each in self._workers:
            each.start()
        return self._resumed()

    def compact(self, worker):
        """The worker then leaves, so that others read the compacted changelog."""
        self._rig.compact()
        return self.terminate(worker)

    def freeze_compact_and_wipe(self, worker):
        """Every disk is wiped. Counted from when the workers are started again."""
        self.freeze(worker)
        self._rig.compact()
        for each in self._workers:
            each.wipe()
        for each in self._workers:
            each.start()
        return self._resumed()

    def _resumed(self, then=lambda: None):
        rig, began, probes = self._rig, time.monotonic(), {}
        while len(probes) < rig.partitions:
            name = f"probe-{next(self._probes)}"
            probes[home_partition(name.encode(), rig.partitions)] = AsrResult(name, 0, system=[])
        rig.send(probes.values())
        awaited = {probe.dialog_id.encode() for probe in probes.values()}

        def answered():
            while records := rig.beliefs.poll():
                awaited.difference_update(record.key for record in records)
                if not awaited or len(records) < 100:
                    break
            return not awaited

        wait_until(answered, "every partition to answer")
        took = time.monotonic() - began
        then()
        return took


NAMES = [name for name in vars(Faults) if not name.startswith("_")]


def run(folder, turns, rate, seed, session_timeout):
    """Every fault in a random order, again and again until that many turns have been sent."""
    chance, resumed = random.Random(seed), defaultdict(list)
    domain = write_domain(folder / "domain", 20_000, seed)
    tracker = Tracker.load(domain)
    with ExitStack() as stack:
        port = free_port()
        link = stack.enter_context(Link(port))
        through_link = {"advertised.listeners": f"CLIENT://127.0.0.1:{link.port}"}
        broker = LocalBroker(folder / "kafka", port, through_link)
        stack.callback(broker.kill)
        broker.start()
        rig = stack.enter_context(Rig(Connection(broker.address), Topics(), folder, partitions=6))
        options = ("--session-timeout", session_timeout)
        workers = [rig.worker(domain, *options, altered=["freezes_before_a_write"]) for _ in "abc"]
        faults, callers = (
            Faults(rig, broker, link, workers),
            Callers(rig, tracker.domain, rate, seed),
        )
        stack.callback(callers.enough.set)
        rig.wait_balanced(*workers)
        callers.start()
        while not resumed or len(callers.turns) < turns:
            for name in chance.sample(NAMES, len(NAMES)):
                resumed[name].append(getattr(faults, name)(chance.choice(workers)))
                rig.wait_balanced(*workers)
        callers.enough.set()
        callers.join()
        wait_until(lambda: callers.turns <= rig.settle().keys(), "the last timeouts")
        log = [event for event, _ in Log(rig.connection, rig.topics, Registry()).events()]
        expected, published = replayed(tracker, log), rig.settle()
        return Report(
            len(expected),
            *compare(published, expected),
            len(rig.beliefs.records) - len(published),
            callers.dropped,
            len({event for event in log if isinstance(event, TurnTimeout)}),
            resumed,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"turns": 100_000, "rate": 400, "seed": 1, "session-timeout": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    logging.getLogger("kafka").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        report = run(Path(folder), **vars(parser.parse_args()))
    print(", ".join(f"{name}: {getattr(report, name):,}" for name in Report._fields[:-1]))
    print("\n| fault | times | median s to resume | longest |\n| --- | ---: | ---: | ---: |")
    for name in NAMES:
        times = report.resumed[name]
        print(f"| {name} | {len(times)} | {statistics.median(times):.1f} | {max(times):.1f} |")
    raise SystemExit(bool(report.missing or report.different))


if __name__ == "__main__":
    main()
