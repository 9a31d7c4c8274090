"""The slot for a group of columns: its type, and the form of its values."""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from belieftrack.domain import Slot
from belieftrack.domain.spec import DateOrder
from belieftrack.errors import DomainError
from belieftrack.languages import Language
from belieftrack.offline.draft.columns import (
    MOST,
    NAME,
    ORDERS,
    PLACE_OR_FIRM,
    PROBED,
    SOME,
    Column,
    are_dates,
    mostly,
)
from belieftrack.offline.draft.groups import Group
from belieftrack.offline.draft.roles import NAMES, Role
from belieftrack.slot_types import TYPES, TypeName

# So many values, and such a share of them, show that a shape is no accident.
_ENOUGH, _NEARLY_ALL = 20, 0.99
_TYPES: dict[Role, TypeName] = {Role.EMAIL: "email", Role.STREET: "address"}
_DIGITS = r"\+?[\d ().-]+"
ZIP = r"\d{5}([ -]?\d{4})?|\d{4}"  # a spreadsheet drops a first 0


class Conventions(NamedTuple):
    language: Language
    date_order: DateOrder | None
    this_year: int
    has_names: bool  # whether a given and a family name have their slots


def draft_slot(group: Group, conventions: Conventions) -> Slot:
    column, titles = group.columns[0], [each.title for each in group.columns]
    if dates := dates_in(column, group.role):
        return _date_slot(column, group.role, dates, conventions)
    kind = _type_of(group, conventions)
    # A caller may add the four further digits of a ZIP code, whether or not the file has them.
    is_zip = group.role is Role.POSTCODE and column.holds(ZIP)
    has_shape = kind in ("code", "digits") and group.role is not Role.PHONE and not is_zip
    return Slot(
        column=column.title,
        columns=titles if titles[1:] else [],
        type=kind,
        separator=next(filter(None, (each.separator for each in group.columns)), None),
        pattern=_pattern(column.values) if has_shape else None,
        secret=group.role is Role.SECRET,
    )


def _type_of(group: Group, conventions: Conventions) -> TypeName:
    column = group.columns[0]
    if group.role in NAMES:
        return "name"
    if group.role is Role.PHONE:
        # The type cannot read a national number of a region that the language does not name.
        known = mostly(map(TYPES["phone"](conventions.language).allows, column.values[:PROBED]))
        return "phone" if known else "digits"
    if group.role is Role.OTHER:
        # A third slot of names would take words from the caller's own.
        kind = _type_by_cells(column)
        return "phrase" if kind == "name" and conventions.has_names else kind
    return _TYPES.get(group.role) or ("digits" if column.holds(_DIGITS) else "code")


def _type_by_cells(column: Column) -> TypeName:
    if column.holds(r"(?i)\d\d?:\d\d(:\d\d)? ?([ap]m)?"):
        return "time"
    if column.holds(_DIGITS):
        padded = any(len(value) > 1 and value[0] == "0" for value in column.values)
        return "number" if column.holds(r"\d{1,3}") and not padded else "digits"
    # Digits, and no run of letters long enough to be a word.
    if column.holds(r"(?=.*\d)(?!.*[^\W\d_]{5})(?!.*[a-z]{3} )[\w /.#-]{1,20}"):
        return "code"
    if column.titled(PLACE_OR_FIRM):
        return "phrase"
    if column.holds(r"[^\W\d_]+([ '\u2019.-]+[^\W\d_]+){0,3}\.?") and (
        column.titled(NAME) or mostly(value[0].isupper() for value in column.values)
    ):
        return "name"
    return "phrase"


def _pattern(values: list[str]) -> str | None:
    """What each place holds, if the values are of one length. It names no symbol of any."""
    keys = [re.sub(r"[\W_]", "", value).upper() for value in values]
    [(length, count)] = Counter(map(len, keys)).most_common(1)
    if count < max(_ENOUGH, _NEARLY_ALL * len(keys)) or not "".join(keys).isascii():
        return None
    places = map("".join, zip(*(key for key in keys if len(key) == length), strict=True))
    classes = ("[0-9]" if p.isdigit() else "[A-Z]" if p.isalpha() else "[A-Z0-9]" for p in places)
    runs = ((symbols, len([*run])) for symbols, run in groupby(classes))
    return "".join(symbols + f"{{{size}}}" * (size > 1) for symbols, size in runs)


def dates_in(column: Column, role: Role) -> list[str]:
    """The cells that are dates, if it is a column of dates."""
    if role is not Role.OTHER:
        return column.dates if role is Role.BORN else []
    if column.titled("date|data|day"):
        return column.dates if column.date_share >= SOME else []
    # Bare digits can pass for dates by chance.
    return column.dates if column.date_share >= MOST and not column.holds(r"\d+") else []


def order_shown(dates: list[str]) -> DateOrder | None:
    """Day first or month first, if only one of them fits."""
    fitting = [order for order in ORDERS if order != "ymd" and are_dates(dates, order, 1900)]
    return fitting[0] if len(fitting) == 1 else None


def _date_slot(column: Column, role: Role, dates: list[str], conventions: Conventions) -> Slot:
    """Sets `date_order` and `first_year` only where the cells leave them open."""
    order = conventions.date_order
    first_year = conventions.this_year - (99 if role is Role.BORN else 50)
    for wanted in (None, None), (None, first_year), (order, None), (order, first_year):
        if are_dates(dates, *wanted):
            return Slot(column.title, "date", date_order=wanted[0], first_year=wanted[1])
    if not any(are_dates(dates, each, first_year) for each in ORDERS):
        raise DomainError(f"The dates in `{column.title}` mix day first with month first")
    raise DomainError(
        f"The dates in `{column.title}` can be read in two ways. Give --date-order dmy or mdy"
    )
