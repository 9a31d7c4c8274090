"""The command line. Each command is a module of this package that defines `command`."""

from errno import ENOSPC
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from belieftrack.errors import BeliefTrackError


class _Commands(click.Group):
    """Imports a command only when it runs, since some of them load heavy libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in iter_modules(__path__))
        return sorted(name.rstrip("_") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in iter_modules(__path__):
            # A trailing underscore lets a command have a keyword's name.
            if module.name.rstrip("_") == cmd_name and not cmd_name.startswith("_"):
                command: click.Command = import_module(f"{__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BeliefTrackError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if not error.filename and error.errno != ENOSPC:
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="belieftrack")
def main() -> None:
    """Track who is calling and what they want, from noisy speech recognition."""
