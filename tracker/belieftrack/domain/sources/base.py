"""What all sources share."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from belieftrack.errors import DomainError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Source(Protocol):
    name: str  # for messages, so never a secret
    origin: str  # the same for every version of these rows
    decimal: str | None  # the decimal mark of its numbers, where that is known

    def stamp(self) -> str:
        """Changes whenever the rows do, and is far cheaper than reading them."""

    def load(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        """Fill the table `cells` with text columns c0, c1 and so on, and give their names."""


def column_key(name: str) -> str:
    """Makes "Last name", "last_name" and "LASTNAME" one column."""
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


def find_columns(header: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The place of each wanted column, or of every named one if none is wanted."""
    places = []
    for name in wanted:
        found = [i for i, title in enumerate(header) if title == name] or [
            i for i, title in enumerate(header) if column_key(title) == column_key(name)
        ]
        if len(found) > 1:
            raise DomainError(f"{len(found)} columns are named `{name}`")
        if not found:
            spare = [t.casefold() for t in header if column_key(t) not in map(column_key, wanted)]
            close = get_close_matches(name.casefold(), spare, 1, 0.7)
            raise DomainError(
                f"there is no column `{name}`" + "".join(f"; is it `{c}`?" for c in close)
            )
        places += found
    return places or [i for i, title in enumerate(header) if title.strip()]


def quoted(text: str, mark: str = '"') -> str:
    """An SQL identifier, or with a single quote for `mark`, a string."""
    return mark + text.replace(mark, mark * 2) + mark


def path_literal(path: Path) -> str:
    return quoted(glob.escape(str(path)), "'")


def csv_table(path: Path, width: int, delimiter: str = ",") -> str:
    """SQL for a UTF-8 file with no header. An empty cell is "", and a missing one null."""
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(width))
    return f"""read_csv(
        {path_literal(path)}, columns = {{{columns}}}, delim = '{delimiter}', quote = '"',
        escape = '"', header = false, auto_detect = false, null_padding = true, parallel = false,
        nullstr = chr(1), hive_partitioning = false
    )"""
