"""What each word of an entry does, if it is not part of a value."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, get_args

from belieftrack.languages import Language
from belieftrack.languages.language import whole_words
from belieftrack.languages.words import OPEN_ROLES, Phrasing, Word, split_words
from belieftrack.messages import Signal
from belieftrack.slot_types import SlotType
from belieftrack.slot_types.spelling import Hint

SIGNALS: tuple[Signal, ...] = get_args(Signal)
REFUSES = frozenset(["no", "not", "fix"])
# The times that a hint's letter is wanted, and is not.
_HINTS = {
    "with_letter": (1, 0),
    "with_double": (2, 0),
    "with_single": (1, 2),
    "without_letter": (0, 1),
}
_REACH = 4  # in words, of a "not" that takes a request back


class Cue(NamedTuple):
    """Words that name some slots, by their own names or only by their type."""

    start: int
    end: int
    slots: frozenset[str]
    own: bool


class Entry(NamedTuple):
    words: list[Word]
    weight: float  # those of a list sum to 1
    cues: list[Cue]
    hint: Hint | None
    roles: frozenset[str]

    @property
    def objects(self) -> bool:
        return "but" in self.roles or not REFUSES.isdisjoint(self.roles)


class Marker:
    def __init__(
        self, types: dict[str, SlotType], listed: dict[str, list[str]], language: Language
    ) -> None:
        """`listed` are the slots' values and aliases, which may well be "wrong size"."""
        self.language, self._hinted = language, any(kind.has_spelling for kind in types.values())
        self._named: dict[str, frozenset[str]] = {}
        for slot, kind in types.items():
            for name in kind.names:
                self._named[name] = self._named.get(name, frozenset()) | {slot}
        self._own = _any_of(self._named)
        kinds = {kind.name: language.cues(kind.name).names for kind in types.values()}
        self._typed = [
            (re.compile(pattern), frozenset([slot for slot in types if types[slot].name == name]))
            for name, pattern in kinds.items()
        ]
        self._any_type = whole_words("|".join(sorted(kinds.values(), key=len, reverse=True)))
        guarded = {slot: [*chain(*map(self._if_marked, texts))] for slot, texts in listed.items()}
        self._listed = {slot: _any_of(texts) for slot, texts in guarded.items() if texts}
        phrases = [text for text in chain(*guarded.values()) if " " in text]
        self._always = _any_of(phrases) if phrases else None

    def mark(self, words: list[Word], weight: float = 1.0, asked: Iterable[str] = ()) -> Entry:
        phrasing = Phrasing([word.text for word in words])
        hint, cues = self._give_roles(words, phrasing)
        for pattern in filter(None, [self._always, *map(self._listed.get, asked)]):
            for match in pattern.finditer(phrasing.text):
                places = phrasing.places(*match.span())
                cues = [cue for cue in cues if cue.start not in places]
                for word in words[places.start : places.stop]:
                    is_filler = word.text in self.language.fillers and len(places) > 2
                    word.role = "filler" if is_filler else ""
        return Entry(words, weight, cues, hint, frozenset([word.role for word in words]))

    def _give_roles(self, words: list[Word], phrasing: Phrasing) -> tuple[Hint | None, list[Cue]]:
        language = self.language
        for word in words:
            word.role = "" if word.readings else language.roles.get(word.text, "")
        for match in language.phrases.finditer(phrasing.text):
            places, role = phrasing.places(*match.span()), match.lastgroup or ""
            if role in SIGNALS and _is_taken_back(words, places.start):
                role = "talk"
            if not _is_inside_value(words, places, role):
                _give(words, places, role)
                if role in OPEN_ROLES and len(places) > 1:  # "that's the one" has no number in it
                    _give(words, [at for at in places if words[at].digits], "talk")
        hint = self._remarks(words, phrasing) if language.any_remark.search(phrasing.text) else None
        return hint, self._cues(words)

    def _if_marked(self, text: str) -> list[str]:
        words = split_words(text, self.language)
        self._give_roles(words, Phrasing([word.text for word in words]))
        is_safe = any(not w.role for w in words) and all(w.role in ("", "filler") for w in words)
        return [] if is_safe or not words else [" ".join([word.text for word in words])]

    def _remarks(self, words: list[Word], phrasing: Phrasing) -> Hint | None:
        language = self.language
        for part, pattern in language.parts.items():
            for match in pattern.finditer(phrasing.text):
                _give(
                    words, phrasing.places(*match.span()), "filler" if part == "append" else "part"
                )
        for key, (wanted, unwanted) in _HINTS.items() if self._hinted else ():
            for match in language.hints[key].finditer(phrasing.text):
                letter = language.letters.get(match[1], [match[1]])[0]
                if (
                    len(letter) <= 2
                    and letter.isalpha()
                    and match[1] not in language.fillers - {*letter}
                ):
                    _give(words, phrasing.places(*match.span()), "hint")
                    return Hint(letter * wanted, letter * unwanted)
        return None

    def _cues(self, words: list[Word]) -> list[Cue]:
        cues, covered, phrasing = [], set[int](), Phrasing([word.stem for word in words])
        for pattern, own in ((self._own, True), (self._any_type, False)):
            for match in pattern.finditer(phrasing.text):
                places = phrasing.places(*match.span())
                typed = [
                    slots for names, slots in self._typed if not own and names.fullmatch(match[0])
                ]
                if places and covered.isdisjoint(places) and not _is_glued(words, places):
                    covered.update(places)
                    slots = self._named[match[0]] if own else frozenset[str]().union(*typed)
                    cues.append(Cue(places.start, places.stop, slots, own))
                    _give(words, [at for at in places if words[at].role in OPEN_ROLES], "called")
        return sorted(cues)


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return whole_words("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")


def _give(words: list[Word], places: Iterable[int], role: str) -> None:
    for place in places:
        words[place].role = role


def _is_taken_back(words: list[Word], start: int) -> bool:
    """As in "I don't want to talk to an agent"."""
    for place in range(start, max(start - _REACH, 0), -1):
        if words[place].after_pause or words[place - 1].role not in ("filler", "not"):
            return False
        if words[place - 1].role == "not":
            return True
    return False


def _is_glued(words: list[Word], places: range) -> bool:
    """Whether the words are written as one with a neighbour, as in "OK12" or "good@example.com"."""
    ends = [at for at in (places.start, places.stop) if 0 < at < len(words)]
    return any(words[at].gap in ("", "_") and not words[at - 1].ordinal for at in ends)


def _is_inside_value(words: list[Word], places: range, role: str) -> bool:
    return not places or (role in ("yes", "no") and len(places) == 1 and _is_glued(words, places))
