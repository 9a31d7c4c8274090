from pathlib import Path

import pytest
from click.testing import CliRunner

from belieftrack import Domain
from belieftrack_worker.cli import main

COLUMNS = {
    "Customer ID": ["C1", "C2", "C3"],
    "firstName": ["Zoë", "Mary Ann", "SECRET"],
    "Last name": ["O'Neill", "Lee-Fox", "van Dyke"],
    "Postcode": ["SW1A 1AA", "m1 1ae", "EH8 9AB"],
    "DOB": ["25/12/80", "01/02/90", ""],
    "Phone": ["+44 20 7946 0000", "(020) 7946-0001", "07700900000"],
    "Address": ["12 Oak Rd", "3 High Street", "Flat 2, 9 Mill Lane"],
    "Country": ["UK", "UK", "UK"],
    "Mail": ["a@example.com", "b@example.com", "c@example.com"],
    "Owed": ["10.50", "0.00", "3.20"],
    "PIN": ["1234", "0000", "9999"],
    "Touched": ["2020-01-01 10:11:12", "2021-01-01T09:00:01", "2022-03-04 08:15:00"],
    "Active": ["yes", "no", "yes"],
    "calls_last_year": ["3", "0", "12"],
}


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(columns, *options, separator=";", above="", encoding="utf-8"):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        text = above + "".join(separator.join(row) + "\r\n" for row in rows)
        Path("people.csv").write_bytes(text.encode(encoding))
        return CliRunner().invoke(main, ["init", "people.csv", *options])

    return run


def types(path="domain.toml"):
    return {name: slot.type for name, slot in Domain.load(path).spec.slots.items()}


def test_a_draft_loads_and_keeps_what_a_caller_would_say(init):
    outcome = init(COLUMNS)
    assert types() == {
        "first_name": "name",
        "last_name": "name",
        "postcode": "code",
        "dob": "date",
        "phone": "digits",
        "address": "phrase",
    }
    domain, draft = Domain.load("domain.toml"), Path("domain.toml").read_text()
    assert (domain.spec.directory.id, domain.spec.directory.weight) == (
        "Customer ID",
        "calls_last_year",
    )
    assert domain.directory.row_values(domain.directory.rows_of("C2")[0])["dob"] == "1990-02-01"
    assert "3 listings" in outcome.stdout
    assert "SECRET" not in draft + outcome.output

    init(COLUMNS, "--force", separator="\t", above="Our customers\r\n\r\n", encoding="utf-8-sig")
    assert Path("domain.toml").read_text() == draft


def test_other_types_awkward_titles_and_an_id_that_is_said(init):
    Path("conf").mkdir()
    columns = {
        "Account no": ["00123456", "19900102", "55512345"],
        "Imię [\\]": ["łucja", "jan", "ewa"],
        "imię": ["a b", "c d", "e f"],
        "slot": ["9:30", "14:00", "10:15"],
        "flat": ["2", "14", "7"],
        "birthday": ["19900102", "19801225", "20000229"],
    }
    init(columns, "--out", "conf/d.toml", "--language", "pl")
    assert list(types("conf/d.toml").values()) == [
        "digits",
        "name",
        "name",
        "time",
        "number",
        "date",
    ]
    spec = Domain.load("conf/d.toml").spec
    assert (spec.directory.id, spec.language) == ("Account no", "pl")


def test_towns_are_phrases_and_a_title_may_have_a_number(init):
    init(
        {
            "Town name": ["Leeds", "York"],
            "Miasto": ["Łódź", "Ełk"],
            "Line 10": ["Flat 2", "Unit 31"],
        }
    )
    assert set(types().values()) == {"phrase"}


@pytest.mark.parametrize("titles", ["First Last", "Customer Place", "prénom nom", "PRÉNOM NOM"])
def test_a_header_above_nothing_but_names_is_known_by_its_words_or_its_case(init, titles):
    outcome = init(dict(zip(titles.split(), [["Ann", "Bob"], ["Lee", "Ray"]], strict=True)))
    assert "2 listings" in outcome.stdout


def test_it_never_overwrites_silently(init):
    Path("domain.toml").write_text("mine")
    assert "--force" in init(COLUMNS).stderr
    assert init(COLUMNS, "--out", "people.csv", "--force").exit_code == 2
    assert Path("domain.toml").read_text() == "mine"


def test_what_is_ambiguous_is_asked_for(init):
    columns = {"name": ["Zoë", "Bob"], "born": ["01/02/1980", "03/04/1990"]}
    assert "--date-order" in init(columns).stderr
    assert "--encoding" in init(columns, encoding="cp1252").stderr
    assert not Path("domain.toml").exists()
    init(columns, "--date-order", "mdy", "--encoding", "cp1252", encoding="cp1252")
    assert Domain.load("domain.toml").directory.values("born") == ["1980-01-02", "1990-03-04"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"name": []}, "no rows"),
        ({"1": ["2"], "Ann": ["Bob"]}, "names its columns"),
        ({"Jo": ["Al"], "Fox": ["Lee"], "York": ["Hull"], "LS1 4AB": ["M1 1AE"]}, "like data"),
        ({"Jo": ["Al"], "Fox": ["Lee"], "jo@example.com": [""]}, "like data"),
        ({"Ann": ["Bob", "Cy"], "Lee": ["Ray", "van Dyke"]}, "like data"),
        ({"DELLA": ["BOB"], "STREET": ["RAY"], "YORK": ["HULL"]}, "like data"),
        ({"Ann Lee": ["Bob Ray", "Cy Fox"]}, "like data"),
        ({"dob": ["25/12/1980", "unknown", "00/00/0000", "01/02/1990"]}, "is not a date"),
        ({"id": ["1", "2"], "password": ["a", "b"]}, "no column that a caller would say"),
        ({"dob": ["25/12/1980", "12/25/1980"]}, "mix day first with month first"),
    ],
)
def test_an_unusable_file_is_told_why(init, columns, message):
    outcome = init(columns)
    assert (outcome.exit_code, message in outcome.stderr) == (1, True)
