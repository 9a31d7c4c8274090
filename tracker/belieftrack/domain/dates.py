"""A column of dates, from the spellings that people use to ISO 8601.

The order of day and month is settled for the whole column: one 25/12/1980 decides 01/02/1980.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import get_args

from belieftrack.domain.spec import DateOrder

_MONTHS = "january february march april may june july august september october november december"
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bof\b|(?<=\d)(?:st|nd|rd|th)\b")
# Also valid in DuckDB, which drops the time first so that few distinct values reach Python.
TIME_OF_DAY = r"(?i)(?:T|,? +)\d\d?:\d\d.*$"


class DateError(ValueError):
    """The message does not repeat `text`, which is a customer's data."""

    def __init__(self, text: str, cause: str) -> None:
        super().__init__(cause)
        self.text = text


def normalise_dates(
    texts: Iterable[str], order: DateOrder | None = None, first_year: int | None = None
) -> dict[str, str]:
    """Each text's ISO date. A two-digit year falls in the hundred years from `first_year`."""
    readings = {text: _readings(text, first_year) for text in texts}
    orders: set[DateOrder] = {order} if order else set(get_args(DateOrder))
    for text, dates in readings.items():
        if not dates:
            raise DateError(text, "is not a date")
        if not orders & dates.keys():
            against = "`date_order`" if order else "the rows above"
            raise DateError(text, f"has its day and month in another order than {against}")
        orders &= dates.keys()
    normalised = {}
    for text, dates in readings.items():
        normalised[text], *others = {dates[order].isoformat() for order in orders}
        if others:
            choices = " or ".join(f'"{order}"' for order in sorted(orders))
            raise DateError(
                text, f"can be read in two ways; set the slot's `date_order` to {choices}"
            )
    return normalised


def _readings(text: str, first_year: int | None) -> dict[DateOrder, date]:
    """The date that the text gives under each order that fits it."""
    plain = _FILLER.sub(" ", re.sub(TIME_OF_DAY, "", text).casefold())
    parts = re.findall(r"[0-9]+|[^\W\d_]+", plain)
    readings = {}
    for order in get_args(DateOrder):
        fields = _fields(parts, order)
        if not fields or len(fields["y"]) not in (2, 4) or len(fields["d"]) > 2:
            continue
        with suppress(ValueError):
            year = int(fields["y"])
            if len(fields["y"]) == 2:
                year = (first_year or 2000) + (year - (first_year or 2000)) % 100
            readings[order] = date(year, _month(fields["m"]), int(fields["d"])), len(fields["y"])
    if not first_year and any(digits == 2 for _, digits in readings.values()):
        raise DateError(text, "has a two-digit year; set the slot's `first_year`, such as 1925")
    dates = {order: day for order, (day, _) in readings.items()}
    # A named month or a leading full year says nothing of the order in other cells.
    if len(set(dates.values())) == 1 and (
        any(part.isalpha() for part in parts) or readings.get("ymd", (0, 0))[1] == 4
    ):
        return dict.fromkeys(get_args(DateOrder), next(iter(dates.values())))
    return dates


def _fields(parts: list[str], order: str) -> dict[str, str]:
    if len(parts) == 1 and len(digits := parts[0]) == 8:
        cuts = (4, 6) if order == "ymd" else (2, 4)
        parts = [digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]]
    return dict(zip(order, parts, strict=True)) if len(parts) == 3 else {}


def _month(word: str) -> int:
    months = enumerate(_MONTHS.split(), 1)
    named = (number for number, name in months if len(word) > 2 and name.startswith(word))
    return next(named, 0) or int(word)
