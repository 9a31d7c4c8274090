"""What every slot type answers for."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from enum import IntEnum
from importlib import import_module
from math import exp, log
from typing import Any, ClassVar, Literal, NamedTuple

from rapidfuzz.distance import OSA

from belieftrack.errors import DomainError
from belieftrack.languages import Language
from belieftrack.languages.lattice import lattices_of
from belieftrack.languages.symbols import plain, symbols
from belieftrack.languages.words import Word
from belieftrack.section import Section
from belieftrack.slot_types.pattern import Guide, Pattern
from belieftrack.slot_types.spelling import Hint

TypeName = Literal[
    "phrase",
    "name",
    "code",
    "digits",
    "date",
    "time",
    "number",
    "phone",
    "email",
    "address",
    "money",
]
# A way of giving a value: in speech, as its type is usually said; by spelling; or by keys.
Channel = TypeName | Literal["spelled", "keypad"]


class Rules(Section, frozen=True, kw_only=True):
    """What a domain file may say of the form of a slot's values."""

    called: list[str] = []
    pattern: str | None = None
    check: str | None = None
    min: Any = None
    max: Any = None


class Form(IntEnum):
    """How far some words show by themselves that they are a value of a type."""

    BROKEN = 0  # a try at one, but the slot's rules do not allow it
    BARE = 1
    LIKELY = 2
    SHOWN = 3


class Found(NamedTuple):
    """The words from `start` up to `end` mean one of `values`, the likeliest first."""

    start: int
    end: int
    values: list[str]
    form: Form = Form.BARE
    unfinished: bool = False  # whether they are only the start of a value
    merit: float = 0.0  # a type's own log odds for them, against other talk


class Hearing(NamedTuple):
    """What the reading of a turn's words may depend on."""

    today: date | None = None
    due: bool = True  # whether the slot was asked for
    keypad: bool = False
    held: str = ""  # its value so far


class ShortForms(NamedTuple):
    """The other forms that a directory's cell answers to, as patterns for RE2."""

    long: str  # found in every value that has any
    rewrites: list[tuple[str, str]]
    empty: str = ""  # a form that says nothing


