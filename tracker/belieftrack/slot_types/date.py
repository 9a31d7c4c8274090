"""Dates."""

import datetime
import re
from collections.abc import Iterator

from belieftrack.languages import Language
from belieftrack.languages.lattice import has_noise
from belieftrack.languages.words import Found, Word
from belieftrack.slot_types.base import Channel
from belieftrack.slot_types.quantity import Quantity, first_that_fits, sketch_of

# The step has no clock, so a year of two digits is read by a fixed rule: 30 is 2030, 31 is 1931.
LAST_SHORT_YEAR = 30
LEAP_YEAR = 2000

# Recognisers write "nineteen seventy one" as "1971", "19 71" or "1970 1".
_YEAR = r"(?P<y>(?:19|20)(?:\d0 \d|00 \d\d)|(?:1[89]|20) ?\d ?\d|\d\d|0 \d)"
_DAY, _MONTH = r"(?P<d>(?:0 )?\d\d?)", r"(?P<m>(?:0 )?\d\d?)"
_NAMED = r"m(?P<m>\d+)"
_DATES = [
    re.compile(rf"(?<!\S){pattern} ")
    for pattern in (
        rf"{_DAY} {_NAMED} {_YEAR}",
        rf"{_NAMED} {_DAY} {_YEAR}",
        rf"(?P<y>\d{{4}}) m?{_MONTH} {_DAY}",
        rf"{_DAY} {_MONTH} {_YEAR}",
        rf"(?P<d>\d ?\d) ?(?P<m>\d ?\d) ?{_YEAR}",
        r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_DAY} {_NAMED}(?P<y>)",
        rf"{_NAMED} {_DAY}(?P<y>)",
    )
]


class Date(Quantity):
    """In ISO 8601. One without a year is written `--05-15`."""

    name, precedence, evident, dated_cells = "date", 0, True, True

    def quantities(self, words: list[Word]) -> list[Found]:
        language, months = self.language, self.language.months
        sketch, places = sketch_of(
            words, language, lambda w: f"m{months[w]}" if w in months else None
        )
        return first_that_fits(
            _DATES, sketch, places, lambda match: [*dict.fromkeys(_dates(match, language))]
        )

    def key(self, standard: str) -> str:
        return "".join(reversed(standard.split("-")))

    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        [whole] = super().lattices(words, channel)
        if whole and not has_noise(whole):
            return [whole]
        return [whole, self._lattices.spelled(words, "date")]

    def prior(self, value: str) -> float:
        return 1 / 36_525

    def slips(self, value: str) -> float:
        return 30 * self.prior(value)


def _dates(match: re.Match[str], language: Language) -> Iterator[str]:
    day, month, year = (match[field].replace(" ", "") for field in "dmy")
    if len(year) > 4:
        year = str(sum(map(int, match["y"].split())))
    orders = [(int(month), int(day))]
    if "m" not in match[0] and match.start("y") > match.start("d"):
        orders.insert(0 if language.month_first else 1, (int(day), int(month)))
    centuries = [""]
    if len(year) == 2:
        centuries = ["20", "19"] if int(year) <= LAST_SHORT_YEAR else ["19"]
    for order in orders:
        for century in centuries:
            try:
                date = datetime.date(int(century + year or LEAP_YEAR), *order).isoformat()
            except ValueError:
                continue
            yield date if year else "-" + date[4:]
