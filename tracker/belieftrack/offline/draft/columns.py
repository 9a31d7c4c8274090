"""What a column is good for, judged by its cells and then by its title."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from belieftrack.domain import Slot
from belieftrack.domain.cells import NOTHING
from belieftrack.domain.dates import DateError, normalise_dates
from belieftrack.domain.spec import DateOrder
from belieftrack.errors import DomainError
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.slot_types import TypeName

_MOST = 0.9  # the share of cells that must fit, since real columns hold strays
_SOME = 1 / 3

# Words in titles.
_BIRTH = "dob|birth.*|born|bday|urodzenia"
_DATE = f"{_BIRTH}|date|data|day"
_DIGITS = "zip.*|post.*|.*phone|tel|telefon|mobile|cell|account|number|no|kod|code|pesel"
_NAME = ".*name|first|last|given|family|imi[eę]|nazwisko"
_PLACE_OR_FIRM = (
    "(home)?town|city|village|county|region|country|street|company|firm|employer"
    "|miasto|miejscowo[sś][cć]|ulica|firma"
)
_NEVER_A_NAME = f"(?!street)({_NAME}|{_PLACE_OR_FIRM}|id|dob|customer|client|caller|contact)"
_UNSAID_TITLES = {
    "passw.*|pwd|pin|cvv|cvc|secret|token|hash|ssn|has[lł]o": "a secret, which beliefs would show",
    "notes?|comments?|remarks|description|uwagi": "free text",
    "created|updated|modified|deleted|joined|signup|registered|since|login|seen": "bookkeeping",
    "balance|amount|price|total|spend|revenue|score|value|count|calls|weight|lat|latitude|lon|lng"
    "|longitude": "a measurement",
    "status|tier|segment|gender|sex|title|salutation|flag|consent|language|locale": "a category",
}
_UNSAID_CELLS = {
    r"\S+@\S+\.\S+": "e-mail addresses, which recognisers do not hear well",
    r"(https?://|www\.)\S+": "web addresses",
    r"(?=.*\d)\S{24,}": "machine identifiers",
    r"(?i)true|false|yes|no|[yntf01]": "a flag",
    r"\S{8,10}[T ](?!00:00(:00)?\b)\d\d?:\d\d.*": "timestamps",
    r"[-+]?[$€£]?\d[\d, ]*[.,]\d{1,2}|[$€£]\d+|\d+ ?%": "amounts",
    r"(\S+ ){8,}\S+": "free text",
}


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: list[str]

    @cached_property
    def words(self) -> list[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.title)
        return re.findall(r"[^\W_]+", spaced.casefold())

    @cached_property
    def values(self) -> list[str]:
        return list(dict.fromkeys(cell for cell in self.cells if cell.casefold() not in NOTHING))

    def titled(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)

    def holds(self, pattern: str) -> bool:
        return _mostly(bool(re.fullmatch(pattern, value)) for value in self.values)


def lack_header(columns: list[Column]) -> bool:
    """Whether the titles are, or could well be, the first customer's cells."""
    wordless = sum(not column.titled(r".*[^\W\d].*") for column in columns)
    if wordless * 3 >= len(columns) or any(map(_has_cell_for_title, columns)):
        return True
    # A row of names is told from a header only by its words, or by how it is written.
    return not any(
        column.titled(_NEVER_A_NAME) or _style(column.title) not in map(_style, column.values)
        for column in columns
        if column.values
    )


def _style(text: str) -> tuple[bool, bool, bool]:
    return text.islower(), text.isupper(), bool(re.search(r"[\d_]", text))


def _has_cell_for_title(column: Column) -> bool:
    """Whether the title is an e-mail address, or a code, number or date like those below it."""
    if re.fullmatch(r"\S+@\S+\.\S+", column.title):
        return True
    # "Line 1" and "2024" are titles.
    numbered = re.search(r"\d.*\d", re.sub(r"^(19|20)\d\d$|[^\W\d]{3,} ?\d+$", "", column.title))
    return bool(numbered) and _form(column.title) in map(_form, column.values)


def _form(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))


