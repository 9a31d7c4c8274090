import signal
import time
from contextlib import suppress
from pathlib import Path

import click

from belieftrack_worker.broker import BrokerError, LocalBroker
from belieftrack_worker.cli._options import option
from belieftrack_worker.jars import KAFKA_VERSION


@click.command()
@option("--port", type=click.IntRange(1, 65535), default=9092, help="The port on 127.0.0.1.")
@option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="kafka-data",
    help="Where topics are kept between runs.",
)
def command(port: int, data_dir: Path) -> None:
    """Run a local single-node Apache Kafka until stopped."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), LocalBroker(data_dir, port) as broker:
        click.echo(f"Apache Kafka {KAFKA_VERSION} is serving on {broker.address}", err=True)
        while broker.running:
            time.sleep(0.5)
        raise BrokerError(f"Kafka has stopped (see {broker.log})")
