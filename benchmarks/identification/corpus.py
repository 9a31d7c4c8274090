"""EVI's calls, and the directories that they are played against."""

import csv
import os
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

from belieftrack import Directory, Domain
from belieftrack.domain.spec import read_spec
from belieftrack.messages import AsrResult, Label, SystemAction
from belieftrack.offline.evi import import_evi
from belieftrack.offline.logs import read_events
from msgspec.structs import replace

LANGUAGES = {"en": "English", "pl": "Polish"}
FOLDS = 5


class Call(NamedTuple):
    turns: list[AsrResult]  # each with its system acts
    label: Label

    @property
    def fold(self):
        return crc32(self.label.caller.encode()) // 2 % FOLDS

    @property
    def unread(self):
        """Whether the speaker is one of those whose transcripts were closed to rule-writing."""
        return crc32(self.label.caller.encode()) % 2 == 1


class Corpus(NamedTuple):
    spec: object
    rows: list[dict[str, str]]  # each has its `id` and a value for each slot
    calls: list[Call]

    def without_callers(self):
        callers = {call.label.listing for call in self.calls}
        return self._replace(rows=[row for row in self.rows if row["id"] not in callers])

    def domain(self):
        columns = {slot: [row[slot] for row in self.rows] for slot in self.spec.slots}
        return Domain(self.spec, Directory.from_columns(columns, [row["id"] for row in self.rows]))

    def events(self):
        return [event for call in self.calls for event in (*call.turns, call.label)]


def source_folder():
    """The corpus is `evi/` in the folder that BELIEFTRACK_DATA names."""
    folder = Path(os.environ.get("BELIEFTRACK_DATA", "")) / "evi"
    return folder if folder.is_dir() else None


def load(language):
    with TemporaryDirectory() as name:
        folder = Path(name)
        import_evi(source_folder(), folder, language)
        spec = read_spec(folder / "domain.toml")
        columns = {"id": spec.directory.id} | {n: slot.column for n, slot in spec.slots.items()}
        with (folder / spec.directory.source).open(encoding="utf-8", newline="") as file:
            rows = [
                {n: row[column] for n, column in columns.items()} for row in csv.DictReader(file)
            ]
        turns, calls = defaultdict(list), []
        for event in read_events(folder / "calls.jsonl"):
            if isinstance(event, SystemAction):
                acts = event.acts
            elif isinstance(event, AsrResult):
                turns[event.dialog_id].append(replace(event, system=acts))
            elif isinstance(event, Label) and event.listing:
                calls.append(Call(turns[event.dialog_id], event))
    return Corpus(spec, rows, calls)
