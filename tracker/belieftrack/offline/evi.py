"""The EVI corpus of callers who identify themselves (Spithourakis et al., 2022; CC BY 4.0)."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from belieftrack.errors import BeliefTrackError
from belieftrack.messages import (
    AsrResult,
    DialogEnd,
    Event,
    Hypothesis,
    Label,
    Request,
    SystemAction,
)
from belieftrack.offline.logs import write_events

# The corpus's items in the order that we ask for them, with their slots.
ITEMS = {"postcode": ["postcode"], "name": ["first", "last"], "dob": ["dob"]}
ATTEMPTS = 3

_DOMAIN = """\
# EVI: Spithourakis et al., Findings of NAACL 2022. PolyAI, CC BY 4.0.
language = "{language}"

[directory]
source = "records.csv"
id = "scenario_id"

[slots.postcode]
column = "postcode"
type = "{postcode}"

[slots.first]
column = "name_first"
type = "name"

[slots.last]
column = "name_last"
type = "name"

[slots.dob]
column = "dob"
type = "date"
"""


def import_evi(source: Path, out: Path, language: str = "en") -> int:
    """Write `domain.toml`, `records.csv` and `calls.jsonl`, and return the number of calls.

    Each call asks for the postcode, the name and the date of birth, three times round. A call
    whose profile is in no record has a label without a `listing`, which leaves it out of scores.
    """
    records, dialogues = source / f"records.{language}.csv", source / f"dialogues.{language}.tsv"
    try:
        listed = {row["scenario_id"] for row in _rows(records, ",")}
        calls: dict[str, list[dict[str, str]]] = {}
        for row in _rows(dialogues, "\t"):
            calls.setdefault(row["dialogue_id"], []).append(row)
        events = [event for call in calls.items() for event in _events(*call, listed)]
    except FileNotFoundError as error:
        raise BeliefTrackError(f"{error.filename} is missing; is this the EVI corpus?") from None
    except KeyError as error:
        raise BeliefTrackError(f"{source}: the corpus lacks the column {error}") from None
    except (ValueError, TypeError, csv.Error):
        raise BeliefTrackError(f"{source}: a row is not in the layout of the EVI corpus") from None
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(records, out / "records.csv")
    postcode = "code" if language == "en" else "digits"
    domain = _DOMAIN.format(language=language, postcode=postcode)
    (out / "domain.toml").write_text(domain, encoding="utf-8")
    write_events(out / "calls.jsonl", events)
    return len(calls)


def _rows(path: Path, separator: str) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file, delimiter=separator)


def _events(dialog_id: str, rows: list[dict[str, str]], listed: set[str]) -> Iterator[Event]:
    heard = {(int(row["attempt_num"]), row["item"]): row["nbest"] for row in rows}
    order = [(attempt, item) for attempt in range(ATTEMPTS) for item in ITEMS]
    for turn, (attempt, item) in enumerate(order):
        spell = item == "name" and attempt == ATTEMPTS - 1
        yield SystemAction(dialog_id, turn, [Request(ITEMS[item], spell)])
        texts = msgspec.json.decode(heard.get((attempt, item)) or "[]", type=list[str])
        nbest = [Hypothesis(text) for text in texts]
        yield AsrResult(dialog_id, turn, nbest, status="ok" if texts else "no_match")
    yield DialogEnd(dialog_id, len(order))
    profile, caller = rows[0]["scenario_id"], rows[0]["speaker_id"]
    yield Label(dialog_id, listing=profile if profile in listed else msgspec.UNSET, caller=caller)
