import sqlite3
from contextlib import closing

import duckdb
import pytest

from belieftrack import Domain
from belieftrack.domain import change_stamp
from belieftrack.errors import DomainError
from tests.domain.files import EXPECTED, ROWS, listings, write_domain

COLUMNS = 'id = "id"\nweight = "calls"\n'
TABLE = 'CREATE TABLE "our ""people""" (id TEXT, "Name" TEXT, zip TEXT, born DATE, calls REAL)'
INSERT = 'INSERT INTO "our ""people""" VALUES (?, ?, ?, ?, ?)'
WITH_NULLS = [[cell or None for cell in row] for row in ROWS]


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "crm?.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(TABLE)
        db.executemany(INSERT, WITH_NULLS)
        yield db


def test_parquet(tmp_path):
    with duckdb.connect() as db:
        db.execute(TABLE).executemany(INSERT, WITH_NULLS)
        db.sql('FROM "our ""people"""').to_parquet(str(tmp_path / "people[1].parquet"))
    assert listings(Domain.load(write_domain(tmp_path, "people[1].parquet")).directory) == EXPECTED


def test_whole_numbers_stored_as_floats_stay_whole(tmp_path, sqlite):
    query = (
        "SELECT CAST(42 AS DOUBLE) AS id, 'Al' AS name, CAST(90210 AS DOUBLE) AS zip, '' AS born"
    )
    duckdb.sql(query).to_parquet(str(tmp_path / "people.parquet"))
    for source, extra in [("people.parquet", ""), ("crm?.db", f'query = "{query};"')]:
        directory = Domain.load(write_domain(tmp_path, source, f'id = "id"\n{extra}')).directory
        assert listings(directory) == {"42": (["Al", "90210", ""], 1.0)}


def test_a_databases_numbers_are_never_ambiguous(tmp_path, sqlite):
    sqlite.execute("""UPDATE "our ""people""\" SET calls = iif(id = '7', 1.125, 1)""")
    assert listings(Domain.load(write_domain(tmp_path, "crm?.db")).directory)["7"][1] == 0.36


def test_sqlite_is_read_afresh_after_a_change_that_is_only_in_its_log(tmp_path, sqlite):
    path = write_domain(tmp_path, "crm?.db")
    stamp = change_stamp(path)
    assert listings(Domain.load(path).directory) == EXPECTED
    assert change_stamp(path) == stamp
    sqlite.execute("""DELETE FROM "our ""people""\" WHERE id = '12'""")
    assert change_stamp(path) != stamp
    assert Domain.load(path).directory.listing_ids() == ["7", "0042"]


@pytest.mark.parametrize(
    ("source", "settings", "cause"),
    [
        ("crm?.db", "", "set `table` or `query`"),
        ("crm?.db", "table = 'notes; DROP TABLE notes'", "no such table"),
        ("crm?.db", "query = 'DELETE FROM notes'", "syntax error"),
        ("crm?.db", "table = 'notes'", "no column `name`"),
        ("crm?.db", "table = 'a'\nquery = 'b'", "not both"),
        ("text.db", "", "not a database"),
        ("text.parquet", "", "damaged"),
        ("text.parquet", "table = 'notes'", "`table` is for"),
        ("people.xlsx", "query = 'SELECT 1'", "`query` is for"),
        ("absent.db", "", "No such file"),
        ("people.numbers", "", "as Excel or CSV"),
        ("mysql://me:SECRET@localhost/crm", "", "postgresql://"),
        ("${BELIEFTRACK_TEST_UNSET}", "", "not set"),
    ],
)
def test_faults(tmp_path, sqlite, source, settings, cause):
    sqlite.execute("CREATE TABLE notes (note)")
    for name in ("text.db", "text.parquet"):
        (tmp_path / name).write_text("SECRET " * 50)
    with pytest.raises(DomainError, match=cause) as caught:
        Domain.load(write_domain(tmp_path, source, COLUMNS + settings))
    assert "SECRET" not in str(caught.value)
