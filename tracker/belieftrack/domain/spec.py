"""The domain file."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field
from msgspec.structs import force_setattr

from belieftrack.errors import DomainError
from belieftrack.limits import MAX_DIRECTORY_SLOTS
from belieftrack.section import Section
from belieftrack.slot_types import TYPES, Rules, TypeName

DateOrder = Literal["dmy", "mdy", "ymd"]
Share = Annotated[float, Meta(ge=0, lt=1)]
Weight = Annotated[float, Meta(gt=0, le=1e15)]


class Slot(Rules, frozen=True):
    column: str | None = None
    type: TypeName = "phrase"
    values: list[str] = []
    prior: dict[str, Weight] = {}
    aliases: dict[str, list[str]] = {}
    # For dates in the directory that can be read in more than one way.
    date_order: DateOrder | None = None
    first_year: Annotated[int, Meta(ge=1000, le=9899)] | None = None
    columns: list[str] = []
    separator: Annotated[str, Meta(min_length=1)] | None = None
    secret: bool = False

    def __post_init__(self) -> None:
        if self.columns:
            if self.column not in (None, self.columns[0]):
                raise ValueError("Give a `column` or `columns`, not both")
            force_setattr(self, "column", self.columns[0])
        if (self.separator or self.secret) and not self.column:
            raise ValueError("`separator` and `secret` are for a slot with a `column`")
        if self.separator and TYPES[self.type].dated_cells:
            raise ValueError("A cell holds one date. Give `columns` in place of a `separator`")

    @property
    def all_columns(self) -> list[str]:
        return self.columns or ([self.column] if self.column else [])


class DirectorySpec(Section, frozen=True):
    source: str
    id: str | None = None
    weight: str | None = None
    unlisted: Share = 0.05
    relatives: Share = 0.1  # of the unlisted callers
    stale: Share | None = None  # that a listed caller gives another value than their row's
    # For CSV files.
    encoding: str = "utf-8-sig"
    decimal: Literal[".", ","] | None = None
    # For databases.
    table: str | None = None
    query: str | None = None
    stamp_query: str | None = None
    password_file: str | None = None

    def __post_init__(self) -> None:
        if self.table and self.query:
            raise ValueError("Give a `table` or a `query`, not both")

    @property
    def stale_share(self) -> float:
        """Unless told otherwise, a directory that lacks nobody is taken to be right as well."""
        if self.stale is not None:
            return self.stale
        return 0.01 if self.unlisted else 0.0


class PartitionSpec(Section, frozen=True):
    """`limit` is the paper's p_max. `root` names a partition class as `module:Class`."""

    limit: Annotated[int, Meta(ge=2, le=1_000)] | None = None
    histories: Annotated[int, Meta(ge=1, le=16)] = 4
    recombination: Literal["incremental", "final", "none"] = "incremental"
    root: str | None = None
    slots: list[str] = []


class UserSpec(Section, frozen=True):
    """How likely a caller's moves are, beside 1 for answering the question."""

    volunteer: Annotated[float, Meta(gt=0, le=1)] = 0.2
    repeat: Annotated[float, Meta(gt=0, le=1)] = 0.1
    repeat_confirmed: Annotated[float, Meta(gt=0, le=1)] = 0.02
    wrong_answer: Share = 0.0
    goal_change: Share = 0.0
    errors_repeat: Share | None = None  # by default, as fitted for each channel


class AdviceSpec(Section, frozen=True):
    risk: Annotated[float, Meta(gt=0, lt=1)] = 0.01
    hints: bool = False
    # What may be asked, each in one breath. By default, every slot.
    questions: list[Annotated[list[str], Meta(min_length=1)]] = []


class VerifySpec(Section, frozen=True):
    slots: Annotated[list[str], Meta(min_length=1)]
    need: Annotated[int, Meta(ge=1)] | None = None
    attempts: Annotated[int, Meta(ge=1, le=5)] = 2

    def __post_init__(self) -> None:
        if len(set(self.slots)) < max(len(self.slots), self.needed):
            raise ValueError("[verify] names a slot twice, or has fewer `slots` than its `need`")

    @property
    def needed(self) -> int:
        return self.need or len(self.slots)


class DomainSpec(Section, frozen=True):
    slots: Annotated[dict[str, Slot], Meta(min_length=1)]
    language: str = "en"
    directory: DirectorySpec | None = None
    partitions: PartitionSpec = field(default_factory=PartitionSpec)
    user: UserSpec = field(default_factory=UserSpec)
    advice: AdviceSpec = field(default_factory=AdviceSpec)
    verify: VerifySpec | None = None

    def __post_init__(self) -> None:
        for name, slot in self.slots.items():
            if slot.column and not self.directory:
                raise ValueError(f"Slot `{name}` has a column, but there is no [directory]")
            if slot.column and (slot.values or slot.prior):
                raise ValueError(f"Slot `{name}` has a column, so it takes no `values` or `prior`")
            if slot.values and not set(slot.prior) <= set(slot.values):
                raise ValueError(f"Slot `{name}` has a `prior` for a value not among its `values`")
            if len(set(slot.values)) < len(slot.values) or "" in slot.values:
                raise ValueError(f"Slot `{name}` has a value that is empty or given twice")
            if (slot.date_order or slot.first_year) and not TYPES[slot.type].dated_cells:
                raise ValueError(f'Slot `{name}` needs type = "date" for its date settings')
        if self.directory and not 1 <= len(self.listed_slots) <= MAX_DIRECTORY_SLOTS:
            raise ValueError(
                f"A [directory] needs 1 to {MAX_DIRECTORY_SLOTS} slots with a `column`"
            )
        if self.partitions.root and self.directory:
            raise ValueError("Give a [directory] or a `root` in [partitions], not both")
        if not set(self.partitions.slots) <= set(self.slots):
            raise ValueError("`slots` in [partitions] names a slot that is not defined")
        if self.verify and not self.listed_slots.keys() >= set(self.verify.slots):
            raise ValueError("`slots` in [verify] must be slots with a `column`")
        asked = [slot for question in self.advice.questions for slot in question]
        if len(set(asked) & set(self.slots)) < len(asked):
            raise ValueError("`questions` in [advice] names a slot twice, or one not defined")
        if any(len({bool(self.slots[s].column) for s in q}) > 1 for q in self.advice.questions):
            raise ValueError("A question in [advice] mixes slots with and without a `column`")

    @property
    def listed_slots(self) -> dict[str, Slot]:
        """The slots that are tracked jointly over the directory."""
        return {name: slot for name, slot in self.slots.items() if slot.column}

    @property
    def secrets(self) -> list[str]:
        return [name for name, slot in self.slots.items() if slot.secret]

    @property
    def unspoken(self) -> list[str]:
        """The slots whose values are never read out or hinted."""
        return self.secrets + (self.verify.slots if self.verify else [])

    @property
    def columns(self) -> list[str]:
        """The directory's columns that are read, each once."""
        extras = (self.directory.id, self.directory.weight) if self.directory else ()
        named = [*(name for slot in self.slots.values() for name in slot.all_columns), *extras]
        return list(dict.fromkeys(filter(None, named)))


def read_spec(path: Path) -> DomainSpec:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), DomainSpec)
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from None
    except (UnicodeError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise DomainError(f"{path}: {error}") from None
