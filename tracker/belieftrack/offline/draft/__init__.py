"""A first domain file, drafted from a directory's columns. It quotes no cell."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from belieftrack.domain.spec import AdviceSpec, DateOrder, DirectorySpec, DomainSpec
from belieftrack.errors import DomainError
from belieftrack.languages import Language
from belieftrack.offline.draft.asking import propose_questions, propose_verify
from belieftrack.offline.draft.columns import Column
from belieftrack.offline.draft.groups import Group, choose_groups
from belieftrack.offline.draft.header import lack_header
from belieftrack.offline.draft.region import find_date_order, find_language
from belieftrack.offline.draft.roles import Role, find_id, find_weight, role_of, why_unsaid
from belieftrack.offline.draft.slots import Conventions, draft_slot
from belieftrack.offline.draft.writing import write_draft


class Draft(NamedTuple):
    text: str
    uses: dict[str, str]  # what became of each column


def draft_domain(
    sample: dict[str, list[str]],
    directory: DirectorySpec,
    folder: Path,
    language: str | None,
    date_order: DateOrder | None,
    this_year: int,
) -> Draft:
    """`sample` holds each column's first cells, and `directory` says where they came from."""
    columns = [Column(title, cells) for title, cells in sample.items()]
    _check_header(columns, directory.source)
    roles = {column: role_of(column) for column in columns}
    id_, weight = find_id(roles), find_weight(columns)
    unsaid = {c: why for c in columns if (why := why_unsaid(c, roles[c], c is id_))}
    said = {c: role for c, role in roles.items() if c not in unsaid and c is not weight}
    chosen, spare = choose_groups(said)
    if not chosen:
        raise DomainError(f"{directory.source} has no column that a caller would say")

    groups = _by_name(chosen)
    kept = {column: group.role for group in chosen for column in group.columns}
    date_order = date_order or find_date_order(roles)
    language = find_language(language, kept, date_order)
    has_names = {Role.GIVEN_NAME, Role.FAMILY_NAME} <= {*kept.values()}
    conventions = Conventions(Language.load(language, folder), date_order, this_year, has_names)
    slots = {name: draft_slot(group, conventions) for name, group in groups.items()}
    verify = propose_verify(groups)
    spec = DomainSpec(
        slots,
        language,
        msgspec.structs.replace(
            directory, id=id_.title if id_ else None, weight=weight.title if weight else None
        ),
        advice=AdviceSpec(questions=propose_questions(groups, verify)),
        verify=verify,
    )
    left_out = {
        c.title: why for c in columns if c not in (id_, weight) and (why := (unsaid | spare).get(c))
    }
    uses = {title: _use(title, spec) or f"left out: {left_out[title]}" for title in sample}
    return Draft(write_draft(spec, left_out), uses)


def _check_header(columns: list[Column], source: str) -> None:
    if not any(column.cells for column in columns):
        raise DomainError(f"{source} has no rows")
    if lack_header(columns):
        raise DomainError(
            f"{source} needs a first row that names its columns, with titles such as "
            "last_name; its own looks like data"
        )


def _by_name(groups: list[Group]) -> dict[str, Group]:
    named: dict[str, Group] = {}
    for group in groups:
        named[f"{group.name}_{len(named) + 1}" if group.name in named else group.name] = group
    return named


def _use(title: str, spec: DomainSpec) -> str:
    assert spec.directory is not None
    extras = {"id": spec.directory.id, "weight": spec.directory.weight}
    uses = [f"each listing's {key}" for key, column in extras.items() if column == title]
    for name, slot in spec.slots.items():
        if title in slot.all_columns:
            verifies = bool(spec.verify and name in spec.verify.slots)
            notes = slot.type + ", secret" * slot.secret + ", verifies" * verifies
            uses.append(f"slot {name} ({notes})")
    return ", and ".join(uses)
