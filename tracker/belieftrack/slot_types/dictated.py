"""Codes and strings of digits, which are said a symbol at a time."""

from itertools import pairwise

from belieftrack.languages import Language
from belieftrack.languages.lattice import Lattices
from belieftrack.languages.words import Found, Word, is_denied
from belieftrack.slot_types.base import Channel, SlotType


class Code(SlotType):
    """Capitals and digits, with no separators."""

    name, precedence, audible, alphabet = "code", 2, 0.7, 18
    exact_cells = whole_cells = True

    def is_hinted_at(self, words: list[Word]) -> bool:
        return super().is_hinted_at(words) or count_letters(words, self.language) > 1

    def is_attempted(self, words: list[Word]) -> bool:
        """Talk with no letter or number in it resembles some code by chance."""
        return super().is_hinted_at(words) or count_letters(words, self.language) > 0

    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        if channel == "keypad":
            return [self._lattices.keyed(words, letters=True)]
        return [self._lattices.spelled(words, "code")]

    def find(self, words: list[Word], channel: Channel) -> list[Found]:
        return find_dictated(words, "code", self.language, self._lattices)


class Digits(SlotType):
    """Digits alone, with their leading zeros."""

    name, precedence = "digits", 3
    exact_cells = whole_cells = True

    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        if channel == "keypad":
            return [self._lattices.keyed(words, letters=False)]
        return [self._lattices.spelled(words, "digits")]

    def find(self, words: list[Word], channel: Channel) -> list[Found]:
        if not self.is_hinted_at(words):
            return []
        return find_dictated(words, "digits", self.language, self._lattices)


def count_letters(words: list[Word], language: Language) -> int:
    texts = [word.text for word in words if not word.digits]
    return sum([len(text) == 1 or text in language.letters for text in texts])


def find_dictated(
    words: list[Word], way: str, language: Language, lattices: Lattices
) -> list[Found]:
    """What follows a "sorry" takes the place of as many symbols at the end."""
    cuts = [at for at, word in enumerate(words) if word.text in language.cues]
    value, places = "", list[int]()
    for start, end in pairwise([0, *cuts, len(words)]):
        run = lattices.dictated(words[start:end], way)
        if run and not is_denied(words, start + run.start, language):
            value = value[: -len(run.values[0])] + run.values[0]
            places += start + run.start, start + run.end
    return [Found(places[0], places[-1], [value.upper()])] if value else []
