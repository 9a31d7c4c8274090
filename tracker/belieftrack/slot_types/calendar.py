"""The ways in which a day is said: by its parts, in one run of digits, or counted from today."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from belieftrack.languages import Language
from belieftrack.languages.language import numbered
from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Form
from belieftrack.slot_types.quantity import Sketch, shapes

# Without a clock, a year of two digits is read by a fixed rule: 30 is 2030, 31 is 1931.
LAST_SHORT_YEAR = 30
LEAP_YEAR = 2000

# The marks: a month, a weekday, a day counted from today, a unit of so many days, an ordinal's `o`.
# Recognisers write "nineteen seventy one" as "1971", "19 71" or "1970 1".
_LONG = r"(?:19|20)(?:\d0(?<!00) \d|00~\d\d?)o?|(?:1[89]|20) ?\d ?\do?"
_YEAR = rf"(?:~(?P<y>{_LONG})| (?P<short>\d\d|0 \d|[4-9]\do))"
_DAY, _MONTH, _NAMED = (
    r"(?P<d>(?:0 )?\d\d?|[23]0 \d(?=o))o?",
    r"(?P<m>(?:0 )?\d\d?)o?",
    r"m(?P<m>\d+)",
)
_ON = r"(?:w(?P<w>\d)~)?"
_SPAN = r"(?P<span>(?:\d{1,3}|a) u\d+(?:~(?:\d{1,3}|a) u\d+)?)"
DATES = shapes(
    [
        (rf"{_ON}{_DAY}~{_NAMED}{_YEAR}", Form.SHOWN),
        (rf"{_ON}{_NAMED}~{_DAY}{_YEAR}", Form.SHOWN),
        (rf"(?P<y>\d{{4}}) m?{_MONTH} {_DAY}", Form.SHOWN),
        (rf"{_ON}(?<!m\d )(?<!m\d\d ){_DAY}~{_NAMED}", Form.SHOWN),
        (rf"{_ON}{_NAMED}~{_DAY}", Form.SHOWN),
        (rf"{_ON}{_DAY}~{_MONTH}~(?P<y>{_LONG})", Form.SHOWN),
        (rf"{_ON}{_DAY}~{_MONTH} (?P<short>\d\d|0 \d)", Form.LIKELY),
        (r"(?P<packed>\d(?: ?\d){4,7})", Form.BARE),
        (
            rf"(?:ahead {_SPAN}|(?P<count>(?:\d{{1,3}}|a) u\d+) (?P<way>hence|ago))(?: _| r0)?",
            Form.SHOWN,
        ),
        (rf"{_ON}(?P<d>\d\d?)o", Form.LIKELY),
        (r"(?:(?P<way>next|last) )?w(?P<w>\d)(?: (?P<week>next) u7)?|r(?P<r>-?\d)", Form.SHOWN),
        (rf"{_DAY}~{_MONTH}", Form.BARE),
    ]
)
PARTS = re.compile(
    rf"(?<!\S)(?:(?P<y>{_LONG}|[4-9]\d)|m(?P<m>\d+)|(?P<d>\d\d?)o?) ".replace("~", " (?:_ )*")
)


class Calendar:
    def __init__(self, language: Language) -> None:
        self._language, words, clock = language, language.file.calendar, language.file.clock
        ways = {"a": language.numbers.one, "ahead": words.ahead, "hence": words.hence}
        ways |= {"ago": words.ago, "next": words.following, "last": words.preceding}
        self._marks = (
            {word: mark for mark, some in ways.items() for word in some.split()}
            | {word: f"u{days}" for word, days in words.units.items()}
            | {word: f"r{days}" for word, days in words.days.items()}
            | {word: f"w{day}" for word, day in numbered(words.weekdays, 0).items()}
            | {word: f"m{month}" for word, month in language.months.items()}
        )
        self._units = frozenset(words.units)
        self._hours = frozenset(f"{clock.am} {clock.pm} {clock.hour}".split())

    def sketch(self, words: list[Word]) -> Sketch:
        def mark(place: int) -> str | None:
            word, after = words[place], words[place + 1 : place + 3]
            if not word.digits:
                if not after and place and words[place - 1].digits.endswith("0"):
                    # Recognisers write the end of "sixty four" as "1960 for".
                    heard = self._language.misheard.get(word.text, [""])[-1]
                    if heard.isdigit():
                        return heard
                found = self._marks.get(word.text)
                # "In" and "a" are marks only before a count of days.
                counts = any(each.text in self._units for each in after)
                return None if found in ("a", "ahead") and not counts else found
            if word.ordinal:
                return f"{word.digits}o"
            counted = after and after[0].role == "called" and after[0].text not in self._units
            timed = after and (after[0].gap == ":" or after[0].text in self._hours)
            short = len(word.digits) < 3 and not (after and after[0].after_pause)
            return "?" if word.gap == ":" or (short and (counted or timed)) else None

        return Sketch.of(words, self._language, mark)

    def read(self, match: re.Match[str], today: date | None, needs_year: bool) -> list[str] | None:
        """None if this is no date, and no value if only today's date would tell which it is."""
        parts = {name: text for name, text in match.groupdict().items() if text}
        if "m" not in parts and "packed" not in parts:
            if int(parts.get("d", 1)) > 31:
                return None
            return [day.isoformat() for day in _counted(parts, today)] if today else []
        values = []
        for year, month, day in self._fields(match, parts):
            if year or needs_year or not today:
                values += dates_of(full_years(year), month, day)
            else:
                years = today.year + ((month, day) < (today.month, today.day))
                values += dates_of([years, years - 1], month, day)
        return values or None

    def _fields(
        self, match: re.Match[str], parts: dict[str, str]
    ) -> Iterator[tuple[str, int, int]]:
        month_first = self._language.month_first
        if "packed" in parts:
            return _unpacked(parts["packed"].replace(" ", ""), month_first)
        day, month = (sum(map(int, parts[field].split())) for field in "dm")
        year = parts.get("y") or parts.get("short", "")
        orders = [(year, month, day)]
        if "m" not in match[0] and not ("y" in parts and match.start("y") < match.start("d")):
            # "The 5th of the 6th" is in June everywhere.
            swapped_first = month_first and "o" not in match[0]
            orders.insert(0 if swapped_first else 1, (year, day, month))
        return iter(orders)


