import sys
from pathlib import Path

import click

from belieftrack import Event, EventError, Tracker, decode_event
from belieftrack.offline.logs import numbered_lines, report_line
from belieftrack_worker.cli._files import NEW_FILE
from belieftrack_worker.cli._kafka import kafka_options
from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, model_option, option
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics


@click.command()
@domain_argument
@click.argument("events", type=EXISTING_FILE, required=False)
@option("--dialog", help="The dialog's id. A file of one dialog needs none.")
@option(
    "--out",
    type=NEW_FILE,
    help="Where the page goes: by default standard output, or explanation.html in a terminal.",
)
@model_option
@kafka_options
def command(
    domain: Path,
    events: Path | None,
    dialog: str | None,
    out: Path | None,
    model: Path | None,
    connection: Connection,
    topics: Topics,
    registry: Registry,
) -> None:
    """Write an HTML page that shows why one dialog ended as it did.

    The dialog is read from the file EVENTS, or from Kafka if no file is given.
    """
    from belieftrack.offline.explain import explain
    from belieftrack.offline.pages.explanation import explanation_page

    if events:
        found = _from_file(events, dialog)
    elif dialog:
        from belieftrack_worker.cluster.export import dialog_events

        found = dialog_events(connection, topics, registry, dialog)
    else:
        raise click.UsageError("Give a file of events, or --dialog to read one from Kafka")
    if not found:
        raise EventError(f"{events or 'Kafka'} has no events{' of that dialog' if dialog else ''}")

    page = explanation_page(explain(Tracker.load(domain, model), found)).encode()
    if not out and not sys.stdout.isatty():
        sys.stdout.buffer.write(page)
        return
    out = out or Path("explanation.html")
    out.write_bytes(page)
    click.echo(f"Wrote {out.resolve().as_uri()}", err=True)


def _from_file(path: Path, dialog: str | None) -> list[Event]:
    """As in `replay`, a bad line is reported and passed over."""
    found: list[Event] = []
    for number, line in numbered_lines(path):
        try:
            event = decode_event(line)
        except EventError as error:
            click.echo(report_line(path, number, line, error), err=True)
            continue
        if not dialog and found and event.dialog_id != found[0].dialog_id:
            raise click.UsageError(f"{path} holds several dialogs: choose one with --dialog")
        if not dialog or event.dialog_id == dialog:
            found.append(event)
    return found
