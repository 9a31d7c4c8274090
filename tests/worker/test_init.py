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
        "phone": "phone",
        "address": "address",
        "email": "email",
        "pin": "digits",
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
        "imię matki": ["a b", "c d", "e f"],
        "slot": ["9:30", "14:00", "10:15"],
        "flat": ["2", "14", "7"],
        "birthday": ["19900102", "19801225", "20000229"],
    }
    init(columns, "--out", "conf/d.toml", "--language", "pl")
    assert types("conf/d.toml") == {
        "account_no": "digits",
        "first_name": "name",
        "slot": "time",
        "flat": "number",
        "birthday": "date",
    }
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


PEOPLE = {"first": ["Al", "Bo", "Cy", "Di"], "last": ["Lee", "Lee", "Fox", "Fox"]}
BORN = {"born": ["1980-01-02", "2010-03-04", "1975-05-06", "1977-07-08"]}
HOMES = {"zip": ["43004", "43004", "43210", "43210"], "street": ["1 Oak St"] * 2 + ["2 Elm St"] * 2}


def drafted():
    return Domain.load("domain.toml").spec


@pytest.mark.parametrize(
    ("columns", "slots", "need"),
    [
        (BORN, ["born"], 1),
        ({"born": ["31110", "31111.0", "29580", "9133"]}, ["born"], 1),
        (BORN | HOMES, ["born", "zip"], 2),
        (HOMES | {"pin": ["1111", "2222", "3333", "4444"]}, ["pin", "zip"], 2),
        (BORN | HOMES | {"pin": ["1111", "1111", "3333", "3333"]}, ["born", "pin"], 2),
    ],
)
def test_verify_takes_at_most_one_slot_that_a_household_shares(init, columns, slots, need):
    init(PEOPLE | columns)
    assert (drafted().verify.slots, drafted().verify.need) == (slots, need)


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"pin": ["1111", "1111", "3333", "3333"]},
        {"born": ["1980-01-02", "", "", ""]},
        {"birth year": ["1980", "2010", "1975", "1977"]},
        {"spouse dob": BORN["born"]},
    ],
)
def test_what_a_household_shares_verifies_nobody(init, columns):
    init(PEOPLE | HOMES | columns)
    assert drafted().verify is None
    assert "# [verify]" in Path("domain.toml").read_text()


@pytest.mark.parametrize("title", ["SSN", "Member SSN", "PIN", "PESEL"])
def test_a_secret_is_never_the_id(init, title):
    init({title: ["123456781", "123456782", "123456783", "123456784"]} | PEOPLE)
    assert (drafted().directory.id, len(drafted().secrets)) == (None, 1)


@pytest.mark.parametrize(
    ("title", "cell"),
    [("ssn", "XXX-XX-123{}"), ("ssn", "***-**-123{}"), ("pin_hash", "1234{}"), ("token", "12{}")],
)
def test_what_is_masked_or_hashed_is_left_out(init, title, cell):
    init(PEOPLE | {title: [cell.format(n) for n in range(4)]})
    assert [*types()] == ["first", "last"]


@pytest.mark.parametrize(
    ("title", "cell", "options", "language"),
    [
        ("dob", "12/2{}/1980", [], "en-US"),
        ("dob", "2{}/12/1980", [], "en"),
        ("zip", "4300{}", [], "en-US"),
        ("phone", "(614) 555-019{}", [], "en-US"),
        ("phone", "+61 412 345 67{}", [], "en-AU"),
        ("postcode", "LS{} 4AB", [], "en-GB"),
        ("postcode", "1011{}", [], "en"),
        ("zip", "4300{}", ["--language", "en-CA"], "en-CA"),
        ("zip", "4300{}", ["--language", "pl"], "pl"),
    ],
)
def test_the_region_comes_from_the_cells(init, title, cell, options, language):
    init(PEOPLE | {title: [cell.format(n) for n in range(4)]}, *options)
    assert drafted().language == language


def test_one_column_of_dates_settles_another(init):
    init(PEOPLE | {"dob": ["01/02/1980", "03/04/1990"] * 2, "created": ["12/25/2020"] * 4})
    assert (drafted().slots["dob"].date_order, drafted().language) == ("mdy", "en-US")


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["AB123;AB124;AB125;AB126;AB127;AB128;AB129;AB130", "AB2"], ";"),
        (["AB123, AB124", "AB125"], ","),
        (["AB123 / AB124", "AB125"], "/"),
        (["AB123/20245", "AB125/20246"], None),
        (["AB1,2", "AB125"], None),
    ],
)
def test_a_separator_is_told_from_a_part_of_a_value(init, cells, separator):
    init(PEOPLE | {"orders": [f'"{cell}"' for cell in cells * 2]}, separator=",")
    assert drafted().slots["orders"].separator == separator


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
