from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from belieftrack.domain.dates import DateError, normalise_dates

CHRISTMAS = date(1980, 12, 25)
STYLES = (
    "%Y-%m-%d|%Y%m%d|%d/%m/%Y|%m/%d/%Y %I:%M %p|%d.%m.%Y|%d%m%Y|%d-%b-%y|%m/%d/%y|%A, %B %d, %Y"
)


@given(st.dates(date(1925, 1, 1), date(2024, 12, 31)), st.sampled_from(STYLES.split("|")))
def test_one_telling_date_settles_its_column(day, style):
    texts = [day.strftime(style), CHRISTMAS.strftime(style)]
    dates = normalise_dates(texts, first_year=1925)
    assert [dates[text] for text in texts] == [day.isoformat(), "1980-12-25"]


def test_spellings_may_be_mixed():
    texts = ["2nd of Sept 1975", "1975-09-02T10:00:00Z", "9/2/1975", "SEPTEMBER 2, 1975"]
    assert set(normalise_dates(texts, "mdy").values()) == {"1975-09-02"}


def test_a_spreadsheets_serial_dates_mix_with_others():
    texts = ["31110", "31110.0", "31110,75", "04031985", "19850304", "25/12/1980", "9133"]
    dates = [*normalise_dates(texts).values()]
    assert dates == [*["1985-03-04"] * 5, "1980-12-25", "1925-01-01"]


@pytest.mark.parametrize(
    ("texts", "order", "cause"),
    [
        (["01/02/1980"], None, '`date_order` to "dmy" or "mdy"'),
        (["25/12/1980", "12/25/1980"], None, "another order than the rows above"),
        (["25/12/1980"], "mdy", "another order than `date_order`"),
        (["25/12/80"], "dmy", "`first_year`"),
        (["1980-02-30"], None, "not a date"),
        (["May 1980"], None, "not a date"),
        (["29580", "1980"], None, "not a date"),
        (["251280"], None, "not a date"),
        (["99999"], None, "not a date"),
    ],
)
def test_nothing_is_guessed(texts, order, cause):
    with pytest.raises(DateError, match=cause) as caught:
        normalise_dates(texts, order)
    assert caught.value.text == texts[-1]
