"""Which columns make a slot together, and which slots are worth having."""

import re
from typing import NamedTuple

from belieftrack.offline.draft.columns import Column
from belieftrack.offline.draft.roles import NAMES, Role, is_about_another, is_other_name

# The index grows with the square of the number of slots, and no caller answers more questions.
_MOST_SLOTS = 10
_MOST_WITH_OTHERS = 8  # a column of no known role only fills a short list
# A listing has a row in the index for each combination of its values.
_MOST_COLUMNS = 3
_JOINED = (*NAMES, Role.PHONE, Role.EMAIL)
_SEVERAL_SLOTS = (Role.SECRET, Role.REFERENCE, Role.OTHER)
_RARE = 0.1

# A slot is named after its column if the languages know that name, and else as here.
_SLOT_NAMES = {
    Role.GIVEN_NAME: ("first_name", "(first|given)(_?name)?"),
    Role.FAMILY_NAME: ("last_name", "(last|family|sur)(_?name)?"),
    Role.WHOLE_NAME: ("name", "full_name"),
    Role.BORN: ("born", "date_of_birth|birth_?date|birthday|dob"),
    Role.POSTCODE: ("postcode", "zip(_?code)?|post(al)?_code"),
    Role.PHONE: ("phone", "telephone"),
    Role.EMAIL: ("email", "email_address"),
    Role.STREET: ("address", "street(_address)?"),
}


class Group(NamedTuple):
    role: Role
    columns: list[Column]

    @property
    def name(self) -> str:
        own = "_".join(self.columns[0].words) or "slot"
        usual, known = _SLOT_NAMES.get(self.role, (own, ""))
        return own if re.fullmatch(known, own) else usual

    @property
    def fill(self) -> float:
        return max(column.fill for column in self.columns)


def choose_groups(roles: dict[Column, Role]) -> tuple[list[Group], dict[Column, str]]:
    """The slots in order of their worth, and why each other column has none."""
    reasons = {}
    # In a vet's or a school's file, the only person named is an owner or a parent.
    if any(role in NAMES and not is_about_another(column) for column, role in roles.items()):
        reasons = {column: "about someone else" for column in roles if is_about_another(column)}
    groups: list[Group] = []
    for role in Role:
        columns = [c for c in roles if roles[c] is role and c not in reasons]
        groups += _group(role, sorted(columns, key=lambda column: _rank(column, role)), groups)

    kept: list[Group] = []
    for group in sorted(groups, key=lambda group: _is_spare(group, groups)):
        if len(kept) < (_MOST_WITH_OTHERS if group.role is Role.OTHER else _MOST_SLOTS):
            kept.append(group)
        else:
            reasons |= dict.fromkeys(group.columns, "worth less than the slots that are kept")
    used = {column for group in kept for column in group.columns}
    rest = {column: "other columns say much the same" for column in roles if column not in used}
    return kept, rest | reasons


def _rank(column: Column, role: Role) -> tuple[float, ...]:
    """The best of a role's columns come first. Equals keep the file's order."""
    if role is Role.OTHER:
        return (-column.information,)
    if role is Role.SECRET:  # callers would rather say four digits than nine
        return -round(column.fill), column.titled("pin"), max(map(len, column.values))
    return is_other_name(column), -round(column.fill, 1)


def _group(role: Role, columns: list[Column], better: list[Group]) -> list[Group]:
    has_parts = {Role.GIVEN_NAME, Role.FAMILY_NAME} <= {group.role for group in better}
    if not columns or is_other_name(columns[0]) or (role is Role.WHOLE_NAME and has_parts):
        return []
    if role is Role.SECRET:
        whole = [c for c in columns if c.titled(".*ssn|social")][1:]  # beside its last four
        columns = [column for column in columns if column not in whole]
    if role in _SEVERAL_SLOTS:
        return [Group(role, [column]) for column in columns]
    return [Group(role, columns[: _MOST_COLUMNS if role in _JOINED else 1])]


def _is_spare(group: Group, groups: list[Group]) -> bool:
    """A second account number, or one that few customers have, is worth less than an address."""
    first = next(each for each in groups if each.role is group.role)
    return group.role is Role.OTHER or group is not first or group.fill < _RARE
