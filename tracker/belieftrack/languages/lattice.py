"""Words to lattices: every way to read them as the symbols of a value.

A lattice is a string. A word is its readings and then END. A reading is a character for its kind
and then its symbols, and a word's first reading is its plainest. SURE and GUESS have symbols. A
word may also be passed over as FILLER or NOISE, or stand for ANY one symbol. A word that may be a
misheard symbol begins with TAG and a character that stands for it, which a model can learn from.
"""

from functools import cache, lru_cache
from typing import Literal
from zlib import crc32

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from belieftrack.languages.language import Language
from belieftrack.languages.symbols import CACHED_WORDS
from belieftrack.languages.words import Word

END, SURE, GUESS, ANY, NOISE, FILLER, TAG, NEXT_LATTICE = range(8)
_END, _SURE, _GUESS, _ANY, _NOISE, _FILLER, _TAG = map(chr, range(7))
_KEYS = dict(
    zip("23456789", ["abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz"], strict=True)
)
MOST_KEYS = 64
LONGEST_RUN = 4  # of letters that a recogniser joins up when they were spelled

Way = Literal["written", "sounded", "spelled", "code", "digits", "date"]


def one_of(keys: list[str]) -> str:
    """A word that is one of these, the likeliest first."""
    return _SURE + _GUESS.join(keys) + _END


def one_by_one(key: str) -> str:
    return "".join([_SURE + symbol + _END for symbol in key])


def keyed(words: list[Word], letters: bool) -> str:
    """Keys pressed, which may stand for the letters printed on them."""
    keys = "".join([word.digits for word in words])[:MOST_KEYS]
    return "".join([one_of([key, *_KEYS.get(key, "") * letters]) for key in keys])


class Lattices:
    """Builds lattices in one language."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._cached = lru_cache(CACHED_WORDS)(self._read)
        names = {word: [str(number)] for word, number in language.cardinals.items()}
        self._letter_sounds = {
            language.sound(word): meanings for word, meanings in (names | language.letters).items()
        }
        self._letter_names, self._month_names = list(self._letter_sounds), list(language.months)

    def of(self, words: list[Word], way: Way) -> str:
        parts = [self._cached(w.text, w.digits, w.readings, bool(w.role), way) for w in words]
        for place, word in enumerate(words):
            if word.digits[-1:] == "0" and len(word.digits) > 1:
                # Recognisers write "nine hundred and eighty one" as "980 1".
                later = [w.digits for w in words[place + 1 : place + 3] if w.digits]
                size = len(later[0]) if later else len(word.digits)
                if size < len(word.digits) and word.digits.endswith("0" * size):
                    parts[place] = parts[place][:-1] + _GUESS + word.digits[:-size] + _END
        return "".join(parts)

    def _read(self, text: str, digits: str, given: tuple[str, ...], aside: bool, way: Way) -> str:
        tag, others = "", _FILLER if aside else _NOISE if len(text) > 1 and not digits else ""
        sure, guesses = list(given[:1]) or [digits], list(given[1:])
        if way in ("written", "sounded"):
            sure.insert(0, self._language.sound(text) if way == "sounded" else _joined(text))
        elif digits:
            if way == "date" and len(digits) == 1:
                sure.insert(0, "0" + digits)
            tag = _tag(text) if len(digits) < 3 else ""
        elif way == "date" and (month := self._month(text)):
            sure = [f"{month:02}"]
        elif given:
            sure, guesses = (
                [each for each in given if way in ("spelled", "code") or each.isdigit()],
                [],
            )
        else:
            sure, guesses = self._letters(text, way)
            if way in ("digits", "date"):
                sure, guesses = ([s for s in some if s.isdigit()] for some in (sure, guesses))
            if len(text) > 1:
                tag, others = _tag(text), _ANY + others
        kinds = dict.fromkeys(guesses, _GUESS) | dict.fromkeys(sure, _SURE)
        readings = "".join([kinds[each] + each for each in dict.fromkeys(sure + guesses) if each])
        return tag + readings + (others or _NOISE * (not readings)) + _END

    def _letters(self, text: str, way: Way) -> tuple[list[str], list[str]]:
        """What a word surely spells, and what it might."""
        language = self._language
        sure, guesses = list(language.letters.get(text, ())), list(language.misheard.get(text, ()))
        if not text.isalnum():
            return sure, guesses
        if len(text) > 2 and not sure:
            near = process.extract(
                language.sound(text),
                self._letter_names,
                scorer=Levenshtein.normalized_similarity,
                score_cutoff=0.65,
                limit=2,
            )
            guesses += [meaning for name, *_ in near for meaning in self._letter_sounds[name]]
            guesses.append(text[0])  # from a spelling alphabet of the caller's own
        if len(text) == 1:
            sure.insert(0, text)
        elif not sure and (len(text) <= LONGEST_RUN or way == "spelled"):
            sure.append(text)
        else:
            guesses.append(text)
        return sure, guesses

    def _month(self, text: str) -> int | None:
        near = process.extractOne(
            text, self._month_names, scorer=Levenshtein.normalized_similarity, score_cutoff=0.76
        )
        return self._language.months[near[0]] if near else None


lattices_of = cache(Lattices)


def _joined(text: str) -> str:
    return text.replace(" ", "")


def _tag(text: str) -> str:
    return _TAG + chr(0x100 + crc32(text.encode(errors="replace")) % 0xD000)
