"""Where a directory comes from. Every source gives its cells to DuckDB as text."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from belieftrack.domain.sources.base import Source
from belieftrack.domain.sources.delimited import CsvFile
from belieftrack.domain.sources.files import File, ParquetFile, SqliteFile
from belieftrack.domain.sources.workbook import Workbook
from belieftrack.domain.spec import DirectorySpec
from belieftrack.errors import DomainError

__all__ = ["Source", "open_source"]

_FORMATS: dict[str, type[File]] = {
    ".parquet": ParquetFile,
    ".pq": ParquetFile,
    ".db": SqliteFile,
    ".sqlite": SqliteFile,
    ".sqlite3": SqliteFile,
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], Workbook),
}


@contextmanager
def open_source(spec: DirectorySpec, folder: Path, wanted: Sequence[str]) -> Iterator[Source]:
    """The source of the `wanted` columns, or of all columns if none is named."""
    where = os.path.expandvars(spec.source)
    if where.startswith(("postgresql://", "postgres://")):
        from belieftrack.domain.sources.postgres import connect

        with connect(where, spec, folder, wanted) as source:
            yield source
        return
    # Such a source may hold a password, so it is not repeated.
    if "://" in where or "password=" in where:
        raise DomainError("`source` must be a file's path or a postgresql:// address")
    if where.startswith("$"):
        raise DomainError("`source` names an environment variable that is not set")
    path = folder / Path(where).expanduser()
    suffix = path.suffix.lower()
    if suffix == ".numbers":
        raise DomainError(f"{path}: save this spreadsheet as Excel or CSV (UTF-8)")
    kind = _FORMATS.get(suffix, CsvFile)
    if spec.query and kind is not SqliteFile:
        raise DomainError(f"{path}: `query` is for SQLite and PostgreSQL")
    if spec.table and kind not in (SqliteFile, Workbook):
        raise DomainError(f"{path}: `table` is for workbooks, SQLite and PostgreSQL")
    yield kind(path, spec, wanted)
