import pytest

from belieftrack import Domain
from belieftrack.errors import DomainError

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
