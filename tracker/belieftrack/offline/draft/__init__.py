"""A first domain file, drafted from a directory's columns. It quotes no cell."""

from typing import Any, NamedTuple

import msgspec
import tomli_w

from belieftrack.domain import Slot
from belieftrack.domain.spec import AdviceSpec, DateOrder, DirectorySpec
from belieftrack.errors import DomainError
from belieftrack.offline.draft.columns import (
    Column,
    find_id,
    find_weight,
    guess_slot,
    lack_header,
    why_unsaid,
)

# The index grows with the square of the number of slots, and no caller answers more questions.
MOST_SLOTS = 8


class Draft(NamedTuple):
    text: str
    uses: dict[str, str]  # what became of each column


def draft_domain(
    sample: dict[str, list[str]],
    directory: DirectorySpec,
    language: str,
    date_order: DateOrder | None,
    this_year: int,
) -> Draft:
    """`sample` holds each column's first cells, and `directory` says where they came from."""
    columns = [Column(title, cells) for title, cells in sample.items()]
    if not any(column.cells for column in columns):
        raise DomainError(f"{directory.source} has no rows")
    if lack_header(columns):
        raise DomainError(
            f"{directory.source} needs a first row that names its columns, with titles such as "
            "last_name; its own looks like data"
        )

    id_, weight = find_id(columns), find_weight(columns)
    reasons = {column: why_unsaid(column, column is id_) for column in columns}
    said = [column for column in columns if not reasons[column] and column is not weight]
    for column in sorted(said, key=lambda column: -len(column.values))[MOST_SLOTS:]:
        reasons[column] = f"tells less than {MOST_SLOTS} other columns"
        said.remove(column)
    if not said:
        raise DomainError(f"{directory.source} has no column that a caller would say")

    slots: dict[str, Slot] = {}
    uses = {column.title: f"left out: {reason}" for column, reason in reasons.items()}
    for column in said:
        name = "_".join(column.words) or "slot"
        name += f"_{len(slots) + 1}" if name in slots else ""
        slots[name] = guess_slot(column, date_order, this_year)
        uses[column.title] = f"slot {name} ({slots[name].type})"
    for role, chosen in ("id", id_), ("weight", weight):
        if chosen:
            also = f", and {uses[chosen.title]}" if chosen in said else ""
            uses[chosen.title] = f"each listing's {role}{also}"

    directory = msgspec.structs.replace(
        directory, id=id_.title if id_ else None, weight=weight.title if weight else None
    )
    return Draft(_write(language, directory, slots, uses), uses)


def _write(
    language: str, directory: DirectorySpec, slots: dict[str, Slot], uses: dict[str, str]
) -> str:
    left_out = [f"#   {title!r}, {use}" for title, use in uses.items() if use.startswith("left")]
    lines = [
        "# Drafted from the directory's columns. Keep the slots that you would ask a caller for.",
        _toml({"language": language}),
        "",
        "[directory]",
        _toml(_settings(directory, DirectorySpec(""))),
        *([] if directory.id else [_NO_ID]),
        *([] if directory.weight else [_NO_WEIGHT]),
        "# The share of callers who are in no row.",
        _toml({"unlisted": directory.unlisted}),
        "",
        "# A slot's type is phrase, name, code, digits, date, time or number.",
        '# Other ways to say a value go in its slot: aliases = { Robert = ["Bob", "Rob"] }',
        *(_slot(name, slot) for name, slot in slots.items()),
        *(["# Columns with no slot:", *left_out, ""] if left_out else []),
        "# A slot without a column stands alone.",
        "# [slots.reason]",
        '# values = ["billing", "outage", "moving house"]',
        "",
        "[advice]",
        "# The share of calls that may end in a wrong accept.",
        _toml({"risk": AdviceSpec().risk}),
    ]
    return "\n".join(lines) + "\n"


_NO_ID = """\
# Listings are numbered by row. Name a column of lasting ids, so that rows can come and go.
# id = "customer_id\""""
_NO_WEIGHT = """\
# A column that says how often each customer calls sharpens the prior.
# weight = "calls_last_year\""""


def _settings(section: DirectorySpec, defaults: DirectorySpec) -> dict[str, Any]:
    usual = msgspec.structs.asdict(defaults)
    return {
        key: value for key, value in msgspec.structs.asdict(section).items() if value != usual[key]
    }


def _slot(name: str, slot: Slot) -> str:
    fields = {"column": slot.column, "type": slot.type} | msgspec.to_builtins(slot)
    note = "\n# Two-digit years count from `first_year`." if slot.first_year else ""
    return f"{_toml({'slots': {name: fields}})}{note}\n"


def _toml(table: dict[str, Any]) -> str:
    return tomli_w.dumps(table).rstrip()
