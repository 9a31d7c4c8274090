from pathlib import Path

import click

from belieftrack.offline.dstc2 import import_dstc2
from belieftrack.offline.evi import import_evi
from belieftrack_worker.cli._options import option

source_argument = click.argument(
    "src", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
out_argument = click.argument("out", type=click.Path(file_okay=False, path_type=Path))


@click.group(name="import")
def command() -> None:
    """Turn a public corpus into a domain file and events."""


@command.command()
@source_argument
@out_argument
def dstc2(src: Path, out: Path) -> None:
    """Write OUT/domain.toml, and OUT/{train,dev,test}.jsonl for the splits unpacked in SRC."""
    for path in import_dstc2(src, out):
        click.echo(path)


@command.command()
@source_argument
@out_argument
@option("--language", type=click.Choice(["en", "pl", "fr"]), default="en", help="Which calls.")
def evi(src: Path, out: Path, language: str) -> None:
    """Write OUT/domain.toml, its directory, and OUT/calls.jsonl from the EVI corpus in SRC."""
    click.echo(f"{import_evi(src, out, language):,} calls in {out / 'calls.jsonl'}")
