"""Whole dates, times and numbers among a text's words."""

import datetime
import re
from collections.abc import Callable, Iterator
from decimal import MAX_PREC, Decimal, localcontext
from itertools import pairwise
from typing import NamedTuple

from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.words import Word

# The step has no clock, so a year of two digits is read by a fixed rule: 30 is 2030, 31 is 1931.
LAST_SHORT_YEAR = 30
LEAP_YEAR = 2000
_HALF_DAY = 12 * 60


class Found(NamedTuple):
    """The words from `start` up to `end` mean one of `values`, the likeliest first."""

    start: int
    end: int
    values: list[str]


def _sketch(
    words: list[Word], language: Language, mark: Callable[[str], str | None]
) -> tuple[str, list[int]]:
    """Numbers and marks with a space after each, for a pattern to read; each one's place."""
    parts, places = [], []
    for place, word in enumerate(words):
        part = word.digits or mark(word.text)
        if part is None and "0" in language.letters.get(word.text, ()):
            part = "0"
        if part or (word.text and word.text not in language.fillers):
            parts.append(f"{part or '?'} ")
            places.append(place)
    return "".join(parts), places


def _found(match: re.Match[str], places: list[int], values: list[str]) -> Found:
    first = match.string.count(" ", 0, match.start())
    return Found(places[first], places[first + match[0].count(" ") - 1] + 1, values)


def _first_that_fits(
    patterns: list[re.Pattern[str]],
    sketch: str,
    places: list[int],
    read: Callable[[re.Match[str]], list[str]],
) -> list[Found]:
    """All that the first pattern finds, among those that find a real value."""
    for pattern in patterns:
        matches = pattern.finditer(sketch)
        if found := [_found(match, places, values) for match in matches if (values := read(match))]:
            return found
    return []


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


def find_dates(words: list[Word], language: Language) -> list[Found]:
    """Dates in ISO 8601. One without a year is written `--05-15`."""
    months = language.months
    sketch, places = _sketch(words, language, lambda w: f"m{months[w]}" if w in months else None)
    return _first_that_fits(
        _DATES, sketch, places, lambda match: [*dict.fromkeys(_dates(match, language))]
    )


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


_HOUR = r"(?P<h>\d\d?|h\d+)"
_TIMES = [
    re.compile(rf"(?<!\S){pattern} ")
    for pattern in (
        rf"m?(?P<m>\d\d?) (?:\? )?(?P<way>past|to) {_HOUR}",
        rf"(?P<way>to)_first m?(?P<m>\d\d?) (?:\? )?{_HOUR}",
        rf"m(?P<m>30) (?P<way>){_HOUR}",
        r"(?P<h>(?:0 )?\d\d?) ?(?P<m>\d\d|(?<= )0 \d)(?P<way>)",
        rf"{_HOUR}(?P<m>)(?P<way>) @",
        rf"at {_HOUR}(?P<m>)(?P<way>)",
        rf"{_HOUR}(?P<m>)(?P<way>)",
    )
]


def find_times(words: list[Word], language: Language) -> list[Found]:
    """Times as HH:MM. Without a word for the half of the day, working hours come first."""
    sketch, places = _sketch(words, language, language.clock_marks.get)
    halves = [(at, word.text) for at, word in enumerate(words) if word.text in language.half_days]

    def read(match: re.Match[str]) -> list[str]:
        start = _found(match, places, []).start
        own = [text for at, text in halves if at > start] or [text for _, text in halves[-1:]]
        return _times(match, language.half_days[own[0]] if own else None)

    return _first_that_fits(_TIMES, sketch, places, read)


def _times(match: re.Match[str], half_day: int | None) -> list[str]:
    """`half_day` is the first of the twelve hours that the time is said to be in."""
    hour = int(match["h"].strip("h").replace(" ", ""))
    minutes = int(match["m"].replace(" ", "") or 0)
    if hour > 24 or minutes > 59:
        return []
    time = hour * 60 + (-minutes if match["way"] == "to" else minutes)
    if hour > 12 or match["h"][0] == "h":
        times = [time]
    elif half_day is not None:
        times = [half_day * 60 + (time - half_day * 60) % _HALF_DAY]
    elif hour == 12 or match["h"][0] == "0":
        times = [time]
    else:
        times = [time, time + _HALF_DAY] if hour >= 8 else [time + _HALF_DAY, time]
    return ["{:02}:{:02}".format(*divmod(each % (2 * _HALF_DAY), 60)) for each in times]


_NUMBER = re.compile(
    r"(?<!\S)(?P<sign>- )?(?P<whole>\d+|(?=\. \d))"
    r"(?: ?\. (?P<fraction>\d+(?: \d+)*)|(?P<half> half))?(?: ?x(?P<scale>\d+))? "
)


def find_numbers(words: list[Word], language: Language) -> list[Found]:
    """Numbers in plain decimals, such as `-3.5`."""
    marks = dict.fromkeys(language.numbers.minus.split(), "-")
    marks |= dict.fromkeys([".", *language.numbers.point.split()], ".")
    marks |= dict.fromkeys(language.numbers.half.split(), "half")
    sketch, places = _sketch(_mark_scales(words, language, marks), language, marks.get)
    found = []
    for match in _NUMBER.finditer(sketch):
        fraction = "5" if match["half"] else (match["fraction"] or "").replace(" ", "")
        with localcontext(prec=MAX_PREC):
            size = Decimal(f"{match['whole']}.{fraction}") * int(match["scale"] or 1)
            number = f"{size.normalize():f}"
        found.append(_found(match, places, ["-" + number if match["sign"] else number]))
    return found


def _mark_scales(words: list[Word], language: Language, marks: dict[str, str]) -> list[Word]:
    """Set apart the thousand of "2 thousand", "a half thousand" and "point five thousand"."""
    marked, in_fraction = words.copy(), False
    for place, (before, word) in enumerate(pairwise(words), 1):
        mark = marks.get(before.text)
        in_fraction = mark == "." or (in_fraction and bool(before.digits))
        head, _, last = word.text.rpartition(" ")
        if scale := language.numbers.multipliers.get(last):
            if not head and (before.digits or mark == "half"):
                marked[place] = Word(last, f"x{scale}")
            elif in_fraction:
                marked[place] = Word(word.text, f"{int(word.digits) // scale}x{scale}")
    return marked


FINDERS = {"date": find_dates, "time": find_times, "number": find_numbers}
