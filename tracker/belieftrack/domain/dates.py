"""A column of dates, from the spellings that people use to ISO 8601.

The order of day and month is settled for the whole column: one 25/12/1980 decides 01/02/1980.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import get_args

from belieftrack.domain.spec import DateOrder

_MONTHS = "january february march april may june july august september october november december"
_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_PACKED = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d)|(\d{4})(\d\d)(\d\d)")
# A spreadsheet's count of days, from 1908 on: a smaller number could be a bare year.
_SERIAL = re.compile(r"([3-9]\d{3}|[1-7]\d{4})(?:[.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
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
    orders: set[DateOrder] = {order} if order else set(_ORDERS)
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
    if serial := _SERIAL.fullmatch(text):
        return dict.fromkeys(_ORDERS, _SERIAL_ZERO + timedelta(int(serial[1])))
    plain = _FILLER.sub(" ", re.sub(TIME_OF_DAY, "", text).casefold())
    parts = re.findall(r"[0-9]+|[^\W\d_]+", plain)
    if len(parts) == 1 and (packed := _PACKED.fullmatch(parts[0])):
        parts = list(filter(None, packed.groups()))
    if len(parts) != 3:
        return {}
    named = any(part.isalpha() for part in parts)
    readings: dict[DateOrder, date] = {}
    for order in _ORDERS:
        day, month, year = (parts[order.index(field)] for field in "dmy")
        # Nobody writes 25 Dec 80 the other way round.
        if len(year) not in (2, 4) or (named and order == "ymd" and len(year) == 2):
            continue
        with suppress(ValueError):
            start = first_year or 2000
            full_year = int(year) if len(year) == 4 else start + (int(year) - start) % 100
            readings[order] = date(full_year, _month(month), int(day))
        if order in readings and len(year) == 2 and not first_year:
            raise DateError(text, "has a two-digit year; set the slot's `first_year`, such as 1925")
    # A named month or a leading full year says nothing of the order in other cells.
    if readings and (named or len(parts[0]) == 4):
        return dict.fromkeys(_ORDERS, next(iter(readings.values())))
    return readings


def _month(word: str) -> int:
    months = enumerate(_MONTHS.split(), 1)
    named = (number for number, name in months if len(word) > 2 and name.startswith(word))
    return next(named, 0) or int(word)
