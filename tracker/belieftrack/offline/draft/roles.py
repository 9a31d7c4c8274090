"""What a column says of a customer, judged by its title and its cells, or why nobody says it."""

import re
from enum import IntEnum, auto

from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.offline.draft.columns import BIRTH, EMAIL, PHONE, SOME, Column


class Role(IntEnum):
    """In order of their worth in finding a caller and verifying them."""

    GIVEN_NAME = auto()
    FAMILY_NAME = auto()
    WHOLE_NAME = auto()
    BORN = auto()
    SECRET = auto()
    POSTCODE = auto()
    REFERENCE = auto()  # a number that is printed on a customer's letters
    PHONE = auto()
    EMAIL = auto()
    STREET = auto()
    OTHER = auto()


NAMES = (Role.GIVEN_NAME, Role.FAMILY_NAME, Role.WHOLE_NAME)
DIALLED = r"\+[\d ().-]{8,}"
NORTH_AMERICAN = r"(\+?1[ .-]?)?\(?[2-9]\d\d[ ).-]+\d{3}[ .-]\d{4}"
BRITISH_POSTCODE = r"(?i)[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}"
_STREET_LINE = r"(?i)\d+\w? .+ (st(reet)?|r(oa)?d|ave(nue)?|dr(ive)?|l(a?)ne?|way|blvd|ct)\b.*"
_CODE = r"(?=.*\d)[\w /.#-]+"

# A name's title is matched as a whole, but for these words: "last visit" and "pet name" are none.
_NEUTRAL = (
    r"\b(customer|cust|client|patient|pat|pt|member|contact|person|user|holder|owner|parent|legal"
    r"|primary|billing|shipping|default|klienta|pacjenta|\d+)\b| "
)
_NAME_TITLES = {
    Role.GIVEN_NAME: "(first|given|fore|christian)(names?|nm)?|fname|imie|imiona",
    Role.FAMILY_NAME: "(last|family|sur)(name|nm)?|lname|nazwisko",
    Role.WHOLE_NAME: "(full|display)?name|imie(i)?nazwisko|nazwiskoiimie",
}
_OTHER_NAME_TITLES = {
    Role.GIVEN_NAME: "(preferred|pref|chosen|nick)(first)?(name)?|knownas|goesby",
    Role.FAMILY_NAME: "maiden(name)?|(birth|previous|prev|former|prior)(last|sur)?name"
    "|nazwisko(rodowe|panienskie)|poprzednienazwisko",
}
_SECRET = r"(last ?(four )?)?ssn|social( security)?|pin|pesel|nino|national (insurance|id)"
_PHONE = r"\w*phone\w*|tel|telefon\w*|mob(ile)?|cell|landline|msisdn|komork\w+|^(home|work)$"
# Each role's words in the title, and its cells. The first that fits counts.
_SIGNS = [
    (Role.SECRET, _SECRET, r"(?=(\D*\d){2})[\w -]+"),
    (Role.POSTCODE, r"zip(code)?|post(al)? ?code|postal|eircode|pincode|pocztowy|^kod$", _CODE),
    (Role.EMAIL, "", EMAIL),
    (Role.PHONE, _PHONE, PHONE),
    (Role.REFERENCE, r"(customer|client|patient|card|loyalty) (number|no|num|nr|card)", _CODE),
    (Role.REFERENCE, r"account|acct|policy|member\w*|ref|reference|bookings?|orders?|mrn", _CODE),
    (Role.REFERENCE, r"medical record|chart|(nr|numer) (klienta|umowy|karty|zamowienia)", _CODE),
    (Role.PHONE, "", f"{DIALLED}|{NORTH_AMERICAN}"),
    (Role.POSTCODE, "", BRITISH_POSTCODE),
    (Role.STREET, r"(street|addr|address|adres|ulica)(?!.* [23]$)", r"(?=.*\d).*[^\W\d]{3}.*"),
    (Role.STREET, "", _STREET_LINE),
]
_NO_REFERENCE = r"date|\w+ed|at|on|since|expir\w+|type|total|count|points|n|(number|num|no) of"

