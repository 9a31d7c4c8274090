"""EVI's calls, and the directories that they are played against."""

import csv
import os
import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from belieftrack import Directory, Domain
from belieftrack.domain.spec import DomainSpec, Slot, read_spec
from belieftrack.messages import AsrResult, Label, SystemAction
from belieftrack.offline.evi import import_evi
from belieftrack.offline.logs import read_events

LANGUAGES = {"en": "English", "pl": "Polish"}
FOLDS = 5
POSTCODES = {"en": "[A-Z][A-HJ-Y]?[0-9][A-Z0-9]?[0-9][A-Z]{2}", "pl": "[0-9]{5}"}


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

    def first_texts(self):
        """As most recognisers would have sent the calls."""
        calls = [
            call._replace(turns=[replace(turn, nbest=turn.nbest[:1]) for turn in call.turns])
            for call in self.calls
        ]
        return self._replace(calls=calls)

    def padded(self, size):
        """With made-up rows whose values have the frequencies of the real rows'.

        Names are drawn apart and paired anew, dates are spread over the same years, and postcodes
        are halves of real ones, five rows to each as in the corpus.
        """
        rng, more = random.Random(0), size - len(self.rows)
        real = {slot: [row[slot] for row in self.rows] for slot in self.spec.slots}
        heads, tails = (rng.choices(real["postcode"], k=more // 5) for _ in range(2))
        postcodes = [head[:-3] + tail[-3:] for head, tail in zip(heads, tails, strict=True)]
        days = np.arange(min(real["dob"]), max(real["dob"]), dtype="datetime64[D]")
        pools = real | {"postcode": postcodes, "dob": days.astype(str).tolist()}
        columns = {slot: rng.choices(pool, k=more) for slot, pool in pools.items()}
        columns["id"] = [f"padding.{number}" for number in range(more)]
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return self._replace(rows=self.rows + rows).shuffled()

    def shuffled(self):
        """The callers' profiles come first in the corpus, which would win them every tie."""
        return self._replace(rows=random.Random(0).sample(self.rows, len(self.rows)))

    def domain(self):
        if not self.rows:
            return Domain(self.spec)
        columns = {slot: [row[slot] for row in self.rows] for slot in self.spec.slots}
        return Domain(self.spec, Directory.from_columns(columns, [row["id"] for row in self.rows]))

    def form(self):
        """The same calls as the taking down of a new profile, with no directory."""
        slots = {name: Slot(type=slot.type) for name, slot in self.spec.slots.items()}
        slots["postcode"] = replace(slots["postcode"], pattern=POSTCODES[self.spec.language])
        slots["dob"] = replace(slots["dob"], min="1900-01-01", max="2021-12-31")
        rows = {row["id"]: {slot: row[slot] for slot in slots} for row in self.rows}
        calls = [
            call._replace(label=replace(call.label, listing=UNSET, values=rows[call.label.listing]))
            for call in self.calls
        ]
        return Corpus(DomainSpec(slots, self.spec.language), [], calls)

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
    return Corpus(spec, rows, calls).shuffled()
