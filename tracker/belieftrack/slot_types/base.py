"""What every slot type answers for."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

from rapidfuzz.distance import OSA

from belieftrack.languages import Language
from belieftrack.languages.language import lower, plain, symbols
from belieftrack.languages.lattice import Lattices, plain_length
from belieftrack.languages.words import Found, Word

TypeName = Literal["phrase", "name", "code", "digits", "date", "time", "number"]
# A way of giving a value: in speech, as its type is usually said; by spelling; or by keys.
Channel = TypeName | Literal["spelled", "keypad"]


class SlotType(ABC):
    """How one kind of value is written, found among words, and mistaken."""

    name: ClassVar[TypeName]
    precedence: ClassVar[int]  # the most telling forms claim their words first
    evident: ClassVar[bool] = False  # whether a value's form shows that it is one, unasked
    by_sound: ClassVar[bool] = False  # whether it is said as words, and so can be spelled
    personal: ClassVar[bool] = False  # whether it is a part of a person's name
    audible: ClassVar[float] = 1.0  # roughly how much of a value survives the telephone
    least_novel: ClassVar[float] = 0.05  # of strangers, those whose value no row has
    alphabet: ClassVar[int] = 10

    # A directory's cells: whether every digit matters, 7.0 is 7, and they need reading as dates.
    exact_cells: ClassVar[bool] = False
    whole_cells: ClassVar[bool] = False
    dated_cells: ClassVar[bool] = False

    def __init__(self, language: Language, lattices: Lattices) -> None:
        self.language, self._lattices = language, lattices

    def keys(self, values: list[str], sound: bool) -> str:
        """The symbols by which values are compared, a line for each."""
        lines = lower("".join([value.replace("\n", " ") + "\n" for value in values]))
        return self.language.sounds(lines) if sound else symbols(lines)

    def channel(self, words: list[Word], asked: bool, spell: bool) -> Channel | None:
        """How a value was spoken, or None if it was not asked for and there is no sign of one."""
        return self.name if asked or self.is_hinted_at(words) else None

    def is_hinted_at(self, words: list[Word]) -> bool:
        return any(word.digits for word in words)

    def is_attempted(self, words: list[Word]) -> bool:
        """Whether these words, said in answer, are a try at a value however poor the match."""
        return True

    def is_whole(self, words: list[Word], lattice: str, peers: int, lengths: range) -> bool:
        """Whether the words have the form of `peers` values, of the usual `lengths`."""
        return plain_length(lattice) // peers in lengths

    @abstractmethod
    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        """Every way to read the words as a value's symbols."""

    def sound_lattice(self, words: list[Word]) -> str:
        """The words' sounds, for a type that goes `by_sound`."""
        return self._lattices.spoken(words, "sounded")

    @abstractmethod
    def find(self, words: list[Word], channel: Channel) -> list[Found]:
        """What the words say as they stand, in the standard form and in the order spoken."""

    def share(self, found: list[Found], words: list[Word], place: int, peers: int) -> Found | None:
        """What falls to one of `peers` slots that were asked for together."""
        if place >= len(found):
            return None
        return found[place] if place < peers - 1 else self._last_share(found[place:])

    def prior(self, value: str) -> float:
        """The probability of a value of which no list knows."""
        return float(self.alphabet ** -min(len(plain(value)), 20))

    def sound_alike(self, one: str, other: str) -> bool:
        """Whether a caller could not tell them apart when they are read out."""
        return one == other

    def is_slip(self, one: str, other: str) -> bool:
        """Whether two different values are as near as a slip of the tongue or the keyboard."""
        return OSA.distance(plain(one), plain(other), score_cutoff=1) <= 1

    def slips(self, value: str) -> float:
        """The prior of all the values that are so near to this one."""
        size = len(plain(value))
        return size * self.alphabet * self.prior("0" * size)

    def _last_share(self, rest: list[Found]) -> Found:
        """Of two values, the later is the caller's correction."""
        return rest[-1]
