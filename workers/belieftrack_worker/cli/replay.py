import sys
from collections.abc import Iterable
from pathlib import Path

import click

from belieftrack import Belief, Tracker, decode_event, encode
from belieftrack.errors import safe_cause
from belieftrack.offline.logs import numbered_lines, report_line
from belieftrack.offline.replay import Replay
from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, model_option


@click.command()
@domain_argument
@click.argument("events", type=EXISTING_FILE)
@model_option
def command(domain: Path, events: Path, model: Path | None) -> None:
    """Print the beliefs for a file of events, as JSON Lines, without Kafka.

    A bad line is reported and passed over, and the exit status is then 1.
    """
    log = Replay(Tracker.load(domain, model))
    failed = False
    for number, line in numbered_lines(events):
        try:
            _print(log.feed(decode_event(line)))
        except OSError:
            raise
        except Exception as error:
            click.echo(report_line(events, number, line, error), err=True)
            failed = True
    for timeout in log.timeouts():
        try:
            beliefs = log.feed(timeout)
        except Exception as error:
            click.echo(f"{events}, a waiting turn at its end: {safe_cause(error)}", err=True)
            beliefs, failed = [], True
        _print(beliefs)
    sys.exit(failed)


def _print(beliefs: Iterable[Belief]) -> None:
    for belief in beliefs:
        sys.stdout.buffer.write(encode(belief) + b"\n")
