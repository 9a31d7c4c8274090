"""The values that a slot is known to have, their priors, and their index by letters and sound."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache, partial
from math import exp

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.domain import Directory, Slot
from belieftrack.errors import DomainError
from belieftrack.languages.names import LetterModel
from belieftrack.languages.symbols import BASES, CACHED_WORDS, FOLDED, as_text
from belieftrack.matching.alignment import MAX_KEY_LENGTH
from belieftrack.matching.cache import cached
from belieftrack.matching.grams import Grams, index_keys, search
from belieftrack.matching.graph import Graph
from belieftrack.packed import (
    UNKNOWN,
    Codes,
    Floats,
    WordTable,
    gather,
    look_up,
    pack,
    unpack,
)
from belieftrack.slot_types import SlotType

MOST_NOVEL, _UNSHOWN = (0.9, 0.99), 10
_RAREST = -3.0  # a column's few values cannot show that a letter is rarer than this, in nats
_ONCE = 1.001
_BATCH, _SAMPLE = 100_000, 3_000


class SlotValues:
    """The `values` of a slot that stands alone. If it lists none, every value is novel.

    A value's place is its number in the slot. Its key has the same number; aliases follow.
    """

    open: bool  # whether a caller's own words can make a value
    novel: float  # the chance that a stranger's value is none of these

    def __init__(self, slot: Slot, kind: SlotType) -> None:
        self.type = kind
        self._read(slot)
        self._last = list[str](), np.empty(0), list[int]()  # a turn asks about one list often
        places = self.places(list(slot.aliases)).tolist()
        self.aliases = [
            (place, alias)
            for place, aliases in zip(places, slot.aliases.values(), strict=True)
            for alias in aliases
            if place != UNKNOWN
        ]
        self._owners = np.array([place for place, _ in self.aliases], np.int32)
        sounds = (False, True)[: 1 + kind.by_sound] if self.size else ()
        self.views = [self._index(sound) for sound in sounds]
        self._tallies = np.zeros((self.size + len(self.aliases), 2), np.uint16)
        # Where no value is known, the type may know of common ones.
        self.lexicon = self if self.size or not kind.suggestions() else _suggested(kind)
        self.information = [view.information for view in self.lexicon.views] or [_even(kind)] * 2
        self._model = None
        if self.size:
            least, most = self.views[0].lengths.tolist()
            kind.lengths = range(max(least, 1), most + 1)
        if self.size and kind.wordy:
            sample = np.arange(0, self.size, self.size // _SAMPLE + 1, dtype=np.int32)
            self._model = LetterModel(kind.keys(self.values(sample)).split())

    def candidates(self, graphs: list[Graph], wanted: int, lead: int) -> Codes:
        """The places of the values that share most with the lattices, in either view."""
        found: dict[int, None] = {}
        for graph, view in zip(graphs, self.views, strict=False):
            keys = search(
                graph, FOLDED, view.starts, view.mask, view.buckets, view.postings, self._tallies,
                wanted // len(graphs), lead,
            )  # fmt: skip
            found.update(dict.fromkeys(self.owners(keys).tolist()))
        return np.array([*found], np.int32)

    def letter_keys(self, places: Codes) -> list[str]:
        return as_text(gather(*self.views[0][:2], places)).split("\n")[:-1] if self.views else []

    def also_called(self, value: str) -> list[str]:
        return []

    def has(self, value: str) -> bool:
        return bool(self.places([value])[0] != UNKNOWN)

    def _read(self, slot: Slot) -> None:
        self._values, self.open = slot.values, not slot.values
        self._places = {value: place for place, value in enumerate(slot.values)}
        self.size = self.alternatives = len(slot.values)
        self.novel = 1.0 if self.open else SlotType.least_novel
        weights = np.array([slot.prior.get(value, 1.0) for value in slot.values])
        self._shares = np.append(weights / weights.sum() * (1 - self.novel), 0.0)

    def places(self, values: Sequence[str]) -> Codes:
        """Each value's place, or UNKNOWN."""
        return np.array([self._places.get(value, UNKNOWN) for value in values], np.int32)

    def values(self, places: Codes) -> list[str]:
        return [self._values[place] for place in places.tolist()]

    def priors(self, values: list[str]) -> tuple[Floats, list[int]]:
        """P(value) for a caller of whom nothing is known, and which of the values are novel."""
        asked, priors, novel = self._last
        if values != asked:
            priors = self._known_priors(values)
            novel = [] if priors.all() else (priors == 0).nonzero()[0].tolist()
            for number in novel:
                priors[number] = self.novel * self.novel_prior(values[number])
            self._last = values.copy(), priors, novel
        return priors, novel

    def novel_prior(self, value: str) -> float:
        """What the known values have in common, such as a mail domain, a stranger's has too."""
        if self._model:
            return exp(self._model.log_prior(self.type.key(value)[:MAX_KEY_LENGTH], least=_RAREST))
        return self.type.prior(value)

    def owners(self, keys: Codes) -> Codes:
        """The place of the value that each key stands for."""
        if not self.aliases:
            return keys
        return np.where(keys < self.size, keys, self._owners[np.maximum(keys - self.size, 0)])

    def keys(self, places: Codes) -> Codes:
        """The values' own keys, and then those of their aliases."""
        if not self.aliases:
            return places
        aliases = np.flatnonzero((self._owners[:, None] == places).any(axis=1)) + self.size
        return np.concatenate([places, aliases], dtype=np.int32)

    def key_lines(self, values: list[str], sound: bool) -> str:
        lines = self.type.keys(values, sound)
        if lines.count("\n") != len(values):
            raise DomainError("A rule in the language file's `sounds` adds or removes line ends")
        return lines

    def _known_priors(self, values: list[str]) -> Floats:
        return self._shares.take(self.places(values))

    def _index(self, sound: bool) -> Grams:
        return index_keys("".join(self.key_lines(batch, sound) for batch in self._batches()))

    def _batches(self) -> Iterator[list[str]]:
        for start in range(0, self.size, _BATCH):
            yield self.values(np.arange(start, min(start + _BATCH, self.size), dtype=np.int32))
        yield [alias for _, alias in self.aliases]


