"""Against a real server, which the tests start on loopback."""

import psycopg
import pytest

from belieftrack import Domain
from belieftrack.domain import change_stamp
from belieftrack.errors import DomainError
from tests.domain.files import CSV, EXPECTED, ROWS, listings, load_csv, write_domain
from tests.domain.postgres import postgres_server

SETTINGS = 'id = "id"\nweight = "calls"\n'
TABLE = SETTINGS + "table = 'crm.Our people'\n"


@pytest.fixture(scope="module")
def server():
    with postgres_server() as address:
        yield address


@pytest.fixture
def db(server):
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(
            """DROP SCHEMA IF EXISTS crm CASCADE; CREATE SCHEMA crm; CREATE SEQUENCE crm.counter;
            CREATE TABLE crm."Our people"
            (id text, "Name" text, zip char(8), born date, calls numeric, seen int)"""
        )
        connection.cursor().executemany(
            'INSERT INTO crm."Our people" VALUES (%s, %s, %s, %s, %s)',
            [[cell or None for cell in row] for row in reversed(ROWS)],
        )
        yield connection


def test_a_table_gives_the_same_index_as_a_file(tmp_path, server, db):
    directory = Domain.load(write_domain(tmp_path, server, TABLE)).directory
    assert listings(directory) == EXPECTED
    assert not any(b"SECRET" in file.read_bytes() for file in directory.folder.iterdir())
    assert directory.fingerprint == load_csv(tmp_path, CSV).fingerprint


def test_a_query_with_secrets_kept_out_of_the_domain_file(tmp_path, server, db, monkeypatch):
    monkeypatch.setenv("CRM", server.replace(":SECRET", ""))
    (tmp_path / "password").write_text("SECRET\n")
    query = """SELECT * FROM crm."Our people" WHERE zip LIKE '0%' -- active"""
    settings = f"{SETTINGS}password_file = 'password'\nquery = '''{query}'''"
    directory = Domain.load(write_domain(tmp_path, "${CRM}", settings)).directory
    assert directory.listing_ids() == ["7", "0042"]


def test_the_stamp_follows_only_the_columns_that_are_read(tmp_path, server, db):
    path = write_domain(tmp_path, server, TABLE)
    stamp, old = change_stamp(path), Domain.load(path).directory
    db.execute('UPDATE crm."Our people" SET seen = 1')
    assert change_stamp(path) == stamp
    db.execute("""DELETE FROM crm."Our people" WHERE id = '7'""")
    assert change_stamp(path) != stamp
    assert Domain.load(path).directory.listing_ids() == ["12", "0042"]
    assert not old.folder.exists()


def test_a_stamp_query_takes_the_place_of_the_checksum(tmp_path, server, db):
    path = write_domain(tmp_path, server, TABLE + "stamp_query = 'TABLE crm.counter'")
    stamp = change_stamp(path)
    db.execute("SELECT nextval('crm.counter')")
    assert change_stamp(path) != stamp


@pytest.mark.parametrize(
    ("password", "settings", "cause"),
    [
        (":SECRET2", TABLE, "password was refused"),
        ("", TABLE, "a password is needed"),
        (":SECRET%", TABLE, "percent-encode"),
        ("", TABLE + "password_file = 'absent'", "No such file"),
        (":SECRET", SETTINGS, "set `table` or `query`"),
        (":SECRET", "table = 'crm.Our people'", "set `id`"),
        (":SECRET", SETTINGS + "table = 'x\"; DROP SCHEMA crm; --'", "does not exist"),
        (":SECRET", TABLE + "stamp_query = 'DROP SCHEMA crm CASCADE'", "ReadOnly"),
        (":SECRET", TABLE + "stamp_query = 'COMMIT; DROP SCHEMA crm CASCADE'", "multiple commands"),
        (
            ":SECRET",
            TABLE + "stamp_query = '''SELECT \"Name\"::int FROM crm.\"Our people\"'''",
            "InvalidText",
        ),
    ],
)
def test_faults_show_no_secret_and_change_nothing(tmp_path, server, db, password, settings, cause):
    with pytest.raises(DomainError, match=cause) as caught:
        Domain.load(write_domain(tmp_path, server.replace(":SECRET", password), settings))
    assert not any(secret in str(caught.value) for secret in ("SECRET", "JJ"))
    assert db.execute('SELECT count(*) FROM crm."Our people"').fetchone() == (3,)
