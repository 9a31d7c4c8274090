from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import click
from rich import box, progress
from rich.console import Console
from rich.table import Table

from belieftrack import Tracker, encode
from belieftrack.offline.evaluate import BASELINES, Evaluation, evaluate
from belieftrack.offline.logs import read_events
from belieftrack_worker.cli._files import NEW_FILE, write
from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, model_option, option

T = TypeVar("T")


def _parse_baselines(_context: click.Context, _option: click.Parameter, text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if not set(names) <= BASELINES.keys():
        raise click.BadParameter(f"choose among {', '.join(BASELINES)}")
    return names


@click.command()
@domain_argument
@click.argument("events", type=EXISTING_FILE, nargs=-1, required=True)
@model_option
@option(
    "--baselines",
    default=",".join(BASELINES),
    callback=_parse_baselines,
    help="First entry only, final recombination, no recombination, exact posterior; or ''.",
)
@option("--json", "as_json", is_flag=True, help="Print JSON, with the data behind the plots.")
@option("--html", type=NEW_FILE, help="Also write a page, with plots and the worst calls.")
def command(
    domain: Path,
    events: tuple[Path, ...],
    model: Path | None,
    baselines: list[str],
    html: Path | None,
    as_json: bool,
) -> None:
    """Score the tracker on labelled events, beside its baselines."""
    tracker = Tracker.load(domain, model)
    log = [event for path in events for event in read_events(path)]
    result = evaluate(tracker, log, baselines, _show_progress)
    if html:
        from belieftrack.offline.pages.evaluation import evaluation_page

        write(html, evaluation_page(tracker, result).encode())
    if as_json:
        click.echo(encode(result.summary()))
    else:
        _print(result)


def _show_progress(items: Sequence[T], title: str) -> Iterable[T]:
    console = Console(stderr=True)
    return progress.track(
        items, title, console=console, transient=True, disable=not console.is_terminal
    )


def _print(result: Evaluation) -> None:
    console, summary = Console(markup=False, highlight=False, emoji=False), result.summary()
    console.print("{calls:,} calls, {turns:,} turns, {strangers:,} strangers".format(**summary))
    console.print(_table(result.table()))
    if worst := result.worst(5):
        rows = [
            [
                _plain(o.call.dialog_id),
                _plain(o.call.listing or "stranger"),
                _plain(o.listings[0].id),
                f"{o.p:.3f}",
            ]
            for o in worst
        ]
        console.print("", _table([["surest mistakes", "caller", "first listing", "p"], *rows]))
    for note in result.notes:
        console.print(note)


def _plain(text: object) -> str:
    """An id cannot send control codes to the terminal."""
    return repr(text)[1:-1]


def _table(rows: list[list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(rows[0][0], overflow="fold")
    for title in rows[0][1:]:
        table.add_column(title.replace(" ", "\n"), justify="right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    return table
