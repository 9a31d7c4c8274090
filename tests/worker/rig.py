"""Real workers on a real broker, with a producer and a reader beside them."""

import json
import re
import shutil
import signal
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import KafkaError
from prometheus_client.parser import text_string_to_metric_families

from belieftrack import encode, replay
from belieftrack.messages.codec import decode_belief
from belieftrack_worker.cluster.topics import prepare_topics
from belieftrack_worker.processes import Child, free_port
from belieftrack_worker.routing import home_input

PATIENCE = 90
COMMAND = (sys.executable, "-m", "belieftrack_worker", "worker")


def wait_until(condition, what="the condition", patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return outcome


class Worker:
    """`belieftrack worker` in its own process. It can be started again on the same disk."""

    def __init__(self, domain, brokers, prefix, folder, *options, command=COMMAND):
        folder.mkdir(parents=True, exist_ok=True)
        self.port, self.data_dir, self.log = free_port(), folder / "state", folder / "worker.log"
        self.command = [
            *(*command, domain, "--brokers", brokers, "--prefix", prefix),
            *("--data-dir", self.data_dir, "--metrics-port", self.port, *options),
        ]
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.child = Child(list(map(str, self.command)), self.log)
        self.process = self.child.process

    def stop(self):
        """SIGTERM, and its exit status."""
        self.child.stop()
        return self.process.wait()

    def kill(self):
        self.process.kill()
        self.child.stop(grace=0)

    def wipe(self):
        self.kill()
        shutil.rmtree(self.data_dir)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def get(self, path):
        """The status and the text, or (None, "") while nothing listens."""
        try:
            opener = build_opener(ProxyHandler({}))
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def is_ready(self):
        assert self.child.running, self.log.read_text()
        return self.get("/readyz")[0] == 200

    def wait_ready(self):
        wait_until(self.is_ready, "/readyz")
        return self

    def partitions(self):
        return json.loads(re.findall(r"Serving partitions (\[.*\])", self.log.read_text())[-1])

    def metric(self, name, **labels):
        """The sum of the samples with this name, less its prefix, and these labels."""
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name.removeprefix("belieftrack_") == name
            and labels.items() <= sample.labels.items()
        )


class Reader:
    """All of a topic, as far as it has been read."""

    def __init__(self, connection, topic, partitions):
        self.consumer = KafkaConsumer(
            **connection.client_arguments(), auto_offset_reset="earliest", fetch_max_wait_ms=50
        )
        self.places = [TopicPartition(topic, number) for number in range(partitions)]
        self.consumer.assign(self.places)
        self.records = []

    def poll(self):
        fetched = self.consumer.poll(timeout_ms=50, max_records=10_000)
        new = [record for records in fetched.values() for record in records]
        self.records += new
        return new

    def read(self, at_least=0):
        """Read that many, and then to the end."""
        deadline = time.monotonic() + PATIENCE
        while len(self.records) < at_least:
            assert time.monotonic() < deadline, f"{len(self.records)} of {at_least} records came"
            self.poll()
        ends = self.consumer.end_offsets(self.places)
        while any(self.consumer.position(place) < end for place, end in ends.items()):
            self.poll()
        return self.records


