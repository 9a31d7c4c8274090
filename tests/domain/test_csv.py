import gzip
import unicodedata

import pytest

from belieftrack import Directory, Domain
from belieftrack.domain.cells import read_sample
from belieftrack.domain.spec import DirectorySpec
from belieftrack.errors import DomainError
from tests.domain.files import CSV, EXPECTED, HEADER, ROWS, listings, load_csv, write_domain

TOP, BODY = CSV.split("\n", 1)
NAME = '[slots.name]\ncolumn = "name"'
SEMICOLONS = """sep=;
id;name;zip;born;calls
7;O'Neill, José;02134;25.12.1980;6
12;Null;;02.01.1975;2,5
0042;"Jo ""JJ"" Li";00501;;1,5"""
SAVED = {
    "clean": CSV,
    "Windows": "\ufeff" + CSV.replace("\n", "\r\n", 3),
    "German Excel": SEMICOLONS,
    "tabs": "\n".join("\t".join(row) for row in [HEADER, *ROWS]),
    "title and empty rows": f"Customers,,,,\nExported today\n\n{TOP}\n\n,,,,\n{BODY}  \n",
    "header's case": f" ID ,Name,ZIP,Born,calls\n{BODY}",
    "stray spaces": CSV.replace("12,Null,", " 12 ,\u00a0Null ,  ").replace("Jo ", "Jo\n "),
    "typed on a Mac": unicodedata.normalize("NFD", CSV).replace("'", "\u2019"),
    "joined exports": CSV + CSV,
    "rows in another order": "\n".join([TOP, *reversed(BODY.splitlines())]),
    "total and remarks": f"{CSV}# the end\nTotal,,,,10\n(3 rows)\n",
    "separator after each row": f"{TOP}\n" + BODY.replace("\n", ",\n"),
    "short rows": f"{TOP},note\n{BODY}",
    "zeros kept by a formula": CSV.replace("02134", '="02134"'),
    "digits as floats": CSV.replace("02134", "02134.0"),
    "ids as floats": CSV.replace("\n7,", "\n7.0,").replace("\n12,", "\n12.0,"),
    "times of day": CSV.replace("-25", "-25 00:00:00").replace("00501,", "00501,NULL"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    directory = load_csv(tmp_path, SAVED[saved])
    assert listings(directory) == EXPECTED
    ids, *columns, weights = zip(*ROWS, strict=True)
    named = dict(zip(HEADER[1:], columns, strict=False))
    in_memory = Directory.from_columns(named, ids, list(map(float, weights)))
    assert directory.fingerprint == in_memory.fingerprint


def test_other_encodings_and_gzip(tmp_path):
    settings = 'id = "id"\nweight = "calls"\nencoding = "cp1252"'
    (tmp_path / "its [1].CSV.GZ").write_bytes(gzip.compress(CSV.encode("cp1252")))
    path = write_domain(tmp_path, "its [1].CSV.GZ", settings)
    assert listings(Domain.load(path).directory) == EXPECTED


def test_a_point_zero_stays_among_other_decimals(tmp_path):
    directory = load_csv(tmp_path, "id,name\n1.0,Al\n1.1,Bo\n", settings='id = "id"', slots=NAME)
    assert directory.listing_ids() == ["1.0", "1.1"]


def test_a_column_in_use_is_not_suggested_for_a_missing_one(tmp_path):
    slots = '[slots.a]\ncolumn = "first_name"\n[slots.b]\ncolumn = "last_name"'
    with pytest.raises(DomainError, match=r"no column `first_name`$"):
        load_csv(tmp_path, "last_name,x\nLee,1\n", settings="", slots=slots)


def test_without_ids_rows_are_numbered_and_twins_are_kept(tmp_path):
    directory = load_csv(tmp_path, "name,x\nAl,1\n\n,2\nAl,1\n", settings="", slots=NAME)
    third = round(1 / 3, 6)
    assert listings(directory) == {"1": (["Al"], third), "2": ([""], third), "3": (["Al"], third)}


@pytest.mark.parametrize(
    ("weights", "decimal", "expected"),
    [
        (["4", "", "0", "n/a"], None, [4, 2, 2, 2]),
        (["", "0"], None, [1, 1]),
        (["1,234.5", "$2", "1e3"], None, [1234.5, 2, 1000]),
        (["1.234,5", "2 000"], None, [1234.5, 2000]),
        (["1.250", "3.750"], None, [1, 3]),
        (["1.250", "5"], ",", [1250, 5]),
    ],
)
def test_weights(tmp_path, weights, decimal, expected):
    text = "name;calls\n" + "".join(f"Al;{weight}\n" for weight in weights)
    settings = 'weight = "calls"' + (f'\ndecimal = "{decimal}"' if decimal else "")
    found = listings(load_csv(tmp_path, text, settings=settings, slots=NAME))
    priors = [found[str(row + 1)][1] for row in range(len(weights))]
    assert priors == pytest.approx([weight / sum(expected) for weight in expected], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (TOP, "no rows"),
        ("1,SECRET,2,3,4\n", "no header that names `name`"),
        (CSV.replace("born", "borne"), "no column `born`; is it `borne`"),
        (f"{TOP},name\n{BODY}", "2 columns are named `name`"),
        (CSV + "8,SECRET, Al,1,1980-01-01,\n", "row 4 has more cells"),
        (CSV + "8,SECRET,a,b,c,d,e,f\n", "line 4 below the header has more cells"),
        (CSV + '8,"SECRET,1,,1\n9,Al,1,,1\n', "quotation mark"),
        (CSV + '8,Al,1,,"SECRET\n9,Al,1,,1\n', "quotation mark"),
        (CSV.replace("Null", '"SECRET'), "quotation mark"),
        (CSV + "8;SECRET;1;;1\n", "row 4 has no separator"),
        (CSV + "7,SECRET,1,,1\n", "`id` in row 4 is the same as in row 1"),
        (CSV + ",SECRET,1,,1\n", "`id` in row 4 is empty"),
        (CSV + "8,Al,1,SECRET,1\n", "`born` in row 4 is not a date"),
        (CSV + "8,Al,1,03/04/1990,1\n", "`born` in row 4 can be read in two ways"),
        (CSV + "8,Al,1,,SECRET\n", "`calls` in row 4 is not a number"),
        (CSV + "8,Al,1,,-1\n", "`calls` in row 4 is negative"),
        (f"{TOP}\n1,Al,1,,1.250\n2,Al,1,,5\n", "set `decimal`"),
        (CSV + "8,Al,4.47E+11,,1\n", "`zip` in row 4 was rounded by a spreadsheet"),
        (CSV + f"8,{'SECRET' * 50},1,,1\n", "`name` in row 4 is over 256"),
        (CSV.encode("cp1252"), "set `encoding`"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_fault_is_named_without_the_customers_data(tmp_path, text, cause):
    with pytest.raises(DomainError, match=cause) as caught:
        load_csv(tmp_path, text)
    assert "people.csv" in str(caught.value)
    assert "secret" not in str(caught.value).lower()
    assert caught.value.__suppress_context__


def test_a_sample_needs_no_domain_file(tmp_path):
    (tmp_path / "people.csv").write_text(SEMICOLONS, encoding="utf-8")
    sample = read_sample(DirectorySpec("people.csv"), tmp_path, rows=2)
    assert tuple(sample) == HEADER
    assert sample["zip"] == ["02134", ""]
