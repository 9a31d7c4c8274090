"""A real single-node Apache Kafka on loopback, for the demo, the tests and the benchmarks."""

import os
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from belieftrack.errors import BeliefTrackError
from belieftrack_worker.jars import java_command
from belieftrack_worker.processes import Child, free_port

_CLUSTER_ID = "YmVsaWVmdHJhY2stZGVtbw"
_STARTED = b"Kafka Server started"
_START_SECONDS = 120


class BrokerError(BeliefTrackError):
    """The local broker cannot be started."""


class LocalBroker:
    """A broker that keeps its data in `data_dir` and can be stopped and started again.

    `properties` add to, or replace, the broker's own. `format_arguments` go to Kafka's
    `StorageTool format`, for example `--add-scram`. Without `quick_start` Java optimises fully, as
    it does for a broker in production.
    """

    def __init__(
        self,
        data_dir: Path,
        port: int | None = None,
        properties: Mapping[str, object] | None = None,
        format_arguments: Sequence[str] = (),
        quick_start: bool = True,
    ) -> None:
        self.data_dir = data_dir.resolve()
        self.port = port or free_port()
        self.controller_port = free_port()
        self.properties = dict(properties or {})
        self.log = self.data_dir / "broker.log"
        self._format_arguments, self._quick_start = format_arguments, quick_start
        self._child: Child | None = None
        # A second Kafka would damage the metadata log before it noticed the first.
        self._lock = FileLock(self.data_dir / "broker.lock", blocking=False, thread_local=False)

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.running

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once the broker is serving."""
        self._claim()
        with ExitStack() as on_failure:
            on_failure.callback(self.kill)
            settings = self._write_properties()
            if not (self.data_dir / "logs" / "meta.properties").exists():
                self._format(settings)
            self.log.write_bytes(b"")
            command = java_command("kafka.Kafka", settings, quick_start=self._quick_start)
            self._child = Child(command, self.log)
            deadline = time.monotonic() + _START_SECONDS
            while _STARTED not in self.log.read_bytes():
                if not self.running or time.monotonic() > deadline:
                    raise BrokerError(f"Kafka did not start: {self._fault()} (see {self.log})")
                time.sleep(0.1)
            on_failure.pop_all()

    def stop(self, grace: float = 30) -> None:
        if self._child is not None:
            self._child.stop(grace)
            self._child = None
        self._lock.release(force=True)

    def kill(self) -> None:
        """Stop at once, as in a crash."""
        self.stop(grace=0)

    def _claim(self) -> None:
        try:
            socket.create_server(("127.0.0.1", self.port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise BrokerError(f"Cannot listen on {self.address}: {reason}") from None
        try:
            self.data_dir.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise BrokerError(f"Another broker is using {self.data_dir}") from None
        except OSError as error:
            raise BrokerError(f"Cannot use {self.data_dir}: {error.strerror}") from None

    def _write_properties(self) -> Path:
        controller = f"127.0.0.1:{self.controller_port}"
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "log.dirs": self.data_dir / "logs",
            "listeners": f"CLIENT://{self.address},CONTROLLER://{controller}",
            "listener.security.protocol.map": "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "CLIENT",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "auto.create.topics.enable": "false",
            "log.cleaner.backoff.ms": 500,
            "log.cleaner.dedupe.buffer.size": 16 * 1024 * 1024,
            **self.properties,
        }
        text = "".join(f"{name}={value}\n" for name, value in properties.items())
        path = self.data_dir / "server.properties"
        # Java reads these files as Latin-1 with \uXXXX escapes.
        path.write_bytes(text.replace("\\", "\\\\").encode("latin-1", "backslashreplace"))
        return path

    def _format(self, settings: Path) -> None:
        arguments = ["format", "-t", _CLUSTER_ID, "-c", str(settings), *self._format_arguments]
        command = java_command("kafka.tools.StorageTool", *arguments)
        with self.log.open("wb") as log:
            if subprocess.run(command, stdout=log, stderr=log).returncode:
                raise BrokerError(f"Kafka cannot use {self.data_dir}: {self._fault()}")

    def _fault(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return next((line for line in lines if "Exception" in line), "it gave no reason")
