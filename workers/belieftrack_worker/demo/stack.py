"""A broker and a worker in a temporary folder, all gone afterwards."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from belieftrack import BeliefTrackError
from belieftrack_worker.broker import LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.jars import KAFKA_VERSION
from belieftrack_worker.processes import Child, free_port

_START_SECONDS = 600


@dataclass(frozen=True)
class Stack:
    connection: Connection
    worker: Child
    log: Path

    def check_worker(self, deadline: float) -> None:
        if not self.worker.running or time.monotonic() > deadline:
            lines = self.log.read_text(errors="replace").splitlines()
            raise BeliefTrackError("\n".join(["The worker is not answering:", *lines[-10:]]))


@contextmanager
def local_stack(domain: Path, console: Console) -> Iterator[Stack]:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="belieftrack-demo-")))
        broker, port, log = LocalBroker(folder / "kafka"), free_port(), folder / "worker.log"
        # The data is thrown away, so neither process is given time to save it.
        cleanup.callback(broker.kill)
        options = {
            "brokers": broker.address,
            "connect-timeout": _START_SECONDS,
            "data-dir": folder / "state",
            "metrics-port": port,
            "partitions": 1,
        }
        # The worker goes first, to load while Kafka starts.
        worker = Child(_worker_command(domain, options), log, _own_environment())
        cleanup.callback(worker.stop, grace=0)
        broker.start()
        console.print(f"Apache Kafka {KAFKA_VERSION} is serving on {broker.address}")

        stack = Stack(Connection(broker.address), worker, log)
        deadline = time.monotonic() + _START_SECONDS
        with console.status("Starting a Faust worker (the first start compiles its code)"):
            while not _is_ready(port):
                stack.check_worker(deadline)
                time.sleep(0.1)
        console.print(f"A Faust worker is ready, with metrics on http://127.0.0.1:{port}/metrics")
        yield stack


def _worker_command(domain: Path, options: dict[str, object]) -> list[str]:
    flags = [f"--{name}={value}" for name, value in options.items()]
    return [sys.executable, "-P", "-m", "belieftrack_worker", "worker", str(domain), *flags]


def _own_environment() -> dict[str, str]:
    """Settings meant for the user's real cluster must not reach this worker."""
    return {key: value for key, value in os.environ.items() if not key.startswith("BELIEFTRACK_")}


def _is_ready(port: int) -> bool:
    link = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        link.request("GET", "/readyz")
        return link.getresponse().status == 200
    except OSError:
        return False
    finally:
        link.close()