_SOMEONE_ELSE = (
    "emergency|kin|nok|spouse|partner|mother|mothers|father|guardian|guarantor|parent|subscriber"
    "|insured|provider|physician|doctor|gp|pcp|referring|pharmacy|employer|owner|manager|rep|agent"
    "|assistant|matki|ojca|opiekuna?|lekarza?"
)
_NEVER_READ = {
    r"passw\w*|pwd|cvv|cvc|secret|token|hash\w*|salt|api key|answer|haslo": "a password or a key",
    "credit card|debit card|iban|routing|bank": "a means of payment",
}
_UNSAID_TITLES = {
    "notes?|comments?|remarks|description|uwagi": "free text",
    "created|updated|modified|deleted|joined|signup|registered|since|login|seen|source|ip"
    "|(last|first|next) (visit|order|purchase|contact(ed)?|activity|appointment|appt|payment)"
    "|ostatni[aej]*|rejestracji|utworzenia": "bookkeeping",
    "balance|amount|price|total|spend|spent|revenue|score|value|count|calls|weight|height|age|bmi"
    "|points|lat|latitude|lon|lng|longitude|saldo|punkty|wiek": "a measurement",
    "status|tier|segment|gender|sex|title|salutation|flag|consent|language|locale|type|stage"
    "|plec|zgoda": "a category",
    r"race|ethnicity|religion|diagnos\w+|allerg\w+|medications?": "too private to ask for",
    "middle|suffix|prefix|initials?|drugie": "a part of a name that callers leave out",
}
_UNSAID_CELLS = {
    r"(https?://|www\.)\S+": "web addresses",
    r"(?=.*\d)\S{24,}": "machine identifiers",
    r"(?i)true|false|yes|no|tak|nie|[yntf01]": "a flag",
    r"\S{8,10}[T ](?!00:00(:00)?\b)\d\d?:\d\d.*": "timestamps",
    r"[-+]?[$€£]?\d[\d, ]*[.,]\d{1,2}|[$€£]\d+|\d+ ?%": "amounts",
    r"(\S+ ){8,}\S+": "free text",
}


def role_of(column: Column) -> Role:
    for role, pattern in (*_NAME_TITLES.items(), *_OTHER_NAME_TITLES.items()):
        if _is_name(column, pattern):
            return role
    if column.titled(BIRTH) and column.date_share >= SOME:
        return Role.BORN
    for role, title, cells in _SIGNS:
        is_ruled_out = role is Role.REFERENCE and column.titled(_NO_REFERENCE)
        if (not title or column.titled(title)) and not is_ruled_out and column.holds(cells):
            return role
    return Role.OTHER


def is_other_name(column: Column) -> bool:
    """Whether it is a maiden or a preferred name, which only adds to the usual one."""
    return any(_is_name(column, pattern) for pattern in _OTHER_NAME_TITLES.values())


def _is_name(column: Column, pattern: str) -> bool:
    title = re.sub(_NEUTRAL, "", column.wording)
    return bool(re.fullmatch(pattern, title)) and column.holds(r"\D+")


def find_id(roles: dict[Column, Role]) -> Column | None:
    """A column that tells the rows apart, and whose title or place says that it is meant to."""
    size = len(set(zip(*(column.cells for column in roles), strict=True)))
    unique = [
        column
        for column, role in roles.items()
        if role in (Role.REFERENCE, Role.OTHER)
        and not column.titled("|".join([_SECRET, *_NEVER_READ]))  # every belief shows an id
        and len(set(column.cells)) == size
        and all(column.cells)
    ]
    first = next(iter(roles))
    likely = [
        *(c for c in unique if c.titled("(cust|customer|user|client)?id|uuid|guid|key|pk")),
        *(c for c in unique if roles[c] is Role.REFERENCE and not c.separator),
        *(c for c in unique if c is first and c.holds(r"\d+") and not c.titled("number|no|code")),
    ]
    return likely[0] if likely else None


def find_weight(columns: list[Column]) -> Column | None:
    counts = (c for c in columns if c.titled("calls|frequency|^call count$"))
    return next((c for c in counts if c.holds(r"\d+([.,]\d+)?")), None)


def is_about_another(column: Column) -> bool:
    return column.titled(_SOMEONE_ELSE)


def why_unsaid(column: Column, role: Role, is_id: bool) -> str | None:
    """Why a caller would not be asked for it, if so."""
    values = column.values
    if not values:
        return "empty"
    if len(values) == 1 and len(column.cells) > 2 and all(column.cells):
        return "the same in every row"
    if max(map(len, values)) > MAX_VALUE_LENGTH:
        return "free text"
    if reason := _reason_by_title(column, _NEVER_READ):
        return reason
    if column.titled(_SECRET) and (role is not Role.SECRET or column.holds(r"(?i)xx.*|\S{20,}")):
        return "a secret that is masked, or not in a form to say"
    if column.titled("fax"):
        return "a fax number"
    if role not in (Role.REFERENCE, Role.OTHER):
        return None
    if role is Role.OTHER and (is_id or column.titled("id|uuid|guid")):
        return "an internal id"
    by_cells = (reason for form, reason in _UNSAID_CELLS.items() if column.holds(form))
    return _reason_by_title(column, _UNSAID_TITLES) or next(by_cells, None)


def _reason_by_title(column: Column, reasons: dict[str, str]) -> str | None:
    return next((reason for title, reason in reasons.items() if column.titled(title)), None)
