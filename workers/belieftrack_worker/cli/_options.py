"""Options and arguments that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def option(name: str, *aliases: str, **settings: Any) -> Callable[[F], F]:
    """An option that can also be set as BELIEFTRACK_<OPTION>."""
    variable = "BELIEFTRACK_" + name.split("/")[0].lstrip("-").replace("-", "_").upper()
    return click.option(name, *aliases, envvar=variable, **{"show_default": True, **settings})


domain_argument = click.argument("domain", type=EXISTING_FILE)
model_option = option("--model", type=EXISTING_FILE, help="A model file written by `train`.")
