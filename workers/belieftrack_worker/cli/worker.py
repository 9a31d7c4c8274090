import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from belieftrack_worker.cli._kafka import kafka_options, partitions_option
from belieftrack_worker.cli._options import F, domain_argument, model_option, option
from belieftrack_worker.streaming.settings import Settings


def _seconds(name: str, help: str) -> Callable[[F], F]:
    default = getattr(Settings, name.lstrip("-").replace("-", "_"))
    kind = click.FloatRange(0, min_open=True)
    return option(name, type=kind, default=default, metavar="SECONDS", help=help)


@click.command()
@domain_argument
@model_option
@option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="belieftrack-data",
    help="Holds the local copy of the dialogs' state. Workers can share it.",
)
@option(
    "--metrics-port",
    type=click.IntRange(0, 65535),
    default=Settings.metrics_port,
    help="Serves /metrics, /healthz and /readyz.",
)
@option("--metrics-host", default=Settings.metrics_host, help="0.0.0.0 opens that port to others.")
@_seconds("--turn-wait", "How long a result waits for a missing event.")
@_seconds("--dialog-ttl", "How long an idle dialog is kept.")
@_seconds("--reload-interval", "How often to look for a new directory or model.")
@_seconds("--session-timeout", "How long a silent worker keeps its partitions.")
@_seconds("--stall-timeout", "How long without progress before /healthz fails.")
@partitions_option
@kafka_options
def command(**options: Any) -> None:
    """Read events from Kafka and publish beliefs, until stopped.

    Workers with the same --prefix share the partitions between them.
    """
    from belieftrack_worker.streaming.worker import run

    # Below WARNING, the Kafka clients log the records that they carry.
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    # kafka-python warns that it cannot read the metadata of Faust's group members.
    logging.getLogger("kafka.admin").setLevel(logging.ERROR)
    for name in ("streaming", "reloads", "remedies.tenure"):
        logging.getLogger(f"belieftrack_worker.{name}").setLevel(logging.INFO)
    run(Settings(**options))
