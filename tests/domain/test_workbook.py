from datetime import date, datetime, time
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from belieftrack import Domain
from belieftrack.errors import DomainError
from tests.domain.files import CSV, EXPECTED, HEADER, listings, load_csv, write_domain

ROWS = [
    (7.0, "O'Neill,\nJosé", "02134", date(1980, 12, 25), 6),
    (12, "Null", None, datetime(1975, 1, 2, 8, 30), 2.5),
    ("0042", 'Jo "JJ" Li', "00501", "#N/A", 1.5),
]
PEOPLE = [HEADER, *ROWS]
SETTINGS = 'id = "id"\nweight = "calls"\n'


def save(folder, hidden=(), **sheets):
    book = Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(folder / "people.xlsx")
    return folder / "people.xlsx"


def load(folder, settings=SETTINGS, **domain):
    return Domain.load(write_domain(folder, "people.xlsx", settings, **domain)).directory


@pytest.mark.parametrize(
    "rows",
    [
        PEOPLE,
        [["Customers; all, by name"], [], HEADER, ROWS[0], [], *ROWS[1:], [], ["Total", None, 3]],
        [[], *([None, None, *row] for row in PEOPLE)],
        [("ID", "Name\n", "Zip", "Born", "Calls"), *ROWS],
        [HEADER, (*ROWS[0][:3], 29580, 6), (*ROWS[1][:3], "02 Jan 1975", 2.5), ROWS[2]],
    ],
    ids=["plain", "title and gaps", "margins", "wrapped header", "serial and text dates"],
)
def test_a_sheet_gives_the_index_of_the_equal_csv_file(tmp_path, rows):
    save(tmp_path, People=rows)
    directory = load(tmp_path)
    assert listings(directory) == EXPECTED
    assert directory.fingerprint == load_csv(tmp_path, CSV).fingerprint


def test_other_cells_are_spelled_as_in_a_csv_file(tmp_path):
    save(tmp_path, People=[["name"], [time(9, 30)], [True], [447700900123.0], [0.1 + 0.2]])
    directory = load(tmp_path, "", slots='[slots.name]\ncolumn = "name"')
    assert directory.values("name") == ["09:30", "TRUE", "447700900123", "0.3"]


def test_a_number_too_long_for_excel_is_refused(tmp_path):
    save(tmp_path, People=[HEADER, (1, "Al", 4111111111111111, None, 1)])
    with pytest.raises(DomainError, match="`zip` in row 1 was rounded"):
        load(tmp_path)


def test_one_of_several_sheets_must_be_named(tmp_path):
    save(tmp_path, Old=PEOPLE[:2], People=PEOPLE)
    for setting in "", "table = 'Absent'":
        with pytest.raises(DomainError, match=r"set `table` .*'Old', 'People'"):
            load(tmp_path, SETTINGS + setting)
    assert listings(load(tmp_path, SETTINGS + "table = 'People'")) == EXPECTED
    with pytest.raises(DomainError, match="no rows"):
        load(tmp_path, SETTINGS + "table = 'Sheet'")

    save(tmp_path, hidden=["Old"], Old=PEOPLE[:2], People=PEOPLE)
    assert listings(load(tmp_path)) == EXPECTED


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-200])


def replace_with_text(path):
    path.write_text("SECRET " * 50)


def spoil_a_cell(path):
    with ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content.replace(b"<v>2.5</v>", b"<v>2.5</SECRET>"))


@pytest.mark.parametrize("damage", [cut_short, replace_with_text, spoil_a_cell])
def test_a_damaged_workbook_is_refused_and_not_quoted(tmp_path, damage):
    damage(save(tmp_path, People=PEOPLE))
    with pytest.raises(DomainError, match="damaged") as caught:
        load(tmp_path)
    assert "SECRET" not in str(caught.value)
