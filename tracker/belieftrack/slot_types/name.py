"""Personal names."""

import re
from copy import copy
from datetime import date
from functools import cached_property, lru_cache
from math import exp, log
from typing import Literal

from belieftrack.languages import Language
from belieftrack.languages.names import is_common, log_prior, name_list, name_odds, nicknames
from belieftrack.languages.symbols import CACHED_WORDS, plain
from belieftrack.languages.words import OPEN_ROLES, Word
from belieftrack.slot_types.base import Form, Found, Hearing, ShortForms
from belieftrack.slot_types.edits import edit_part, is_denied
from belieftrack.slot_types.phrase import Worded
from belieftrack.slot_types.spelling import LEAST_SPELLED, resembles, stretches

Part = Literal["given", "family", "whole"]
_FURTHER_WORD = log(0.02)  # that a given name or a family name goes on with another
_CAPITAL, _HAS_ROLE, _DUE = 3.0, -3.0, 2.5  # on a word's log odds of being a name
_JOINS = frozenset(["filler", "again"])
_MOST_WORDS, _LEAST = 5, 1e-100


class Name(Worded):
    """Capitalised. A language's lists and a model of letters give the prior."""

    name, audible, personal, fickle = "name", 0.7, True, 0.001

    def _prepare(self) -> None:
        names = self.language.file.names
        self.part: Part = "whole"
        if re.search(names.given_slots, self.slot, re.IGNORECASE):
            self.part = "given"
        elif re.search(names.family_slots, self.slot, re.IGNORECASE):
            self.part = "family"
        self._titles = frozenset(names.titles.split())
        self._particles = frozenset(names.particles.split())
        self._spaces = frozenset(self.language.file.spaces.split())

    @cached_property
    def other_half(self) -> "Name":
        other = copy(self)
        other.part = "family" if self.part == "given" else "given"
        return other

    def short_forms(self) -> ShortForms:
        """Without its title and suffix, and by each part of a double name."""
        titles, suffixes, particles = (
            "|".join(sorted(words)) or "-"
            for words in (self._titles, self.language.suffixes, self._particles)
        )
        start, end, word = rf"(?i)^(?:(?:{titles})\.? )*", rf"(?:,? (?:{suffixes})\.?)?$", "[^ ,-]+"
        parts = {
            "given": [(rf"({word})[ -].+", r"\1")],
            "family": [
                (rf"((?:(?:{particles}) )*{word})[ -].+", r"\1"),
                (rf".+?[ -]({word})", r"\1"),
            ],
            "whole": [(rf"({word} {word})[ -].+", r"\1"), (rf"({word}) .+?[ -]({word})", r"\1 \2")],
        }
        rewrites = [(start + old + end, new) for old, new in [("(.+?)", r"\1"), *parts[self.part]]]
        minor = rf"(?:{titles}|{suffixes}|{particles}|\pL)\.?"
        empty = rf"(?i)(?:{minor} )*{minor}|.* (?:{suffixes}|{particles}|\pL)\.?"
        return ShortForms("[ -].*[ -]" if self.part == "whole" else "[ -]", rewrites, empty)

    def other_names(self, value: str) -> list[str]:
        first, space, rest = value.lower().partition(" ")
        names = nicknames(self.language).get(first, ()) if self.part != "family" else ()
        return [name + space + rest for name in names]

    def is_slip(self, one: str, other: str) -> bool:
        return super().is_slip(one, other) and other.lower() not in self.other_names(one)

    def suggestions(self) -> list[str]:
        names = self.language.file.names
        return [] if self.part == "whole" else name_list(getattr(names, self.part)).names

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        """Runs of words that may be names, each with its spelling. `names_in` reads them."""
        if hearing.keypad:
            return []
        odds, spelled = self._odds(words, hearing.due), set[int]()
        for start, end, letters in stretches(words, self.language):
            follows = any(each > 0 for each in odds[max(start - 3, 0) : start])
            if len(letters) >= LEAST_SPELLED or (len(letters) > 1 and (follows or hearing.due)):
                spelled.update(range(start, end))
        found: list[Found] = []
        for place, word in enumerate(words):
            if place not in spelled and (odds[place] <= 0 or word.is_letter):
                continue
            last = found[-1] if found else Found(0, 0, [])
            between, merit = words[last.end : place], 4.0 if place in spelled else odds[place]
            # In "not Smith, Walsh" the denial ends at the pause, or with none after one word.
            pauses = any(each.after_pause for each in words[place:])
            ends = (
                is_denied(words, last.start)
                and (word.after_pause or not pauses)
                and place not in spelled
            )
            if (
                found
                and not ends
                and self._joins(between, place in spelled or last.end - 1 in spelled)
            ):
                found[-1] = last._replace(
                    end=place + 1, form=Form.LIKELY, merit=(last.merit + merit) / 2
                )
            else:
                found.append(Found(place, place + 1, [], merit=merit))
        return [each._replace(merit=each.merit - _DUE * hearing.due) for each in found]

    def is_attempted(self, words: list[Word]) -> bool:
        talk = [word for word in words if word.role in OPEN_ROLES]
        return self.is_spelled(words) or (
            len(talk) <= _MOST_WORDS and any(not w.role for w in talk)
        )

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        edit = edit_part(value.lower(), words, self.language, letters=True)
        return edit and self._allowed(edit._replace(values=[*map(str.title, edit.values)]), hearing)

    def allows(self, value: str, today: date | None = None) -> bool:
        return not any(map(str.isdigit, value)) and super().allows(value)

    def resembles(self, text: str, value: str) -> bool:
        return resembles(text, value.lower(), 0.65) or self.sound_alike(text, value)

    def prior(self, value: str) -> float:
        return max(exp(self.log_prior(value)), _LEAST)

    def log_prior(self, value: str) -> float:
        return _log_prior(value[:80], self.part, self.language)

    def rarity(self, value: str) -> float:
        """In nats, as either half of a name."""
        return -max(self.log_prior(value), self.other_half.log_prior(value))

    def could_be(self, word: Word) -> bool:
        return not word.role or self._word_odds(word) > _HAS_ROLE - 3

    def is_listed(self, word: Word) -> bool:
        """Whether it is written as a name is, and is a given name, as Will is."""
        given = name_list(self.language.file.names.given).by_key
        return word.raw.istitle() and len(word.text) > 2 and word.text in given

    def _word_odds(self, word: Word) -> float:
        odds = name_odds(word.text, self.language)
        if not word.role:
            return odds
        # Written talk has no hesitations, so its counts know nothing of "um".
        is_hesitation = word.role == "filler" and not is_common(word.text, self.language)
        return _HAS_ROLE + (-4.0 if is_hesitation else min(odds, 1.0))

    def _joins(self, between: list[Word], spelled: bool) -> bool:
        if spelled:
            return len(between) <= 4 and all(
                w.role in _JOINS or w.text in self._spaces for w in between
            )
        return len(between) <= 1 and all(
            word.role in ("", "filler") and (word.is_letter or word.after_pause) for word in between
        )

    def _odds(self, words: list[Word], due: bool) -> list[float]:
        """Each word's log odds of being a name."""
        cased = any(w.raw.islower() for w in words) and any(w.raw.istitle() for w in words[1:])
        odds: list[float] = []
        for place, word in enumerate(words):
            is_suffix = word.text in self.language.suffixes and odds and odds[-1] > 0
            is_title = word.text in self._titles or is_suffix
            if word.role not in OPEN_ROLES or not word.text.isalpha() or is_title:
                odds.append(-9.0)
                continue
            opens = place == 0 or not {*".?!"}.isdisjoint(word.gap)
            capital = word.raw[0].isupper() and not opens and (cased or not word.after_pause)
            own = self._word_odds(word)
            own += _CAPITAL * capital + _DUE * due + 0.1
            own -= _CAPITAL * (cased and word.raw.islower())
            odds.append(-9.0 if word.text in self._spaces else own)
        for place, word in reversed([*enumerate(words[:-1])]):
            if word.text in self._particles and odds[place + 1] > 0:
                odds[place] = odds[place + 1]
        for place, word in enumerate(words):
            # Beside a name, a word that could be one probably is: Will Smith, or Dylan car.
            before = place and odds[place - 1] > 2 and not word.after_pause
            after = odds[place + 1 :] and odds[place + 1] > 2 and not words[place + 1].after_pause
            could = word.raw[0].isupper() or (not word.role and (before or not cased))
            if (before or after) and could and -2 < odds[place] <= 0:
                odds[place] = 0.1
        return odds


@lru_cache(CACHED_WORDS)
def _log_prior(value: str, part: Part, language: Language) -> float:
    names, keys = language.file.names, [*map(plain, re.split("[ -]", value))]
    given, family = name_list(names.given), name_list(names.family)
    if part == "whole":
        first = log_prior(keys[0], given)
        if not keys[1:]:
            return max(first, log_prior(keys[0], family)) + log(0.2)
        rest = sum([log_prior(key, family) for key in keys[1:]])
        return first + rest + _FURTHER_WORD * (len(keys) - 2)
    own = given if part == "given" else family
    joined = log_prior("".join(keys), own)
    if not keys[1:]:
        return joined
    return max(joined, sum([log_prior(key, own) + _FURTHER_WORD for key in keys]) - _FURTHER_WORD)
