"""A source's cells, loaded into DuckDB and tidied. Slow to import, so only indexing does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from belieftrack.domain.sources import Source, open_source
from belieftrack.domain.spec import DirectorySpec
from belieftrack.errors import DomainError

# In a column of dates or numbers these can only mean an empty cell. A name can be Null.
NOTHING = ["", "-", "null", r"\n", "n/a", "na", "nan", "nat", "none", "#n/a", "0000-00-00"]
# One kind of accent, apostrophe and space, and no quotes around the cell, as in Excel's ="007".
# Most cells are plain words, and testing for that is cheaper than tidying them.
_TIDY = r"""CREATE MACRO tidy(cell) AS CASE
    WHEN regexp_full_match(cell, '[!#-~]+( [!#-~]+)*') THEN cell
    ELSE regexp_replace(
        trim(regexp_replace(
            replace(nfc_normalize(coalesce(cell, '')), chr(8217), chr(39)),
            '[\pZ\p{Cc}\x{200B}\x{FEFF}]+', ' ', 'g'
        )),
        '^=?"([^"]*)"$', '\1'
    ) END"""


@contextmanager
def load_cells(
    source: Source, scratch: Path | None = None
) -> Iterator[tuple[duckdb.DuckDBPyConnection, list[str]]]:
    """A database with the table `cells` and the macro `tidy`, and the columns' names.

    Any error within the block is given the source's name.
    """
    with TemporaryDirectory(dir=scratch) as folder:
        settings = {"autoinstall_known_extensions": "false", "temp_directory": folder}
        try:
            with duckdb.connect(config={**settings}) as db:
                db.execute(f"SET enable_progress_bar = false; {_TIDY}")
                yield db, source.load(db, Path(folder))
        except DomainError as error:
            raise DomainError(f"{source.name}: {error}") from None
        except OSError as error:
            raise DomainError(f"{source.name}: {error.strerror}") from None
        except duckdb.Error as error:
            raise DomainError(f"{source.name}: {_cause(error)}") from None


def _cause(error: duckdb.Error) -> str:
    """DuckDB's own message quotes the row."""
    message = str(error)
    if line := re.search(r"CSV Error on Line: (\d+)", message):
        fault = (
            "has more cells than the header"
            if "Expected Number of Columns" in message
            else "has a quotation mark out of place, or is too long"
        )
        return f"line {line[1]} below the header {fault}"
    if isinstance(error, duckdb.OutOfMemoryException):
        return "there is not enough memory or disk to index it"
    return f"it cannot be read, and may be damaged or cut short ({type(error).__name__})"


def read_sample(spec: DirectorySpec, folder: Path, rows: int = 10_000) -> dict[str, list[str]]:
    """The first rows of every column, as the index would see them but for dates."""
    with open_source(spec, folder, ()) as source, load_cells(source) as (db, names):
        tidied = ", ".join(f"tidy(c{i})" for i in range(len(names)))
        sample = db.execute(f"SELECT {tidied} FROM cells LIMIT ?", [rows]).fetchall()
    return {name: [row[i] for row in sample] for i, name in enumerate(names)}
