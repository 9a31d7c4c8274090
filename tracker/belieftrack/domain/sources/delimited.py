"""CSV files, as people save them.

The domain file names the columns, so the header and its separator are found by looking for those
names. That is surer than sniffing, which sees only a sample and knows nothing of the names.
"""

from __future__ import annotations

import csv
import gzip
import shutil
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from belieftrack.domain.sources.base import column_key, csv_table, find_columns
from belieftrack.domain.sources.files import File
from belieftrack.errors import DomainError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LINES_SEARCHED = 50
_BLANK = r"[\pZ\pC]*"
# Lines with no separator: a comment, a Markdown fence, a rule, or psql's "(20 rows)".
_REMARK = r"[#(`].*|[^\pL\pN]*"
# When it pads short rows, DuckDB lets an open quote swallow the rest of a file. This shows it.
_END = "end of the directory"
_TOTAL = r"(?i) *(grand )?totals?[^\pL]*"


class CsvFile(File):
    usual_decimal: str | None = None
    delimiters = ",;\t|"

    def _read(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        body = scratch / "rows.csv"
        header, delimiter = self._copy_body(body)
        places, width = find_columns(header, self.wanted), len(header)
        chosen = ", ".join(f"c{place} AS c{i}" for i, place in enumerate(places))
        line = f"concat({', '.join(f'c{i}' for i in range(width + 1))})"
        lone = "c1 IS NULL" if width > 1 else "false"
        # A spare column shows the rows that are too long. Joined exports repeat their header.
        db.execute(
            f"""CREATE TABLE cells AS SELECT {chosen}, c{width} AS spare, {lone} AS lone,
                regexp_full_match({line}, '{_TOTAL}') AS total, c0 = '{_END}' AS is_end
            FROM {csv_table(body, width + 1, delimiter)}
            WHERE NOT regexp_full_match({line}, '{_BLANK}') AND {line} <> ?
                AND NOT ({lone} AND regexp_full_match(c0, '{_REMARK}'))""",
            ["".join(header)],
        )
        _check_rows(db)
        return [header[place].strip() for place in places]

    def _open(self, scratch: Path) -> TextIO:
        if self.path.suffix.lower() == ".gz":
            return gzip.open(self.path, "rt", encoding=self.spec.encoding)
        return self.path.open(encoding=self.spec.encoding)

    def _copy_body(self, body: Path) -> tuple[list[str], str]:
        """Write what is below the header as UTF-8, and give the header and its separator."""
        try:
            with self._open(body.parent) as file:
                found = self._take_header(file)
                with body.open("w", encoding="utf-8") as copy:
                    shutil.copyfileobj(file, copy)
                    copy.write(f"\n{_END}\n")
        except UnicodeError:
            raise DomainError(
                "the text is not in the expected encoding; save it as UTF-8, or set `encoding` "
                'in [directory], such as "cp1252" or "utf-16"'
            ) from None
        except LookupError:
            raise DomainError(f"the encoding `{self.spec.encoding}` is not known") from None
        except (csv.Error, EOFError, gzip.BadGzipFile):
            raise DomainError("it is not a whole CSV file") from None
        return found

    def _take_header(self, file: TextIO) -> tuple[list[str], str]:
        """Read past any title and the header. The header is the line that names most columns."""
        lines = [file.readline() for _ in range(_LINES_SEARCHED)]
        wanted = set(map(column_key, self.wanted))
        readings = [
            (next(csv.reader([line], delimiter=delimiter), []), delimiter, number)
            for number, line in enumerate(lines)
            for delimiter in self.delimiters
        ]
        keys = [{column_key(cell.strip(' "')) for cell in cells} - {""} for cells, _, _ in readings]
        if wanted:
            scores = [len(found & wanted) for found in keys]
        else:
            scores = _header_scores([*map(len, keys)], [mark for _, mark, _ in readings])
        if not any(scores):
            named = "".join(f" that names `{name}`" for name in self.wanted[:1])
            raise DomainError(f"no header{named} was found, with commas, semicolons, tabs or bars")
        cells, delimiter, number = readings[scores.index(max(scores))]
        file.seek(0)
        for _ in range(number + 1):
            file.readline()
        return cells, delimiter


def _header_scores(widths: list[int], delimiters: list[str]) -> list[int]:
    """With no names to look for, any wide line may be the header.

    The file's separator splits the most lines: one within cells does not split the header.
    """
    readings = [*zip(widths, delimiters, strict=True)]
    splits = Counter(mark for width, mark in readings if width > 1)
    widest, chosen = max(readings, key=lambda reading: (splits[reading[1]], reading[0]))
    return [mark == chosen and width > widest / 2 for width, mark in readings]


def _check_rows(db: DuckDBPyConnection) -> None:
    """Drop the end mark and any total, and refuse a row whose cells may be out of place."""
    drop_last = "DELETE FROM cells WHERE rowid = (SELECT max(rowid) FROM cells) AND "
    if db.execute(drop_last + "is_end").fetchall() == [(0,)]:
        raise DomainError("a quotation mark is opened and never closed")
    db.execute(drop_last + "total")
    # An empty spare cell is harmless if every row ends in a separator.
    long = "trim(spare) <> '' OR spare NOT NULL AND (SELECT bool_or(spare IS NULL) FROM cells)"
    faults = {
        long: "has more cells than the header; quote a value that holds the separator",
        "lone": "has no separator; remove it if it is a note",
    }
    for condition, cause in faults.items():
        [(row,)] = db.sql(f"SELECT min(rowid) + 1 FROM cells WHERE {condition}").fetchall()
        if row:
            raise DomainError(f"row {row} {cause}")
