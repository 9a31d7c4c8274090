"""The language and the region that an export shows."""

from contextlib import suppress

import phonenumbers

from belieftrack.domain.spec import DateOrder
from belieftrack.offline.draft.columns import PROBED, Column, mostly
from belieftrack.offline.draft.roles import BRITISH_POSTCODE, DIALLED, NORTH_AMERICAN, Role
from belieftrack.offline.draft.slots import ZIP, dates_in, order_shown

_CANADIAN_POSTCODE = r"(?i)[a-z]\d[a-z] ?\d[a-z]\d"


def find_date_order(roles: dict[Column, Role]) -> DateOrder | None:
    """One program wrote all the columns, so one that shows the order settles the others."""
    shown = {order_shown(dates_in(column, role)) for column, role in roles.items()} - {None}
    return shown.pop() if len(shown) == 1 else None


def find_language(given: str | None, roles: dict[Column, Role], order: DateOrder | None) -> str:
    """The language that was `given` or that the titles are in. English also gets a region."""
    language = given or ("pl" if any(c.titled("imie|nazwisko") for c in roles) else "en")
    region = _region(roles, order) if language == "en" else None
    return f"{language}-{region}" if region else language


def _region(roles: dict[Column, Role], order: DateOrder | None) -> str | None:
    postcodes = [column for column, role in roles.items() if role is Role.POSTCODE]
    phones = [column for column, role in roles.items() if role is Role.PHONE]
    for region, form in ("GB", BRITISH_POSTCODE), ("CA", _CANADIAN_POSTCODE):
        if any(column.holds(form) for column in postcodes):
            return region
    if dialled := next(filter(None, map(_dialled_region, phones)), None):
        return None if (dialled, order) == ("US", "dmy") else dialled
    looks_american = any(column.holds(NORTH_AMERICAN) for column in phones) or any(
        column.titled("zip(code)?") and column.holds(ZIP) and not column.holds(r"\d{4}")
        for column in postcodes
    )
    return "US" if order == "mdy" or (looks_american and order != "dmy") else None


def _dialled_region(column: Column) -> str | None:
    """That of the country code which nearly all the numbers have."""
    codes = []
    for value in column.values[:PROBED] if column.holds(DIALLED) else ():
        with suppress(phonenumbers.NumberParseException):
            codes.append(phonenumbers.parse(value).country_code or 0)
    usual = max(codes, key=codes.count, default=0)
    is_usual = mostly(code == usual for code in codes)
    return phonenumbers.region_code_for_country_code(usual) if is_usual else None
