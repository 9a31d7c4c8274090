"""Files, whose stamp comes from the file system, and the two kinds that have typed columns."""

from __future__ import annotations

import csv
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from belieftrack.domain.sources.base import (
    csv_table,
    find_columns,
    path_literal,
    quoted,
)
from belieftrack.domain.spec import DirectorySpec
from belieftrack.errors import DomainError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def file_stamp(path: Path) -> str:
    """The change time is in it because no program can set that back."""
    status = path.stat()
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    # SQLite's newest rows may be in its log alone. A mere reader leaves an empty log.
    log = Path(f"{path.resolve()}-wal")
    if log.exists() and (status := log.stat()).st_size:
        stamp += f" {status.st_size} {status.st_mtime_ns}"
    return stamp


class File:
    transactional = False  # whether a read sees one version, even while the file is written
    usual_decimal: str | None = "."

    def __init__(self, path: Path, spec: DirectorySpec, wanted: Sequence[str]) -> None:
        self.name = self.origin = str(path)
        self.path, self.spec, self.wanted = path, spec, wanted
        self.decimal: str | None = spec.decimal or self.usual_decimal

    def stamp(self) -> str:
        try:
            return file_stamp(self.path)
        except OSError as error:
            raise DomainError(f"{self.path}: {error.strerror}") from None

    def load(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        before = self.stamp()
        # Once the file system's clock has ticked, any further write must change the stamp.
        time.sleep(0.02 if self.path.stat().st_ctime_ns % 10**9 else 2)
        names = self._read(db, scratch)
        if self.stamp() != before and not self.transactional:
            raise DomainError("it changed while it was read; write a new file and rename it")
        return names

    def _read(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        raise NotImplementedError


class ParquetFile(File):
    def _read(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        table = f"read_parquet({path_literal(self.path)}, hive_partitioning = false)"
        described = db.sql(f"DESCRIBE FROM {table}").fetchall()
        header = [column[0] for column in described]
        places, chosen = find_columns(header, self.wanted), []
        for i, place in enumerate(places):
            text = f"{quoted(header[place])}::VARCHAR"
            if described[place][1] in ("FLOAT", "DOUBLE"):
                # A column of whole numbers with gaps is often stored as floats.
                text = rf"regexp_replace({text}, '\.0$|^nan$', '')"
            chosen.append(f"{text} AS c{i}")
        db.execute(f"CREATE TABLE cells AS SELECT {', '.join(chosen)} FROM {table}")
        return [header[place] for place in places]


class SqliteFile(File):
    transactional = True

    def _read(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        body = scratch / "rows.csv"
        try:
            with closing(
                sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=ro", uri=True)
            ) as source:
                rows = self._rows(source)
                header = [c[0] for c in source.execute(f"SELECT * FROM {rows} LIMIT 0").description]
                names = [header[place] for place in find_columns(header, self.wanted)]
                chosen = ", ".join(
                    f"CASE WHEN typeof({name}) = 'real' AND {name} = CAST({name} AS INTEGER) "
                    f"THEN CAST({name} AS INTEGER) ELSE CAST({name} AS TEXT) END"
                    for name in map(quoted, names)
                )
                with body.open("w", encoding="utf-8", newline="") as file:
                    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
                    writer.writerows(source.execute(f"SELECT {chosen} FROM {rows}"))
        except sqlite3.Error as error:
            # Only these messages are sure to quote nothing but the query.
            safe = str(error).startswith(
                ("no such ", "near ", "file is not", "database ", "unable")
            )
            raise DomainError(f"SQLite says: {error if safe else type(error).__name__}") from None
        db.execute(f"CREATE TABLE cells AS FROM {csv_table(body, len(names))}")
        return names

    def _rows(self, source: sqlite3.Connection) -> str:
        if self.spec.query:
            return f"({self.spec.query.strip().rstrip(';')}\n)"
        if self.spec.table:
            return quoted(self.spec.table)
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        tables = [name for (name,) in source.execute(listed)]
        if len(tables) != 1:
            raise DomainError(f"set `table` or `query` in [directory]; the tables are {tables}")
        return quoted(tables[0])
