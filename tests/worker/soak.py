"""A million dialogs through one worker, to see memory and disk level off.

Run it as: python -m tests.worker.soak [--dialogs N] [--rate R] [--ttl SECONDS]
"""

import argparse
import logging
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import confluent_kafka
import psutil
from msgspec.structs import replace

from belieftrack import Domain, encode
from belieftrack.messages import AsrResult, DialogEnd
from belieftrack.offline.simulate import Noise, Script, simulate, write_domain
from belieftrack_worker.broker import LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.topics import Topics
from tests.worker.rig import Rig, wait_until

CHUNK, SAMPLES = 1_000, 10


def megabytes(paths):
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total / 1e6


def soak(folder, dialogs, rate, ttl):
    """Each dialog has one turn. Every other one is ended, and the rest are abandoned."""
    domain, topics = write_domain(folder / "domain", 20_000), Topics()
    script = Script(questions=[["last"]], one_event=True)
    events = simulate(Domain.load(domain), CHUNK, 0, Noise(length=5), script)
    results = [event for event in events if isinstance(event, AsrResult)]
    with (
        LocalBroker(folder / "kafka") as broker,
        Rig(Connection(broker.address), topics, folder) as rig,
    ):
        worker = rig.worker(domain, "--dialog-ttl", ttl, "--session-timeout", 30).wait_ready()
        producer = confluent_kafka.Producer(
            {"bootstrap.servers": broker.address, "partitioner": "murmur2"}
        )
        print("| dialogs | stored | memory MB | disk MB | changelog MB |\n|" + " ---: |" * 5)
        for sent in range(CHUNK, dialogs + 1, CHUNK):
            due = time.monotonic() + CHUNK / rate
            for number, result in enumerate(results):
                name = f"{number}-{sent}"
                producer.produce(topics.asr_results, encode(replace(result, dialog_id=name)), name)
                if number % 2:
                    producer.produce(topics.system_actions, encode(DialogEnd(name, 1)), name)
            producer.flush()
            wait_until(lambda sent=sent: worker.metric("turns_total") >= sent - 5 * CHUNK)
            time.sleep(max(due - time.monotonic(), 0))
            if not sent % (dialogs // SAMPLES):
                row = (
                    sent,
                    worker.metric("stored_dialogs"),
                    psutil.Process(worker.process.pid).memory_info().rss / 1e6,
                    megabytes(worker.data_dir.rglob("*")),
                    megabytes(broker.data_dir.glob(f"logs/{topics.changelog}-*/*.log")),
                )
                print("|", " | ".join(f"{cell:,.0f}" for cell in row), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"dialogs": 1_000_000, "rate": 2_000, "ttl": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    logging.getLogger("kafka").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        soak(Path(folder), **vars(parser.parse_args()))