def dates_of(years: list[int], month: int, day: int) -> list[str]:
    """Those that exist, in the standard form. The year 0 stands for none."""
    values = []
    for year in years:
        with suppress(ValueError):
            text = date(year or LEAP_YEAR, month, day).isoformat()
            values.append(text if year else "-" + text[4:])
    return values


def full_years(year: str) -> list[int]:
    parts = re.findall(r"\d+", year)
    joined = "".join(parts)
    if len(joined) == 2:
        return [2000 + int(joined), 1900 + int(joined)][int(joined) > LAST_SHORT_YEAR :]
    return [sum(map(int, parts)) if len(joined) > 4 else int(joined or 0)]


def _unpacked(digits: str, month_first: bool) -> Iterator[tuple[str, int, int]]:
    """Every way to part a run of digits, those with a whole year first."""
    for size in (4, 2):
        rest, year = digits[:-size], digits[-size:]
        if size == 4 and year[:2] not in ("19", "20"):
            continue
        cuts = [at for at in (1, 2) if 0 < len(rest) - at <= 2]
        pairs = [(int(rest[:at]), int(rest[at:])) for at in cuts]
        for swapped in (not month_first, month_first):
            yield from ((year, b, a) if swapped else (year, a, b) for a, b in pairs)
        if size == 4 and len(digits) == 8:
            break
    if len(digits) == 8 and digits[:2] in ("19", "20"):
        yield digits[:4], int(digits[4:6]), int(digits[6:])


def _counted(parts: dict[str, str], today: date) -> list[date]:
    if span := parts.get("span") or parts.get("count"):
        counts = re.findall(r"(\d+|a) u(\d+)", span)
        days = [sum([int(count.replace("a", "1")) * int(unit) for count, unit in counts])]
        days = [-days[0]] if parts.get("way") == "ago" else days
    elif "r" in parts:
        days = [int(parts["r"])]
    elif "d" in parts:
        fits = [n for n in range(-62, 62) if (today + timedelta(n)).day == int(parts["d"])]
        days = [n for n in fits if n >= 0][:1] + [n for n in fits if n < 0][-1:]
        named = [n for n in days if (today.weekday() + n) % 7 == int(parts.get("w", -1))]
        days = named or days
    else:
        within = int(parts["w"]) - today.weekday()
        coming = within % 7 or 7
        if "week" in parts or parts.get("way") == "next":
            # Callers differ on whether next Friday is this week's.
            days = [within + 7] + [coming] * ("week" not in parts)
        else:
            past = -(-within % 7 or 7)
            days = [past] if parts.get("way") == "last" else [coming, past if within else 0]
    return [today + timedelta(each) for each in days]