class SlotType(ABC):
    """How one slot's kind of value is written, found among words, corrected and mistaken."""

    name: ClassVar[TypeName]
    by_sound: ClassVar[bool] = False  # whether it is said as words, and so can be spelled
    has_spelling: ClassVar[bool] = False  # whether "with two l's" can be said of it
    personal: ClassVar[bool] = False  # whether it is a part of a person's name
    in_pieces: ClassVar[bool] = False  # whether callers pause in the middle of it
    wordy: ClassVar[bool] = False  # whether unrelated values have long stretches in common
    ordered: ClassVar[bool] = False  # whether it takes `min` and `max`
    fickle: ClassVar[float] = 0.1  # that a caller who is asked again has changed their mind
    audible: ClassVar[float] = 1.0  # roughly how much of a value survives the telephone
    least_novel: ClassVar[float] = 0.05  # of strangers, those whose value no row has
    alphabet: ClassVar[int] = 10

    # A directory's cells: whether every digit matters, 7.0 is 7, and they need reading as dates.
    exact_cells: ClassVar[bool] = False
    whole_cells: ClassVar[bool] = False
    dated_cells: ClassVar[bool] = False

    guide: Guide | None = None  # what the decoder may propose

    def __init__(self, language: Language, slot: str = "", rules: Rules | None = None) -> None:
        self.language, self.slot, self.rules = language, slot, rules or Rules()
        self.names = language.names_for(slot, self.rules.called)
        self._lattices = lattices_of(language)
        self._pattern = None if self.rules.pattern is None else Pattern(self.rules.pattern)
        self._check = None if self.rules.check is None else _checker(self.rules.check)
        if not self.ordered and (self.rules.min, self.rules.max) != (None, None):
            raise DomainError("`min` and `max` are for a number, money, a date or a time")
        self.has_rules = any(
            getattr(self.rules, key) is not None for key in ("pattern", "check", "min", "max")
        )
        self.lengths = range(0)  # of the usual keys, once a column or a list has shown them
        self._prepare()

    def _prepare(self) -> None:  # noqa: B027
        """Whatever a type works out once from the language and the slot's rules."""

    @property
    def has_form(self) -> bool:
        """Whether a whole value can be told from a part of one."""
        return bool(self.guide or self.lengths)

    def is_called(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, name) for name in self.names)

    def keys(self, values: list[str], sound: bool = False) -> str:
        """The symbols by which values are compared, a line for each."""
        lines = as_lines(values)
        return self.language.sounds(lines) if sound else symbols(lines)

    def key(self, value: str) -> str:
        return self.keys([value])[:-1]

    def short_forms(self) -> ShortForms | None:
        return None

    def other_names(self, value: str) -> list[str]:
        """In lower case, the values that a caller who says this one may have on record."""
        return []

    def suggestions(self) -> list[str]:
        """Common values, among which to search when the slot lists none."""
        return []

    def from_key(self, key: str) -> str:
        """The value that the decoder means by a key, or "" if there is none."""
        return key

    def allows(self, value: str, today: date | None = None) -> bool:
        if self._pattern and not self._pattern.matches(value):
            return False
        return bool(value) and (not self._check or self._check(value))

    @abstractmethod
    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        """What the words say as they stand, in the standard form and in the order spoken."""

    def is_spelled(self, words: list[Word]) -> bool:
        return False

    def is_attempted(self, words: list[Word]) -> bool:
        """Whether these words, said in answer, are a try at a value however poor the match."""
        return any(word.digits for word in words)

    @abstractmethod
    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        """Every way to read the words as a value's symbols. `values` were found in them."""

    def sound_lattice(self, words: list[Word]) -> str:
        """The words' sounds, for a type that goes `by_sound`."""
        return self._lattices.of(words, "sounded")

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        """What a value becomes, if the words correct only a part of it."""
        return None

    def respell(self, value: str, hint: Hint) -> list[str]:
        """What a value becomes, if it defies a remark on its spelling."""
        return []

    def prior(self, value: str) -> float:
        """The probability of a value of which no list knows."""
        return exp(-sum(map(self.information, self.key(value)[:64])))

    def rarity(self, value: str) -> float:
        """How unwilling a recogniser is to write it, for a type whose values it has a prior of."""
        return 0.0

    def information(self, symbol: str) -> float:
        """What it tells to hear a symbol, where no column has shown how common it is."""
        return log(10 if symbol.isdigit() else max(self.alphabet, 10))

    def sound_alike(self, one: str, other: str) -> bool:
        """Whether a caller could not tell them apart when they are read out."""
        return one == other

    def is_slip(self, one: str, other: str) -> bool:
        """Whether two different values are as near as a slip of the tongue or the keyboard."""
        return OSA.distance(self.key(one), self.key(other), score_cutoff=1) <= 1

    def slips(self, value: str, other: str) -> float:
        """The prior of all the values that are as near to this one as the other is."""
        return len(plain(value)) * self.alphabet * self.prior(value)

    def contradicts(self, text: str, value: str) -> bool:
        """Whether a text means something else, however many symbols it shares with the value."""
        return False

    def _allowed(self, found: Found, hearing: Hearing) -> Found:
        values = [value for value in found.values if self.allows(value, hearing.today)]
        return found._replace(values=values, form=found.form if values else Form.BROKEN)


def _checker(name: str) -> Callable[[str], bool]:
    with suppress(ImportError, AttributeError):
        is_valid: Callable[[str], bool] = import_module(f"stdnum.{name}").is_valid
        return is_valid
    raise DomainError('`check` names no module of python-stdnum, such as "luhn" or "us.ssn"')


def as_lines(values: list[str]) -> str:
    return "".join([value.replace("\n", " ") + "\n" for value in values])
