"""The corpus as its publishers lay it out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from belieftrack.errors import BeliefTrackError

SLOTS = ("food", "area", "pricerange", "name")
SPLITS = ("train", "dev", "test")
T = TypeVar("T")


class Record(Struct, rename="kebab"):
    pass


class Act(Record):
    act: str
    slots: list[tuple[str, Any]] = []


class Text(Record):
    asr_hyp: str
    score: float | None = None


class Parse(Record):
    slu_hyp: list[Act]
    score: float


class Live(Record):
    asr_hyps: list[Text] = []
    slu_hyps: list[Parse] = []


class Input(Record):
    live: Live
    start_time: float | None = None
    end_time: float | None = None


class Output(Record):
    dialog_acts: list[Act] = []
    aborted: bool | None = None

    @property
    def topic(self) -> str | None:
        """What the parser's pseudo-slot `this` stands for."""
        for act in reversed(self.dialog_acts):
            if act.slots and act.act in ("request", "expl-conf", "select"):
                slot, value = act.slots[0]
                return str(value) if act.act == "request" else slot
        return None


class LoggedTurn(Record):
    output: Output
    input: Input


class Log(Record):
    session_id: str
    turns: list[LoggedTurn]
    caller_id: str | None = None


class Truth(Record):
    goal_labels: dict[str, str] | None = None
    semantics: Any = None

    @property
    def acts(self) -> list[Act] | None:
        acts = self.semantics.get("json") if isinstance(self.semantics, dict) else None
        return msgspec.convert(acts, list[Act]) if isinstance(acts, list) else None


class Labels(Record):
    turns: list[Truth] = []


class Ontology(Record):
    informable: dict[str, list[str]]


class Corpus:
    """An unpacked download. The archives may have been unpacked into folders of their own."""

    def __init__(self, folder: Path) -> None:
        self._files = {path.name: path for path in sorted(folder.glob("**/scripts/config/*dstc2*"))}
        self.splits = [split for split in SPLITS if f"dstc2_{split}.flist" in self._files]
        if not self.splits or "ontology_dstc2.json" not in self._files:
            raise BeliefTrackError(
                f"{folder}: found no scripts/config with ontology_dstc2.json and a dstc2_*.flist;"
                " give the folder into which DSTC2 was unpacked"
            )

    def values(self) -> dict[str, list[str]]:
        informable = _read(self._files["ontology_dstc2.json"], Ontology).informable
        return {slot: informable.get(slot, []) for slot in SLOTS}

    def folders(self, split: str) -> list[Path]:
        listing = self._files[f"dstc2_{split}.flist"]
        return [listing.parents[2] / "data" / name for name in listing.read_text().split()]

    def calls(self, split: str) -> Iterator[tuple[Log, list[Truth]]]:
        """Each call with its turns' labels, of which there may be none."""
        for folder in self.folders(split):
            labels = folder / "label.json"
            truths = _read(labels, Labels).turns if labels.exists() else []
            yield _read(folder / "log.json", Log), truths


def _read(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except OSError as error:
        raise BeliefTrackError(f"{path}: {error.strerror}") from None
    except msgspec.DecodeError as error:
        raise BeliefTrackError(f"{path}: {error}") from None
