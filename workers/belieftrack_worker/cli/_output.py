"""Progress bars and tables."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich import box, progress
from rich.console import Console
from rich.table import Table

T = TypeVar("T")


def plain_console() -> Console:
    """Standard output, where users' text is never taken for markup."""
    return Console(markup=False, highlight=False, emoji=False)


def show_progress(items: Sequence[T], title: str) -> Iterable[T]:
    """A bar on standard error, if that is a terminal."""
    console = Console(stderr=True)
    return progress.track(
        items, title, console=console, transient=True, disable=not console.is_terminal
    )


def table(rows: list[list[str]]) -> Table:
    """The first row is the heading."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.add_column(rows[0][0], overflow="fold")
    for title in rows[0][1:]:
        drawn.add_column(title.replace(" ", "\n"), justify="right", overflow="fold")
    for row in rows[1:]:
        drawn.add_row(*row)
    return drawn
