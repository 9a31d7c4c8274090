"""A draft as TOML, with comments for whoever edits it."""

import json
from typing import Any

import msgspec
import tomli_w

from belieftrack.domain.spec import DirectorySpec, DomainSpec, Slot, VerifySpec

_NO_ID = """\
# Listings are numbered by row. Name a column of lasting ids, so that rows can come and go.
# id = "customer_id\""""
_NO_WEIGHT = """\
# A column that says how often each customer calls sharpens the prior.
# weight = "calls_last_year\""""
_SLOTS = """\
# A slot's type is phrase, name, code, digits, phone, email, address, date, time, number or money.
# Other ways to say a value go in its slot: aliases = { "St Albans" = ["Saint Albans"] }"""
_STANDALONE = """\
# A slot without a column stands alone. Add it to `questions` to have it asked for.
# [slots.reason]
# values = ["billing", "outage", "moving house"]
"""
_VERIFY = """\
# A caller is accepted only when `need` of these slots were given in the call and agree with the
# row, so a row with fewer filled is never accepted. Their values are never read out or hinted.
# Delete this section to identify callers without verifying them."""
_NO_VERIFY = """\
# Callers are identified, but not verified: no well-filled column tells a person from the rest of
# their household, as a date of birth or a PIN does. With a slot for one, an accept can demand it.
# [verify]
# slots = ["born"]
"""
_NOTES = {
    "first_year": "# Two-digit years count from `first_year`.",
    "secret": "# A secret's values are in no belief, hint, page or read-back.",
}


def write_draft(spec: DomainSpec, left_out: dict[str, str]) -> str:
    directory = spec.directory
    assert directory is not None
    unused = [f"#   {title!r}, left out: {reason}" for title, reason in left_out.items()]
    lines = [
        "# Drafted from the directory's columns. Keep the slots that a caller would say.",
        _toml({"language": spec.language}),
        "",
        "[directory]",
        _toml(_settings(directory, DirectorySpec(""))),
        *([] if directory.id else [_NO_ID]),
        *([] if directory.weight else [_NO_WEIGHT]),
        "# The share of callers who are in no row.",
        _toml({"unlisted": directory.unlisted}),
        "",
        _SLOTS,
        *(_slot(name, slot) for name, slot in spec.slots.items()),
        *(["# Columns with no slot:", *unused, ""] if unused else []),
        _STANDALONE,
        _verify(spec.verify) if spec.verify else _NO_VERIFY,
        "[advice]",
        "# What may be asked, each in one breath. Other slots count when a caller offers them.",
        _list("questions", spec.advice.questions),
        "# The share of calls that may end in a wrong accept.",
        _toml({"risk": spec.advice.risk}),
    ]
    return "\n".join(lines) + "\n"


def _settings(section: DirectorySpec, defaults: DirectorySpec) -> dict[str, Any]:
    usual = msgspec.structs.asdict(defaults)
    return {
        key: value for key, value in msgspec.structs.asdict(section).items() if value != usual[key]
    }


def _slot(name: str, slot: Slot) -> str:
    fields = {"type": slot.type} | msgspec.to_builtins(slot)
    lines = [
        _toml({"slots": {name: {}}}),
        _list("columns", slot.columns) if slot.columns else _toml({"column": slot.column}),
        _toml({key: value for key, value in fields.items() if key not in ("column", "columns")}),
        *(note for key, note in _NOTES.items() if key in fields),
    ]
    return "\n".join(lines) + "\n"


def _verify(verify: VerifySpec) -> str:
    return f"{_VERIFY}\n[verify]\n{_list('slots', verify.slots)}\nneed = {verify.needed}\n"


def _list(key: str, items: list[Any]) -> str:
    """On one line, which tomli-w never does. A JSON array of strings is also TOML."""
    return f"{key} = {json.dumps(items, ensure_ascii=False)}"


def _toml(table: dict[str, Any]) -> str:
    return tomli_w.dumps(table).rstrip()
