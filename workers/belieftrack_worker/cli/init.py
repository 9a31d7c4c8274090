import os
import re
import shlex
from datetime import date
from pathlib import Path
from typing import get_args

import click

from belieftrack import Domain
from belieftrack.domain.spec import DateOrder, DirectorySpec
from belieftrack.errors import DomainError
from belieftrack_worker.cli._files import NEW_FILE, check_free, force_option
from belieftrack_worker.cli._options import EXISTING_FILE, option


@click.command()
@click.argument("source", type=EXISTING_FILE)
@option("--out", type=NEW_FILE, default="domain.toml", help="The domain file to write.")
@option("--language", help="That callers speak, such as en-US. By default, as the file suggests.")
@option(
    "--date-order",
    type=click.Choice(get_args(DateOrder)),
    help="For dates such as 01/02/1980, where the column does not settle it.",
)
@option("--encoding", default="utf-8-sig", help="Of a CSV file, such as cp1252 or utf-16.")
@option("--table", help="The sheet of a workbook, or the table of a SQLite file, that has several.")
@force_option
def command(
    source: Path,
    out: Path,
    language: str | None,
    date_order: DateOrder | None,
    encoding: str,
    table: str | None,
    force: bool,
) -> None:
    """Draft a domain file from the columns of a CSV, Excel, Parquet or SQLite file."""
    from belieftrack.domain.cells import read_sample
    from belieftrack.offline.draft import draft_domain

    folder = out.resolve().parent
    if out.resolve() == source.resolve() or not folder.is_dir():
        raise click.BadParameter("must be a new file in a folder that exists", param_hint="--out")
    check_free(out, force)
    relative = os.path.relpath(source.parent.resolve() / source.name, folder)
    directory = DirectorySpec(Path(relative).as_posix(), encoding=encoding, table=table)
    try:
        sample = read_sample(directory, folder)
    except DomainError as error:
        # There is no domain file yet to hold these settings.
        advice = re.sub(r"set `(encoding|table)`.*? in \[directory]", r"give --\1", str(error))
        raise DomainError(advice) from None
    draft = draft_domain(sample, directory, folder, language, date_order, date.today().year)
    out.write_bytes(draft.text.encode())

    width = max(map(len, draft.uses))
    for title, use in draft.uses.items():
        click.echo(f"  {title:{width}}  {use}")
    try:
        # The draft saw only the first rows. This checks them all, and caches the index.
        indexed = Domain.load(out).directory
    except DomainError as error:
        raise DomainError(f"Wrote {out}, but it or the directory needs a change: {error}") from None
    size = indexed.listings if indexed else 0
    click.echo(f"Wrote {out} for {size:,} listings. Next: belieftrack try {shlex.quote(str(out))}")
