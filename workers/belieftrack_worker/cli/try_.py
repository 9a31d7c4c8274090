import shlex
from pathlib import Path

import click

from belieftrack import Tracker
from belieftrack.offline.logs import write_events
from belieftrack_worker.cli._files import NEW_FILE, check_free, force_option
from belieftrack_worker.cli._options import domain_argument, model_option, option


@click.command()
@domain_argument
@model_option
@option("--save", type=NEW_FILE, help="Write the call's events here, for `explain` or `replay`.")
@force_option
def command(domain: Path, model: Path | None, save: Path | None, force: bool) -> None:
    """Type what a caller says, and watch the beliefs. The questions follow the advice.

    It reads a line a turn, from the keyboard or from a pipe.
    """
    from belieftrack_worker.typed_call import type_call

    if save:
        check_free(save, force)
        save.write_bytes(b"")  # so that a bad path is known before the call, not after it
    events = type_call(Tracker.load(domain, model))
    if save:
        write_events(save, events)
        words = ["belieftrack", "explain", domain, save, *(["--model", model] if model else [])]
        click.echo(f"Saved the call. Next: {shlex.join(map(str, words))}", err=True)
