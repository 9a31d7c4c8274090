import shlex
from pathlib import Path

import click

from belieftrack import Tracker
from belieftrack.messages import Context
from belieftrack.offline.logs import write_events
from belieftrack_worker.cli._files import NEW_FILE, check_free, force_option
from belieftrack_worker.cli._options import domain_argument, model_option, option


@click.command()
@domain_argument
@model_option
@option("--save", type=NEW_FILE, help="Write the call's events here, for `explain` or `replay`.")
@force_option
@option("--caller-id", help="The calling number.")
@option("--known", multiple=True, metavar="SLOT=VALUE", help="A value that is certain. Repeatable.")
@option("--claimed", metavar="ID", help="The listing that the caller claims to be.")
def command(
    domain: Path,
    model: Path | None,
    save: Path | None,
    force: bool,
    caller_id: str | None,
    known: tuple[str, ...],
    claimed: str | None,
) -> None:
    """Type what a caller says, and watch the beliefs. The questions follow the advice.

    It reads a line a turn, from the keyboard or from a pipe.
    """
    from belieftrack_worker.typed_call import type_call

    tracker = Tracker.load(domain, model)
    context = Context(caller_id=caller_id, known=_known(known, tracker), claimed=claimed)
    if save:
        check_free(save, force)
        save.write_bytes(b"")  # so that a bad path is known before the call, not after it
    events = type_call(tracker, context)
    if save:
        write_events(save, events)
        words = ["belieftrack", "explain", domain, save, *(["--model", model] if model else [])]
        click.echo(f"Saved the call. Next: {shlex.join(map(str, words))}", err=True)


def _known(pairs: tuple[str, ...], tracker: Tracker) -> dict[str, str]:
    known = {slot: value for slot, _, value in (pair.partition("=") for pair in pairs)}
    slots = tracker.domain.spec.slots
    if not (all(known.values()) and known.keys() <= slots.keys()):
        raise click.UsageError(f"--known takes SLOT=VALUE. The slots are {', '.join(slots)}")
    return known
