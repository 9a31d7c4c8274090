from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from belieftrack import Domain, Model
from belieftrack.errors import ModelError
from belieftrack.offline.logs import read_events
from belieftrack_worker.cli._files import NEW_FILE, check_free, force_option
from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, option
from belieftrack_worker.cli._output import plain_console, show_progress, table

if TYPE_CHECKING:
    from belieftrack.offline.concepts.train import Kind

T = TypeVar("T")
_PLACES = click.IntRange(1, 100)


@click.command()
@domain_argument
@click.argument("events", type=EXISTING_FILE, nargs=-1, required=True)
@option("--out", type=NEW_FILE, required=True, help="The model file to write.")
@option(
    "--updater",
    type=click.Choice(["network", "glm", "heuristic"]),
    default="network",
    help="For concepts: the best model, or Bohus and Rudnicky's logits or hand-written rule.",
)
@option("--keep", type=_PLACES, default=4, help="Hypotheses that an update keeps (m).")
@option("--take", type=_PLACES, default=4, help="New hypotheses that it takes (n).")
@force_option
def command(
    domain: Path,
    events: tuple[Path, ...],
    out: Path,
    updater: "Kind",
    keep: int,
    take: int,
    force: bool,
) -> None:
    """Fit one model file, for text and for concepts, on labelled events.

    A part that they cannot fit keeps the default.
    """
    from belieftrack.offline.concepts.calls import read_calls
    from belieftrack.offline.concepts.train import MIN_CALLS, lessons_for, train_concepts
    from belieftrack.offline.text import fit_text

    _check_out(out, force)
    opened = Domain.load(domain)
    log = [event for path in events for event in read_events(path)]
    click.echo("Fitting the text model", err=True)
    text = fit_text(opened, log)
    calls = lessons_for(updater, opened, read_calls(opened, log, text, _progress))
    enough = len(calls) >= MIN_CALLS or updater == "heuristic"
    too_few = (
        f"found {len(calls)} calls with a `label` for a slot that it updates, and needs {MIN_CALLS}"
    )
    if not (text or enough):
        raise ModelError(f"Nothing to fit: training {too_few}")
    training = train_concepts(opened, calls, updater, keep, take, _progress) if enough else None
    out.write_bytes(Model(text, training.model if training else None).to_json())

    console = plain_console()
    fitted = f"fitted for {', '.join(text.channels)}" if text else None
    console.print(f"Text: {fitted or 'keeps the default, for want of labelled answers in text'}")
    if training:
        console.print(f"Concepts: {updater}, from {len(calls):,} calls")
        for title, rows in training.tables().items():
            if len(rows) > 1:
                console.print("", title, table(rows), sep="\n")
    else:
        console.print(f"Concepts: keep the default, since training {too_few}")


def _check_out(out: Path, force: bool) -> None:
    """Before the work rather than after it. An older model is replaced without asking."""
    if not out.parent.is_dir():
        raise click.FileError(str(out), "its folder does not exist")
    try:
        Model.load(out)
    except ModelError:
        check_free(out, force)


def _progress(items: Sequence[T], title: str) -> Iterable[T]:
    click.echo(title, err=True)
    return show_progress(items, "")
