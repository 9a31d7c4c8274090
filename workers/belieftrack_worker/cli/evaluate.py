from pathlib import Path

import click

from belieftrack import Domain, Event, Tracker, encode
from belieftrack.offline.evaluate import BASELINES, Evaluation, evaluate
from belieftrack.offline.logs import read_events
from belieftrack_worker.cli._files import NEW_FILE
from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, model_option, option
from belieftrack_worker.cli._output import plain_console, show_progress, table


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
@option("--concepts", is_flag=True, help="Cross-validate the learned concept updater instead.")
@option("--figure", type=NEW_FILE, help="With --concepts, draw its errors as .svg or .png.")
def command(
    domain: Path,
    events: tuple[Path, ...],
    model: Path | None,
    baselines: list[str],
    html: Path | None,
    as_json: bool,
    concepts: bool,
    figure: Path | None,
) -> None:
    """Score the tracker on labelled events, beside its baselines."""
    if figure and not (concepts and figure.suffix in (".svg", ".png")):
        raise click.UsageError("--figure needs --concepts, and a name that ends in .svg or .png")
    if concepts and (html or model):
        raise click.UsageError("--concepts fits its own models, and takes no --html or --model")
    log = [event for path in events for event in read_events(path)]
    if concepts:
        _cross_validate(Domain.load(domain), log, figure, as_json)
        return
    tracker = Tracker.load(domain, model)
    result = evaluate(tracker, log, baselines, show_progress)
    if html:
        from belieftrack.offline.pages.evaluation import evaluation_page

        html.write_bytes(evaluation_page(tracker, result).encode())
    if as_json:
        click.echo(encode(result.summary()))
    else:
        _print(result)


def _cross_validate(domain: Domain, log: list[Event], figure: Path | None, as_json: bool) -> None:
    from belieftrack.offline.concepts.evaluation import cross_validate

    result = cross_validate(domain, log, show_progress)
    if as_json:
        click.echo(encode(result))
    else:
        for measure in ("error", "log_likelihood"):
            plain_console().print(measure.replace("_", "-"), table(result.table(measure)), "")
    if figure:
        result.draw(figure)


def _print(result: Evaluation) -> None:
    console, summary = plain_console(), result.summary()
    console.print("{calls:,} calls, {turns:,} turns, {strangers:,} strangers".format(**summary))
    console.print(table(result.table()))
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
        console.print("", table([["surest mistakes", "caller", "first listing", "p"], *rows]))
    for note in result.notes:
        console.print(note)


def _plain(text: object) -> str:
    """An id cannot send control codes to the terminal."""
    return repr(text)[1:-1]
