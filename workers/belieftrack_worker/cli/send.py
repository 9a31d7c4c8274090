import signal
import time
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import click
from msgspec.structs import replace

from belieftrack import Event
from belieftrack.offline.logs import read_events
from belieftrack_worker.cli._kafka import kafka_options
from belieftrack_worker.cli._options import EXISTING_FILE, option
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.sender import Sender
from belieftrack_worker.cluster.topics import Topics, input_partitions


@click.command()
@click.argument("events", type=EXISTING_FILE)
@option("--rate", type=click.FloatRange(0, min_open=True), help="Events a second, at most.")
@option("--repeat", is_flag=True, help="Go round until stopped, with new dialog ids each time.")
@kafka_options
def command(
    events: Path,
    rate: float | None,
    repeat: bool,
    connection: Connection,
    topics: Topics,
    registry: Registry,
) -> None:
    """Send a file of events to the input topics. If a line is bad, nothing is sent."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    total = sum(1 for _ in read_events(events))
    input_partitions(connection, topics)
    with Sender(connection, topics) as sender:
        start = time.monotonic()
        for sent, event in enumerate(_rounds(events) if repeat and total else read_events(events)):
            if rate:
                time.sleep(max(0, start + sent / rate - time.monotonic()))
            sender.send(event)
    click.echo(f"Sent {total:,} events", err=True)


def _rounds(path: Path) -> Iterator[Event]:
    while True:
        suffix = uuid4().hex[:8]
        for event in read_events(path):
            yield replace(event, dialog_id=f"{event.dialog_id}-{suffix}")
