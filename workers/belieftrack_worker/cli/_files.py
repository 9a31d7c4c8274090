"""Files that a command writes."""

import sys
from pathlib import Path

import click

from belieftrack_worker.cli._options import option

NEW_FILE = click.Path(dir_okay=False, path_type=Path)

force_option = option("--force", is_flag=True, help="Replace the file if it exists.")


def check_free(path: Path, force: bool) -> None:
    """A file is replaced only if the user says so."""
    if force or not path.exists():
        return
    if not sys.stdin.isatty():
        raise click.ClickException(f"{path} exists. Give --force to replace it")
    click.confirm(f"{path} exists. Replace it?", abort=True, err=True)
