"""The values of one slot, indexed by how they are written and how they sound."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from belieftrack.domain import Directory, Slot
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes
from belieftrack.errors import DomainError
from belieftrack.understanding.text.cache import cached
from belieftrack.understanding.text.grams import Grams, index_keys
from belieftrack.understanding.text.language import Language, lower, symbols
from belieftrack.understanding.text.lattice import quantity_key
from belieftrack.understanding.text.quantities import FINDERS
from belieftrack.understanding.text.words import split_words, tidy

WORDY = ("name", "phrase")
LEAST_NOVEL, MOST_NOVEL = 0.05, 0.9
LEAST_NOVEL_PHRASE = 0.25  # strangers share the customers' names, but not their towns or firms
_BATCH = 100_000


class Lexicon(ABC):
    """A value's place is its number in the slot. Its key has the same number; aliases follow."""

    size: int
    novel: float  # the chance that a stranger's value is none of these
    views: list[Grams]  # by letters, and for names and phrases by sound

    def __init__(self, slot: Slot, language: Language) -> None:
        self.kind, self._language = slot.type, language
        places = self.places(list(slot.aliases)).tolist()
        self._aliases = [
            (place, alias)
            for place, aliases in zip(places, slot.aliases.values(), strict=True)
            for alias in aliases
            if place != UNKNOWN
        ]
        self._owners = np.array([place for place, _ in self._aliases], np.int32)
        self.views = [self._index(sound) for sound in (False, True)[: 1 + (self.kind in WORDY)]]
        least, most = self.views[0].lengths.tolist()
        self.lengths = range(max(least, 1), most + 1)
        self.votes = np.zeros(self.size + len(self._aliases), np.uint16)

    @abstractmethod
    def places(self, values: Sequence[str]) -> Codes:
        """Each value's place, or UNKNOWN."""

    @abstractmethod
    def values(self, places: list[int]) -> list[str]: ...

    @abstractmethod
    def shares(self, places: Codes) -> Floats:
        """Each value's prior."""

    def owners(self, keys: Codes) -> Codes:
        """The place of the value that each key stands for."""
        if not self._aliases:
            return keys
        return np.where(keys < self.size, keys, self._owners[np.maximum(keys - self.size, 0)])

    def keys(self, places: Codes) -> Codes:
        """The values' own keys, and then those of their aliases."""
        if not self._aliases:
            return places
        aliases = np.flatnonzero((self._owners[:, None] == places).any(axis=1)) + self.size
        return np.concatenate([places, aliases], dtype=np.int32)

    def texts(self, keys: Codes) -> list[str]:
        """The value or alias that each key was made from."""
        return [
            self.values([key])[0] if key < self.size else self._aliases[key - self.size][1]
            for key in keys.tolist()
        ]

    def _index(self, sound: bool) -> Grams:
        return index_keys(b"".join(self._keys(batch, sound) for batch in self._batches()))

    def _batches(self) -> Iterator[list[str]]:
        for start in range(0, self.size, _BATCH):
            yield self.values(list(range(start, min(start + _BATCH, self.size))))
        yield [alias for _, alias in self._aliases]

    def _keys(self, values: list[str], sound: bool) -> bytes:
        """A line for each value."""
        if self.kind in FINDERS:
            lines = "".join([self._quantity(value) + "\n" for value in values])
        else:
            lines = lower("".join([value.replace("\n", " ") + "\n" for value in values]))
            lines = self._language.sounds(lines) if sound else symbols(lines)
        if lines.count("\n") != len(values):
            raise DomainError("A rule in the language file's `sounds` adds or removes line ends")
        return lines.encode("latin-1")

    def _quantity(self, value: str) -> str:
        words = split_words(tidy(value, self._language), self._language)
        for found in FINDERS[self.kind](words, self._language):
            # A time in the domain is on the 24-hour clock unless it says otherwise.
            standard = min(found.values) if self.kind == "time" else found.values[0]
            return quantity_key(standard, self.kind)
        return symbols("".join(word.text for word in words))


class ClosedLexicon(Lexicon):
    """The `values` of a slot that stands alone."""

    novel = LEAST_NOVEL

    def __init__(self, slot: Slot, language: Language) -> None:
        self._values = list(dict.fromkeys(slot.values))
        self._places = {value: place for place, value in enumerate(self._values)}
        weights = np.array([slot.prior.get(value, 1.0) for value in self._values])
        self.size, self._shares = len(weights), weights / weights.sum()
        super().__init__(slot, language)

    def places(self, values: Sequence[str]) -> Codes:
        return np.array([self._places.get(value, UNKNOWN) for value in values], np.int32)

    def values(self, places: list[int]) -> list[str]:
        return [self._values[place] for place in places]

    def shares(self, places: Codes) -> Floats:
        shares: Floats = self._shares[places]
        return shares


class ColumnLexicon(Lexicon):
    """The values in a column of the directory."""

    def __init__(self, name: str, slot: Slot, language: Language, directory: Directory) -> None:
        self._name, self._directory = name, directory
        codes = directory.code_range(name)
        self._first, self.size = codes.start, len(codes)
        self._masses = directory.index.masses[codes.start : codes.stop]
        self._postings = directory.index.postings.data
        self._filled = max(len(directory) - self._count_rows([""])[0], 1)
        least = LEAST_NOVEL_PHRASE if slot.type == "phrase" else LEAST_NOVEL
        self.novel = min(max(directory.lone_rows(name) / self._filled, least), MOST_NOVEL)
        super().__init__(slot, language)

    def places(self, values: Sequence[str]) -> Codes:
        codes = self._directory.codes(self._name, values)
        return np.maximum(codes - self._first, UNKNOWN)

    def values(self, places: list[int]) -> list[str]:
        value, first = self._directory.value, self._first
        return [value(first + place) for place in places]

    def shares(self, places: Codes) -> Floats:
        shares: Floats = self._masses[places] / self._directory.total_weight
        return shares

    def stranger_shares(self, values: list[str]) -> list[float]:
        """The chance that a stranger has each value. Every count gives up a little for `novel`."""
        discount = min(self.novel * self._filled / self.size, MOST_NOVEL)
        return [max(rows - discount, 0) / self._filled for rows in self._count_rows(values)]

    def _count_rows(self, values: list[str]) -> list[int]:
        postings, codes = self._postings, self._directory.codes(self._name, values).tolist()
        return [postings[code + 1] - postings[code] if code != UNKNOWN else 0 for code in codes]

    def _index(self, sound: bool) -> Grams:
        build, folder = partial(super()._index, sound), self._directory.folder
        key = self._name, self.kind, sound, self._aliases, self._language.fingerprint
        return cached(folder, key, build) if folder else build()