class ColumnValues(SlotValues):
    """The values in a column. By Good and Turing, new ones are as common as those of one row."""

    def __init__(self, name: str, slot: Slot, kind: SlotType, directory: Directory) -> None:
        self._name, self._directory = name, directory
        super().__init__(slot, kind)
        self._also_called = lru_cache(CACHED_WORDS)(self._look_up_names)

    def _read(self, slot: Slot) -> None:
        directory, codes = self._directory, self._directory.code_range(self._name)
        self._first, self.size, self.open = np.int32(codes.start), len(codes), True
        self._slot = directory.slots.index(self._name)
        rows = directory.index.tallies[codes.start : codes.stop]
        [blank] = self.places([""])
        self.alternatives = self.size - int(blank != UNKNOWN)
        filled = max(directory.listings - (0 if blank == UNKNOWN else float(rows[blank])), 1)
        lone = int(rows.sum(where=rows < _ONCE, dtype=np.float64).round())
        # A few lone values cannot show that no stranger has any of them, but a thousand nearly can.
        most = min(max(1 - _UNSHOWN / filled, MOST_NOVEL[0]), MOST_NOVEL[1])
        self.novel = min(max(lone / filled, self.type.least_novel), most)
        # Every count gives up a little, so a rare value gives up most.
        self._discount = min(self.novel * filled / self.size, most)
        self._per_row = (1 - self.novel) / (
            filled - self._discount * min(self.alternatives, filled)
        )

    def places(self, values: Sequence[str]) -> Codes:
        places: Codes = self._directory.codes(self._name, values) - self._first
        return np.maximum(places, UNKNOWN, out=places)

    def values(self, places: Codes) -> list[str]:
        return unpack(gather(*self._directory.words[:2], places + self._first).tobytes())

    def _known_priors(self, values: list[str]) -> Floats:
        words, tallies = self._directory.words, self._directory.index.tallies
        return _shares(
            words, tallies, pack(values), len(values), self._slot, self._discount, self._per_row
        )

    def also_called(self, value: str) -> list[str]:
        """The column's values of which this is a nickname, or the other way round."""
        return self._also_called(value)

    def _look_up_names(self, value: str) -> list[str]:
        names = self.type.other_names(value)
        names = [cased for name in names for cased in (name.title(), name.upper(), name)]
        places = self.places(names).tolist() if names else []
        return [name for name, place in zip(names, places, strict=True) if place != UNKNOWN]

    def _index(self, sound: bool) -> Grams:
        build, folder = partial(super()._index, sound), self._directory.folder
        key = self._name, self.type.name, sound, self.aliases, self.type.language.fingerprint
        return cached(folder, key, build) if folder else build()


_SUGGESTED: dict[tuple[str, str], SlotValues] = {}


def _suggested(kind: SlotType) -> SlotValues:
    """Indexed once in a process, however many slots and domains use them."""
    values = kind.suggestions()
    if (key := (kind.language.fingerprint, values[0])) not in _SUGGESTED:
        _SUGGESTED[key] = SlotValues(Slot(values=values), copy(kind))
    return _SUGGESTED[key]


def _even(kind: SlotType) -> Floats:
    information = np.array([[kind.information(chr(base)) for base in range(BASES)]])
    information.flags.writeable = False
    return information


@compiled
def _shares(
    words: WordTable,
    tallies: NDArray[np.float32],
    values: bytes,
    size: int,
    slot: int,
    discount: float,
    per_row: float,
) -> Floats:
    codes = look_up(words, values, np.full(size, slot, np.int32))
    shares = np.zeros(len(codes))
    for number, code in enumerate(codes):
        if code != UNKNOWN:
            shares[number] = (tallies[code] - discount * min(tallies[code], 1)) * per_row
    return shares
