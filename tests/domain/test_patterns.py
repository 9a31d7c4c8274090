"""A slot's `pattern`, `check`, `min` and `max`."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import Domain
from belieftrack.errors import DomainError
from belieftrack.slot_types.pattern import Pattern
from tests.speech import form_tracker, leaders, talk

patterns = st.recursive(
    st.sampled_from(["A", "B", "1", ".", "[AB]", "[^A]", "[0-9]", r"\d", r"\w"]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "*", "+", "{2}", "{1,3}"]))
    ),
    max_leaves=6,
)


@given(patterns, st.lists(st.text("AB12", max_size=6), min_size=10, max_size=10))
@settings(max_examples=300)
def test_a_pattern_matches_what_the_standard_library_does(pattern, values):
    own = Pattern(pattern)
    assert [own.matches(v) for v in values] == [bool(re.fullmatch(pattern, v)) for v in values]


def test_a_pattern_that_would_backtrack_for_ever_is_harmless():
    tracker = form_tracker(code={"type": "code", "pattern": "(A+)+(A|AA)*9"})
    assert not tracker.domain.types["code"].allows("A" * 200 + "B")
    assert leaders(talk(tracker, ("code", "A A A 9"))) == {"code": "AAA9"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('type = "code"\npattern = "[A-Z"', "pattern"),
        ("type = \"code\"\npattern = '(A)\\1'", "pattern"),
        ('type = "code"\npattern = "(A{900}){900}"', "pattern"),
        ('type = "digits"\npattern = "[A-Z]{3}"', "pattern"),
        ('type = "digits"\ncheck = "lunh"', "check"),
        ('type = "name"\nmin = 3', "min"),
        ('type = "date"\nmax = "soon"', "max"),
        ('type = "number"\nmin = 5\nmax = 2', "min"),
    ],
)
def test_bad_rules_are_refused_when_the_domain_loads(tmp_path, rules, cause):
    (tmp_path / "domain.toml").write_text(f"[slots.reference]\n{rules}\n")
    with pytest.raises(DomainError, match=f"Slot `reference`.*`{cause}`"):
        Domain.load(tmp_path / "domain.toml")
