"""A table or query in PostgreSQL, read in one read-only transaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from belieftrack.domain.sources.base import csv_table, find_columns, quoted
from belieftrack.domain.spec import DirectorySpec
from belieftrack.errors import DomainError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# libpq quotes the address, and in a mistyped one any part may be the password.
_CAUSES = {
    "password authentication failed": "the user or password was refused",
    "no password supplied": "a password is needed; set `password_file` in [directory]",
    "pg_hba.conf": "the server's pg_hba.conf does not admit this user from this host",
    "does not exist": "the database, the user or a certificate file does not exist",
    "Connection refused": "nothing listens at that host and port",
    "resolve host": "the host name is not known",
    "timeout": "the server did not answer in time",
    "SSL": "TLS could not be set up",
    "certificate": "the server's certificate was refused",
}
_DEFAULTS = {"connect_timeout": 10, "application_name": "belieftrack", "keepalives_idle": 60}


@contextmanager
def connect(
    address: str, spec: DirectorySpec, folder: Path, wanted: Sequence[str]
) -> Iterator[PostgresTable]:
    if not (spec.table or spec.query):
        raise DomainError("PostgreSQL: set `table` or `query` in [directory]")
    if wanted and not spec.id:
        raise DomainError("PostgreSQL: set `id` in [directory], since its rows have no fixed order")
    with closing(_open(address, spec, folder)) as connection:
        connection.read_only = True
        # One snapshot, so that the stamp belongs to the rows that are read.
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        try:
            yield PostgresTable(connection, spec, folder, wanted)
        except psycopg.Error as error:
            # Class 42 is about the query's text. Other messages may quote a row.
            about_query = (error.sqlstate or "").startswith("42")
            cause = error.diag.message_primary if about_query else type(error).__name__
            raise DomainError(f"PostgreSQL: the query failed: {cause}") from None


def _open(address: str, spec: DirectorySpec, folder: Path) -> psycopg.Connection:
    try:
        settings: dict[str, Any] = _DEFAULTS | conninfo_to_dict(address)
        if spec.password_file:
            secret = (folder / spec.password_file).read_text(encoding="utf-8")
            settings["password"] = secret.rstrip("\r\n")
        settings["client_encoding"] = "UTF8"
        return psycopg.connect(**settings)
    except OSError as error:
        raise DomainError(f"PostgreSQL: `password_file`: {error.strerror}") from None
    except (psycopg.Error, UnicodeError) as error:
        causes = (cause for sign, cause in _CAUSES.items() if sign in str(error))
        cause = next(causes, "check the address in `source`, and percent-encode its password")
        raise DomainError(f"PostgreSQL: cannot connect: {cause}") from None


class PostgresTable:
    name = "PostgreSQL"

    def __init__(
        self,
        connection: psycopg.Connection,
        spec: DirectorySpec,
        folder: Path,
        wanted: Sequence[str],
    ) -> None:
        self._connection, self._stamp_query = connection, spec.stamp_query
        self.decimal: str | None = spec.decimal or "."
        if spec.query:
            rows = f"({spec.query.strip().rstrip(';')}\n) AS listings"
        else:
            rows = ".".join(map(quoted, (spec.table or "").split(".")))
        info = connection.info
        place = f"{folder} {info.user} {info.host} {info.port} {info.dbname} {rows}"
        self.origin = f"postgresql:{sha256(place.encode()).hexdigest()}"

        self._run("SET LOCAL DateStyle = ISO")
        described = self._run(f"SELECT * FROM {rows} LIMIT 0").description or []
        header = [column.name for column in described]
        self._names = [header[place] for place in find_columns(header, wanted)]
        chosen = (f"{quoted(name)}::text AS c{i}" for i, name in enumerate(self._names))
        self._select = f"SELECT {', '.join(chosen)} FROM {rows}"

    def _run(self, query: str) -> psycopg.Cursor:
        # A prepared statement cannot hide a second one.
        return self._connection.execute(query.encode(), prepare=True)

    def stamp(self) -> str:
        """By default a checksum that the server works out, so that no row travels."""
        checksum = f"SELECT count(*), sum(hashtextextended(r::text, 0)) FROM ({self._select}) AS r"
        answer = self._run(self._stamp_query or checksum).fetchall()
        return sha256(repr(answer).encode()).hexdigest()

    def load(self, db: DuckDBPyConnection, scratch: Path) -> list[str]:
        body = scratch / "rows.csv"
        statement = f"COPY ({self._select}) TO STDOUT (FORMAT csv)".encode()
        with self._connection.cursor().copy(statement) as copy, body.open("wb") as file:
            file.writelines(copy)
        db.execute(f"CREATE TABLE cells AS FROM {csv_table(body, len(self._names))}")
        return self._names
