import signal

import click
from rich.console import Console

from belieftrack_worker.cli._options import option
from belieftrack_worker.demo import EXAMPLE


@click.command()
@option(
    "--pause",
    type=click.FloatRange(0, 60),
    help="Seconds between the steps of a call.  [default: 1 in a terminal, else 0]",
)
def command(pause: float | None) -> None:
    """Play example calls through a local Kafka and a worker, and show the beliefs."""
    click.echo("Starting a local Kafka and a worker", err=True)
    from belieftrack_worker.demo.play import play
    from belieftrack_worker.demo.stack import local_stack

    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    screen, progress = Console(highlight=False), Console(stderr=True, highlight=False)
    with local_stack(EXAMPLE / "domain.toml", progress) as stack:
        play(stack, screen, float(screen.is_terminal) if pause is None else pause)
    progress.print("\nKafka and the worker are stopped, and their data is removed.")