class Rig(ExitStack):
    """One deployment's topics. Leaving it ends all that it started."""

    def __init__(self, connection, topics, folder, partitions=4):
        super().__init__()
        self.connection, self.topics, self.folder = connection, topics, folder
        self.counts = prepare_topics(connection, topics, partitions)
        self.partitions = self.counts[topics.changelog]
        self.workers = []
        self.producer = KafkaProducer(
            **connection.client_arguments(),
            linger_ms=5,
            batch_size=1 << 18,
            max_request_size=1 << 23,
        )
        self.callback(self.producer.close, 1)
        self.admin = self.enter_context(KafkaAdminClient(**connection.client_arguments()))
        self.beliefs = self.reader(topics.beliefs)
        self.dead_letters = self.reader(topics.dead_letters)
        self._published, self._counted = defaultdict(set), 0

    def reader(self, topic):
        reader = Reader(self.connection, topic, self.counts[topic])
        self.callback(reader.consumer.close)
        return reader

    def worker(self, domain, *options, altered=()):
        """Start a worker, which is missed after 3 s. `altered` names functions in altered.py."""
        command = (sys.executable, "-m", "tests.worker.altered", ",".join(altered), "worker")
        command, brokers = command if altered else COMMAND, self.connection.brokers
        folder = self.folder / f"worker-{len(self.workers)}"
        options = ("--session-timeout", 3, *options)
        worker = Worker(domain, brokers, self.topics.prefix, folder, *options, command=command)
        self.workers.append(self.enter_context(worker))
        return worker

    def send(self, events, **placing):
        """Send events to their topics, rightly keyed unless `placing` gives a key or partition."""
        for event in events:
            topic = self.topics.inputs[home_input(event)]
            self.producer.send(topic, encode(event), **{"key": event.dialog_id.encode(), **placing})
        self.producer.flush()

    def settle(self):
        """Wait until the workers have committed all the input, copies and timeouts included."""
        places = [TopicPartition(t, n) for t in self.topics.inputs for n in range(self.partitions)]

        def settled():
            assert any(worker.child.running for worker in self.workers), self.logs()
            with suppress(KafkaError):
                done = self.admin.list_group_offsets(self.topics.group)[self.topics.group]
                ends = self.beliefs.consumer.end_offsets(places)
                return all(at in done and done[at].offset >= end for at, end in ends.items())

        wait_until(settled, "the input to be committed")
        self.beliefs.read()
        return self.published()

    def wait_balanced(self, *workers):
        def balanced():
            shares = [
                worker.is_ready() and worker.metric("assigned_partitions") for worker in workers
            ]
            return all(shares) and sum(shares) == self.partitions

        wait_until(balanced, "the workers to share the partitions")

    def configure(self, topic, **settings):
        configs = {name.replace("_", "."): str(value) for name, value in settings.items()}
        resource = ConfigResource(ConfigResourceType.TOPIC, topic, configs)
        assert self.admin.alter_configs([resource]) == {"topic": {topic: "OK"}}

        def applied():
            found = self.admin.describe_configs([resource], config_filter="all")["topic"][topic]
            return all(found[name]["value"] == value for name, value in configs.items())

        wait_until(applied, "the new settings")
        time.sleep(0.2)  # the broker's logs learn of them last

    def compact(self):
        """Return once Kafka has compacted all that is in the changelog now."""
        topic = self.topics.changelog
        self.configure(
            topic, segment_ms=100, max_compaction_lag_ms=100, min_cleanable_dirty_ratio=0.0
        )
        reader = self.reader(topic)

        def mark():
            sent = [self.producer.send(topic, b"", b"mark", partition=n) for _, n in reader.places]
            return [receipt.get(PATIENCE).offset for receipt in sent]

        def compacted():
            mark()
            time.sleep(0.2)
            for place, offset in zip(reader.places, marks, strict=True):
                reader.consumer.seek(place, offset)
            reader.records.clear()
            return not any(record.offset == marks[record.partition] for record in reader.read())

        marks = mark()
        wait_until(compacted, "compaction")
        self.configure(topic, segment_ms=600_000, max_compaction_lag_ms=3_600_000)

    def logs(self):
        return [worker.log.read_text()[-2000:] for worker in self.workers]

    def published(self):
        """Each turn's distinct beliefs, as far as they have been read."""
        for record in self.beliefs.records[self._counted :]:
            self._published[record.key.decode(), decode_belief(record.value).turn].add(record.value)
        self._counted = len(self.beliefs.records)
        return self._published

    def collect(self, turns, patience=PATIENCE):
        """`published`, once it has that many turns or nothing has come for `patience` seconds."""
        deadline = time.monotonic() + patience
        while len(self.published()) < turns and time.monotonic() < deadline:
            assert any(worker.child.running for worker in self.workers), self.logs()
            if self.beliefs.poll():
                deadline = time.monotonic() + patience
        self.beliefs.read()
        return self.published()

    def assert_beliefs(self, expected):
        missing, different = compare(self.collect(len(expected)), expected)
        assert (missing, different) == (0, 0), self.logs()


def replayed(tracker, events):
    """What `Rig.published` should give."""
    return {(b.dialog_id, b.turn): {encode(b)} for b in replay(tracker, events)}


def compare(published, expected):
    """How many turns have no belief, and how many have one that replay does not give."""
    missing = len(expected.keys() - published.keys())
    return missing, sum(values != expected.get(turn) for turn, values in published.items())
