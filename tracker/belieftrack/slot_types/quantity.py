"""What dates, times and amounts share: each is found whole, by patterns over a sketch of words."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, NamedTuple

from belieftrack.errors import DomainError
from belieftrack.languages import Language
from belieftrack.languages.lattice import one_of
from belieftrack.languages.symbols import plain
from belieftrack.languages.words import OPEN_ROLES, Word, split_words
from belieftrack.slot_types.base import Channel, Form, Found, Hearing, SlotType

Shapes = list[tuple[re.Pattern[str], Form]]


class Quantity(SlotType):
    ordered = True

    def _prepare(self) -> None:
        self._bounds = [self._bound(key, getattr(self.rules, key)) for key in ("min", "max")]
        least, most = self._bounds
        if least is not None and most is not None and least > most:
            raise DomainError("`min` is above `max`")

    @abstractmethod
    def quantities(self, words: list[Word], hearing: Hearing) -> list[Found]:
        """Every one among the words, in its standard form."""

    @abstractmethod
    def rank(self, standard: str) -> Any:
        """What `min` and `max` are compared with. A ValueError if this is no standard form."""

    def standard_key(self, standard: str) -> str:
        return standard

    def keys(self, values: list[str], sound: bool = False) -> str:
        return "".join([self._key_of_text(value) + "\n" for value in values])

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        found = self.quantities(words, hearing)
        return [self._allowed(each, hearing) if each.values else each for each in found]

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        return [one_of([*map(self.standard_key, values)])] if values else []

    def allows(self, value: str, today: date | None = None) -> bool:
        return self._is_within(value, *self._bounds) and super().allows(value)

    def _is_within(self, value: str, least: Any, most: Any) -> bool:
        try:
            rank = least is most is None or self.rank(value)
        except (ValueError, ArithmeticError):
            return False
        return (least is None or rank >= least) and (most is None or rank <= most)

    def _bound(self, key: str, given: object) -> Any:
        try:
            return None if given is None else self.rank(str(given))
        except (ValueError, ArithmeticError):
            raise DomainError(f"`{key}` is no {self.name} in its standard form") from None

    def _as_written(self, readings: list[str]) -> str:
        return readings[0]

    def _key_of_text(self, value: str) -> str:
        for found in self.quantities(split_words(value, self.language), Hearing()):
            if found.values:
                return self.standard_key(self._as_written(found.values))
        return plain(value)


class Sketch(NamedTuple):
    """Numbers and marks, with a space after each. A filler is `_`, and any other word `?`."""

    text: str
    places: list[int]  # each one's word

    @staticmethod
    def of(words: list[Word], language: Language, marks: Callable[[int], str | None]) -> "Sketch":
        """`marks` gives the marks for a word's place, if it has any of its own."""
        parts, places = [], []
        for place, word in enumerate(words):
            if word.role not in OPEN_ROLES or (word.role == "called" and word.digits):
                part = "?"
            elif (part := marks(place) or "") or (part := word.digits):
                pass
            elif place and words[place - 1].ordinal and not word.gap:
                continue
            else:
                beside = any(each.digits for each in words[max(place - 1, 0) : place + 2])
                zero = beside and "0" in language.letters.get(word.text, ())
                part = "0" if zero else "_" if word.role == "filler" else "?"
            parts.append(f"{part} ")
            places += [place] * (part.count(" ") + 1)
        return Sketch("".join(parts), places)

    def span(self, match: re.Match[str]) -> tuple[int, int]:
        first = self.text.count(" ", 0, match.start())
        return self.places[first], self.places[first + match[0].count(" ") - 1] + 1

    def scan(
        self, shapes: Shapes, read: Callable[[re.Match[str]], list[str] | None]
    ) -> list[Found]:
        """All that the shapes find, the earlier ones first. `read` gives None for no value."""
        found, text = [], self.text
        for pattern, form in shapes:
            at = 0
            while match := pattern.search(text, at):
                at = match.start() + 1
                if (values := read(match)) is not None:
                    found.append(Found(*self.span(match), [*dict.fromkeys(values)], form))
                    text = text[: match.start()] + _MARK.sub("?", match[0]) + text[match.end() :]
            if text.count("?") + text.count("_") + text.count(" ") == len(text):
                break
        return sorted(found)


_MARK = re.compile(r"\S")


def shapes(patterns: Iterable[tuple[str, Form]]) -> Shapes:
    """In a pattern, `~` is a space with any fillers after it."""
    return [
        (re.compile(rf"(?<!\S)(?:{pattern.replace('~', ' (?:_ )*')}) "), form)
        for pattern, form in patterns
    ]
