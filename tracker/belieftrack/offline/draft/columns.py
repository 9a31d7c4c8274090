"""A column of the sample: the words of its title, and the values in its cells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import get_args

from belieftrack.domain.cells import NOTHING
from belieftrack.domain.dates import DateError, normalise_dates
from belieftrack.domain.spec import DateOrder
from belieftrack.languages.symbols import unaccented

MOST = 0.9  # the share of cells that must fit, since real columns hold strays
SOME = 1 / 3  # under a date's title the other cells are faults, which loading the directory names
PROBED = 200  # values, where a test is slow
ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

# Words in titles, which are compared in lower case and with no accents.
BIRTH = "dob|birth(date|day)?|dateofbirth|born|bday|urodzenia|ur"
NAME = ".*name|first|last|given|family|imie|nazwisko"
PLACE_OR_FIRM = (
    "(home)?town|city|village|county|region|state|province|country|street|company|firm|employer"
    "|site|store|branch|clinic|miasto|miejscowosc|wojewodztwo|ulica|firma"
)

# Cells.
EMAIL = r"[^\s@]+@[^\s@]+\.[^\s@]+"
PHONE = r"(?i)(?=(\D*\d){7})\+?[\d ().-]+( ?(ext\.?|x|#) ?\d+)?"
_ITEM = rf"{PHONE}|{EMAIL}|(?=.*\d)[\w-]{{5,}}"


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: list[str]

    @cached_property
    def words(self) -> list[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.title)
        return re.findall(r"[^\W_]+", spaced.casefold())

    @cached_property
    def wording(self) -> str:
        """The title as patterns see it: "Imię2" is "imie 2"."""
        return " ".join(re.findall(r"\d+|[^\W\d]+", unaccented(" ".join(self.words))))

    @cached_property
    def filled(self) -> list[str]:
        """Data frames write a column of whole numbers with gaps as 90210.0."""
        cells = (cell for cell in self.cells if cell.casefold() not in NOTHING)
        return [re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in cells]

    @property
    def fill(self) -> float:
        return len(self.filled) / len(self.cells)

    @cached_property
    def separator(self) -> str | None:
        """Commas and slashes are also parts of values, so only their pieces can show them."""
        for mark in ";|,/":
            lists = [cell for cell in self.filled if mark in cell]
            if mark in ";|" and len(lists) > 0.02 * len(self.filled):
                return mark
            pieces = _pieces(lists, mark)
            are_items = mostly(bool(re.fullmatch(_ITEM, piece)) for piece in pieces)
            # AB123/45678 is one code, unless such pieces also stand alone.
            if are_items and (mark != "/" or len(lists) < MOST * len(self.filled)):
                return mark
        return None

    @cached_property
    def values(self) -> list[str]:
        pieces = _pieces(self.filled, self.separator) if self.separator else self.filled
        return list(dict.fromkeys(pieces))

    @cached_property
    def dates(self) -> list[str]:
        return [*filter(_is_date, self.values)]

    @cached_property
    def date_share(self) -> float:
        probed = [] if self.separator else self.values[:PROBED]
        return sum(map(_is_date, probed)) / max(len(probed), 1)

    @property
    def information(self) -> float:
        """What a caller's answer tells of their row, on average and in nats."""
        counts = Counter(self.filled).values()
        return sum(n * log(len(self.filled) / n) for n in counts) / len(self.cells)

    def titled(self, pattern: str) -> bool:
        return bool(re.search(rf"\b({pattern})\b", self.wording))

    def holds(self, pattern: str) -> bool:
        return mostly(bool(re.fullmatch(pattern, value)) for value in self.values)


def _pieces(cells: list[str], separator: str) -> list[str]:
    return [piece.strip() for cell in cells for piece in cell.split(separator) if piece.strip()]


def _is_date(text: str) -> bool:
    return any(are_dates([text], order, 1900) for order in ORDERS)


def are_dates(texts: list[str], order: DateOrder | None, first_year: int | None) -> bool:
    try:
        normalise_dates(texts, order, first_year)
    except DateError:
        return False
    return True


def shape(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))


def mostly(facts: Iterable[bool]) -> bool:
    counted = list(facts)
    return bool(counted) and sum(counted) >= MOST * len(counted)
