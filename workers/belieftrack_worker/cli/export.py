from typing import BinaryIO

import click

from belieftrack_worker.cli._kafka import kafka_options
from belieftrack_worker.cli._options import option
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.export import Log
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics


@click.command()
@option("--out", "-o", type=click.File("wb"), default="-", help="The file to write.")
@option("--dialog", help="Only the dialog with this id.")
@kafka_options
def command(
    out: BinaryIO, dialog: str | None, connection: Connection, topics: Topics, registry: Registry
) -> None:
    """Write the events in Kafka as a file for replay, train and evaluate.

    Timeouts and labels are included. Malformed and late events are counted and left out.
    """
    log = Log(connection, topics, registry)
    out.flush()  # An empty log still replaces the file, which click opens on first use.
    count = 0
    for _, line in log.events(dialog):
        out.write(line)
        count += 1
    skipped = "".join(f"; left out {n:,} {cause}" for cause, n in sorted(log.skipped.items()))
    click.echo(f"Exported {count:,} events{skipped}", err=True)
