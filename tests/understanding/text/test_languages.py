import msgspec
import pytest

from belieftrack import Domain, Tracker
from belieftrack.domain import DomainSpec
from belieftrack.errors import DomainError
from belieftrack.languages import Language
from tests.calls import confirm
from tests.speech import directory_tracker, talk, understood

GERMAN = """
fillers = "äh ich heiße"
yes = "ja|genau"
months = ["januar", "februar", "märz"]

[numbers.cardinals]
2 = "zwei zwo"
7 = "sieben"
"""


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Shane", "Shayne", True),
        ("Smith", "Smyth", True),
        ("Stephen", "Steven", True),
        ("Geoffrey", "Jeffrey", True),
        ("Catherine", "Katherine", True),
        ("O'Neill", "ONeil", True),
        ("Clark", "Clarke", True),
        ("John", "Jane", False),
        ("Smith", "Swift", False),
    ],
)
def test_names_that_sound_alike(one, other, alike):
    assert Language.load("en").sound_alike(one, other) is alike


@pytest.mark.parametrize(
    ("slot", "text", "listing"),
    [
        ("name", "Иванофф", "1"),
        ("name", "muller", "2"),
        ("name", "王伟", "3"),
        ("code", "x 4 2", "2"),
    ],
)
def test_a_language_with_no_file_has_names_and_codes(slot, text, listing):
    rows = [("Иванов", "AB17"), ("Müller", "X42"), ("王伟", "Q901"), ("Петров", "K88")]
    tracker = directory_tracker(rows, {"name": "name", "code": "code"}, language="xx")
    assert talk(tracker, (slot, text)).listings[0].id == listing


def tracker_with(folder, content):
    (folder / "de.toml").write_text(content, encoding="utf-8")
    spec = {"language": "de.toml", "slots": {"pin": {"type": "digits"}, "day": {"type": "date"}}}
    return Tracker(Domain(msgspec.convert(spec, DomainSpec), folder=folder))


def test_a_users_own_file(tmp_path):
    tracker = tracker_with(tmp_path, GERMAN)
    assert understood(tracker, "pin", "äh sieben zwo sieben") == {"pin": "727"}
    assert understood(tracker, "day", "7. März 1980") == {"day": "1980-03-07"}
    assert understood(tracker, confirm(pin="727"), "genau") == {"answer": "yes"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("filers = ''", "filers"),
        ("yes = '('", "unterminated"),
        ("yes", "Expected '='"),
        ("with_letter = 'mit'", "with_letter"),
        ("sounds = [['a', '\\2']]", "group reference"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, content, cause):
    with pytest.raises(DomainError, match=f"de.toml.*{cause}"):
        tracker_with(tmp_path, content)
