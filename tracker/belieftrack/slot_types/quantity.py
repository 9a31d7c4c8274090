"""What dates, times and numbers share: each is found whole, by a pattern over its words."""

import re
from abc import abstractmethod
from collections.abc import Callable

from belieftrack.languages import Language
from belieftrack.languages.language import symbols
from belieftrack.languages.words import Found, Word, is_denied, split_words, tidy
from belieftrack.slot_types.base import Channel, SlotType


class Quantity(SlotType):
    @abstractmethod
    def quantities(self, words: list[Word]) -> list[Found]:
        """Every one among the words, in its standard form."""

    def key(self, standard: str) -> str:
        return standard

    def keys(self, values: list[str], sound: bool) -> str:
        return "".join([self._key_of_text(value) + "\n" for value in values])

    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        return [self._lattices.whole(words, self.quantities(words), self.key)]

    def find(self, words: list[Word], channel: Channel) -> list[Found]:
        found = self.quantities(words)
        return [each for each in found if not is_denied(words, each.start, self.language)]

    def _as_written(self, readings: list[str]) -> str:
        return readings[0]

    def _key_of_text(self, value: str) -> str:
        words = split_words(tidy(value, self.language), self.language)
        for found in self.quantities(words):
            return self.key(self._as_written(found.values))
        return symbols("".join(word.text for word in words))


def sketch_of(
    words: list[Word], language: Language, mark: Callable[[str], str | None]
) -> tuple[str, list[int]]:
    """Numbers and marks with a space after each, for a pattern to read; each one's place."""
    parts, places = [], []
    for place, word in enumerate(words):
        part = word.digits or mark(word.text)
        if part is None and "0" in language.letters.get(word.text, ()):
            part = "0"
        if part or (word.text and word.text not in language.fillers):
            parts.append(f"{part or '?'} ")
            places.append(place)
    return "".join(parts), places


def found_at(match: re.Match[str], places: list[int], values: list[str]) -> Found:
    first = match.string.count(" ", 0, match.start())
    return Found(places[first], places[first + match[0].count(" ") - 1] + 1, values)


def first_that_fits(
    patterns: list[re.Pattern[str]],
    sketch: str,
    places: list[int],
    read: Callable[[re.Match[str]], list[str]],
) -> list[Found]:
    """All that the first pattern finds, among those that find a real value."""
    for pattern in patterns:
        matches = pattern.finditer(sketch)
        if found := [
            found_at(match, places, values) for match in matches if (values := read(match))
        ]:
            return found
    return []
