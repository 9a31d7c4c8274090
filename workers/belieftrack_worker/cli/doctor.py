import sys
from itertools import chain
from pathlib import Path

import click

from belieftrack_worker.cli._kafka import kafka_options, partitions_option
from belieftrack_worker.cli._options import model_option
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.doctor import check_files, check_kafka, check_registry

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@click.argument("domain", type=click.Path(path_type=Path), required=False)
@model_option
@kafka_options
@partitions_option
def command(
    domain: Path | None,
    model: Path | None,
    connection: Connection,
    topics: Topics,
    registry: Registry,
    partitions: int,
) -> None:
    """Check the domain, the model, the broker, the topics and the permissions.

    Each finding says how to mend it. The exit status is 1 if a worker could not run.
    """
    failed = False
    for finding in chain(
        check_files(domain, model),
        check_kafka(connection, topics, partitions),
        check_registry(registry),
    ):
        level = click.style(f"{finding.level:5}", fg=_COLOURS[finding.level], bold=True)
        click.echo(f"{level} {finding.subject:12} {finding.text}")
        failed |= finding.level == "fail"
    sys.exit(failed)
