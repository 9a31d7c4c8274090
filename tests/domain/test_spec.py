import pytest

from belieftrack import Domain
from belieftrack.errors import DomainError
from tests.domain.files import CSV, SLOTS, write_domain

LISTED = "directory.source = 'people.csv'\nslots.a.column = 'a'\nslots.b = {}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "`slots`"),
        ("[slots.a", "line 1|end of document"),
        ("slots.a.colum = 'a'", "unknown field `colum`"),
        ("slots.a.column = 'a'", r"no \[directory\]"),
        ("slots.a.values = ['x', 'x']", "given twice"),
        ("slots.a = {values = ['x'], prior = {y = 1}}", "not among its `values`"),
        (LISTED + "slots.a.date_order = 'dmy'", 'needs type = "date"'),
        (LISTED + "directory.unlisted = 1", "unlisted"),
        (LISTED + "advice.questions = [['a'], ['a']]", "names a slot twice"),
        (LISTED + "advice.questions = [['a', 'b']]", "mixes slots"),
    ],
)
def test_a_faulty_domain_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "domain.toml").write_text(text)
    with pytest.raises(DomainError, match=cause):
        Domain.load(tmp_path / "domain.toml")


def test_the_fingerprint_follows_the_settings_and_not_the_place_of_the_rows(tmp_path):
    def fingerprint(source="people.csv", settings="", above="", slots=SLOTS):
        (tmp_path / source).write_text(CSV, encoding="utf-8")
        path = write_domain(tmp_path, source, settings, slots)
        path.write_text(above + path.read_text())
        return Domain.load(path).fingerprint

    assert fingerprint("moved.csv", above="# A comment\n") == fingerprint()
    found = {fingerprint(), fingerprint(settings="unlisted = 0.1")}
    found.add(fingerprint(slots=SLOTS + "[slots.reason]"))
    for fillers in "um", "er":
        (tmp_path / "ours.toml").write_text(f"fillers = '{fillers}'")
        found.add(fingerprint(above="language = 'ours.toml'\n"))
    assert len(found) == 5