def find_id(columns: list[Column]) -> Column | None:
    """A column that tells the rows apart, and whose title or place says that it is meant to."""
    size = len(set(zip(*(column.cells for column in columns), strict=True)))
    unique = [c for c in columns if len(set(c.cells)) == size and all(c.cells)]
    likely = [
        *(c for c in unique if c.titled("(cust|customer|user|client)?id|uuid|guid|key|pk")),
        *(c for c in unique if _is_reference(c) and c.holds(r"\S*\d\S*")),
        *(c for c in unique if c is columns[0] and c.holds(r"\d+") and not c.titled(_DIGITS)),
    ]
    return likely[0] if likely else None


def find_weight(columns: list[Column]) -> Column | None:
    counts = (c for c in columns if c.titled("calls|frequency") or c.words == ["call", "count"])
    return next((c for c in counts if c.holds(r"\d+([.,]\d+)?")), None)


def why_unsaid(column: Column, is_id: bool) -> str | None:
    """Why a caller would not be asked for it, if so."""
    values = column.values
    if not values:
        return "empty"
    if len(values) == 1 and len(column.cells) > 2 and all(column.cells):
        return "the same in every row"
    if (is_id or column.titled("id|uuid|guid")) and not _is_reference(column):
        return "an internal id"
    if max(map(len, values)) > MAX_VALUE_LENGTH:
        return "free text"
    for pattern, reason in _UNSAID_TITLES.items():
        if column.titled(pattern) and not column.titled(f"{_BIRTH}|name"):
            return reason
    return next((reason for form, reason in _UNSAID_CELLS.items() if column.holds(form)), None)


def guess_slot(column: Column, date_order: DateOrder | None, this_year: int) -> Slot:
    # A column of bare digits can pass for dates by chance.
    if column.titled(_DATE) or not (column.holds(r"\d+") or column.titled(_DIGITS)):
        orders = get_args(DateOrder)
        dates = [v for v in column.values if any(_read_dates([v], o, 1900) for o in orders)]
        # Under a date's title the other cells are faults, which loading the directory will name.
        share = _SOME if column.titled(_DATE) else _MOST
        if dates and len(dates) >= share * len(column.values):
            return _date_slot(column, dates, date_order, this_year)
    return Slot(column.title, _guess_type(column))


def _guess_type(column: Column) -> TypeName:
    if column.holds(r"(?i)\d\d?:\d\d(:\d\d)? ?([ap]m)?"):
        return "time"
    if column.holds(r"\+?[\d ().-]+"):
        padded = any(len(value) > 1 and value[0] == "0" for value in column.values)
        return "number" if column.holds(r"\d{1,3}") and not padded else "digits"
    # Digits, and no run of letters long enough to be a word.
    if column.holds(r"(?=.*\d)(?!.*[^\W\d_]{5})(?!.*[a-z]{3} )[\w /.#-]{1,20}"):
        return "code"
    if column.titled(_PLACE_OR_FIRM):
        return "phrase"
    if column.holds(r"[^\W\d_]+([ '\u2019.-]+[^\W\d_]+){0,3}\.?") and (
        column.titled(_NAME) or _mostly(value[0].isupper() for value in column.values)
    ):
        return "name"
    return "phrase"


def _date_slot(column: Column, dates: list[str], order: DateOrder | None, this_year: int) -> Slot:
    """Sets `date_order` and `first_year` only where the cells leave them open."""
    first_year = this_year - (99 if column.titled(_BIRTH) else 50)
    for wanted in (None, None), (None, first_year), (order, None), (order, first_year):
        if _read_dates(dates, *wanted):
            return Slot(column.title, "date", date_order=wanted[0], first_year=wanted[1])
    if not any(_read_dates(dates, each, first_year) for each in get_args(DateOrder)):
        raise DomainError(f"The dates in `{column.title}` mix day first with month first")
    raise DomainError(
        f"The dates in `{column.title}` can be read in two ways. Give --date-order dmy or mdy"
    )


def _read_dates(texts: list[str], order: DateOrder | None, first_year: int | None) -> bool:
    try:
        normalise_dates(texts, order, first_year)
    except DateError:
        return False
    return True


def _is_reference(column: Column) -> bool:
    """A number that is printed on a customer's letters."""
    return column.titled("account|acct|policy|member.*|ref|reference|booking|order") or (
        column.titled("customer|client|patient") and column.titled("number|no|num|nr")
    )


def _mostly(facts: Iterable[bool]) -> bool:
    counted = list(facts)
    return bool(counted) and sum(counted) >= _MOST * len(counted)
