"""Words to lattices: every way to read them as the symbols of a value.

A lattice is a string of bytes. A word is its readings and then END. A reading is a byte for its
kind and then its symbols. The first reading of a word is its plainest. SURE and GUESS have symbols.
A word may also be passed over as FILLER or NOISE, stand for ANY one symbol, or be JOINED to the
reading before it. DENIAL and CORRECTION are fillers that bear on the values next to them.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from belieftrack.languages.language import CACHED_WORDS, Language, symbols
from belieftrack.languages.words import Found, Word

END, SURE, GUESS, ANY, NOISE, JOINED, FILLER, DENIAL, CORRECTION, NEXT_LATTICE = range(10)
_END, _SURE, _GUESS, _ANY, _NOISE, _JOINED, _FILLER, _DENIAL, _CORRECTION = map(chr, range(9))
_KEYS = dict(
    zip("23456789", ["abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz"], strict=True)
)
_FIRST_READING = re.compile(
    f"([{_FILLER}-{_CORRECTION}])?([{_SURE}{_GUESS}])?([^{_END}-{_CORRECTION}]*)"
)
_FIRST_READINGS = re.compile(f"(?:^|{_END})([{_SURE}-{_NOISE}])([^{_END}-{_CORRECTION}]*)")
_SURE_READING = re.compile(f"{_SURE}([0-9]+)")
MOST_KEYS = 64
LONGEST_RUN = 4  # of letters that a recogniser joins up when they were spelled


def has_noise(lattice: str) -> bool:
    return _NOISE in lattice


def plain_length(lattice: str) -> int:
    """The symbols in the plainest reading, or 0 if a word other than a filler has no sure one."""
    firsts = _FIRST_READINGS.findall(lattice)
    if all(kind == _SURE for kind, _ in firsts):
        return sum([len(text) for _, text in firsts])
    return 0


class Lattices:
    """Builds lattices in one language. Each public method is a way to listen."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._readings = lru_cache(CACHED_WORDS)(self._read)
        names = {word: [str(number)] for word, number in language.cardinals.items()}
        self._letter_sounds = {
            language.sound(word): meanings for word, meanings in (names | language.letters).items()
        }
        self._letter_names, self._month_names = list(self._letter_sounds), list(language.months)

    def spoken(self, words: list[Word], way: str) -> str:
        """Whole words. `way` is "written" or "sounded"."""
        return "".join([self._readings(word, way) for word in words])

    def spelled(self, words: list[Word], way: str) -> str:
        """One letter or number after another. `way` is "spelled", "code", "digits" or "date"."""
        if way == "digits" and not any(word.digits for word in words):
            return ""
        parts = []
        for place, word in enumerate(words):
            part = self._readings(word, way)
            if word.digits[-1:] == "0" and len(word.digits) > 1:
                # Recognisers write "nine hundred and eighty one" as "980 1".
                later = [w.digits for w in words[place + 1 : place + 3] if w.digits]
                size = len(later[0]) if later else len(word.digits)
                if size < len(word.digits) and word.digits.endswith("0" * size):
                    part = part[:-1] + _SURE + word.digits[:-size] + _END
            parts.append(part)
        return "".join(self._with_country_code(parts) if way == "digits" else parts)

    def keyed(self, words: list[Word], letters: bool) -> str:
        """Keys pressed, which may stand for the letters printed on them."""
        parts = [
            _SURE + key + "".join(_GUESS + letter for letter in _KEYS.get(key, "") * letters) + _END
            for key in "".join([word.digits for word in words])[:MOST_KEYS]
        ]
        return "".join(parts if letters else self._with_country_code(parts))

    def whole(self, words: list[Word], found: list[Found], key: Callable[[str], str]) -> str:
        """Values that were found whole, or "" if there is none."""
        if not found:
            return ""
        parts = [self._aside(word) + _END for word in words]
        for start, end, values in found:
            parts[start:end] = [_JOINED + _END] * (end - start)
            parts[start] = _SURE + _GUESS.join(map(key, values)) + _END
        return "".join(parts)

    def dictated(self, words: list[Word], way: str) -> Found | None:
        """The longest run of letters and digits, each in its plainest reading."""
        kinds, plainest = "", []
        for word in words:
            first = _FIRST_READING.match(self._readings(word, way))
            assert first is not None
            aside, kind, text = first.groups("")
            named = word.digits or word.text in self._language.letters
            if kind == _SURE and (named or (not aside and len(text) <= LONGEST_RUN)):
                kinds += "s"
            else:
                text = "".join(self._language.misheard.get(word.text, ())[-1:])
                text = text if way != "digits" or text.isdigit() else ""
                kinds += "?" if text or aside else " "
            plainest.append(text)
        run = max(re.finditer(r"s(\??s)*", kinds), key=lambda run: len(run[0]), default=None)
        return run and Found(*run.span(), ["".join(plainest[run.start() : run.end()])])

    def _with_country_code(self, parts: list[str]) -> list[str]:
        """Let digits that have the form of a national telephone number begin with its code too."""
        plain = [sure[1] if (sure := _SURE_READING.search(part)) else "" for part in parts]
        # An "oh" may be the first digit or a filler, so each of the first few is tried.
        for place in [place for place, digits in enumerate(plain) if digits][:2]:
            number = "".join(plain[place:])
            for phone in self._language.telephones:
                if (
                    number.startswith(phone.trunk)
                    and len(number) == len(phone.trunk) + phone.digits
                ):
                    abroad = phone.code + plain[place].removeprefix(phone.trunk)
                    readings = f"{_SURE}{abroad}{_SURE}00{abroad}"
                    parts[place] = parts[place].replace(
                        _SURE + plain[place], _SURE + plain[place] + readings, 1
                    )
                    return parts
        return parts

    def _aside(self, word: Word) -> str:
        language, text = self._language, word.text
        if text in language.cues:
            return _DENIAL if text in language.denials else _CORRECTION
        return _FILLER if not text or text in language.fillers else _NOISE

    def _read(self, word: Word, way: str) -> str:
        plain, aside = symbols(word.text), self._aside(word)
        if way in ("written", "sounded"):
            sure = [self._language.sound(word.text) if way == "sounded" else plain, word.digits]
            guesses = []
        elif word.digits:
            sure, guesses, aside = [word.digits], [word.apart], _NOISE
            if way == "date" and len(word.digits) == 1:
                sure.insert(0, "0" + word.digits)
        elif way == "date" and (month := self._month(word.text)):
            sure, guesses, aside = [f"{month:02}"], [], _NOISE
        else:
            sure, guesses = self._letters(word.text, plain, way)
            if way in ("digits", "date"):
                sure, guesses = ([s for s in some if s.isdigit()] for some in (sure, guesses))
            elif sure and (len(plain) == 1 or word.text in self._language.letters):
                aside = _NOISE
        kinds = dict.fromkeys(guesses, _GUESS) | dict.fromkeys(sure, _SURE)
        readings = [kinds[text] + text for text in dict.fromkeys(sure + guesses) if text]
        if aside != _NOISE:
            return aside + "".join(readings) + _END
        if not word.digits and len(plain) > 1 and way not in ("written", "sounded"):
            readings.append(_ANY)
        return "".join(readings) + (aside if len(plain) > 1 or not readings else "") + _END

    def _letters(self, text: str, plain: str, way: str) -> tuple[list[str], list[str]]:
        """What a word surely spells, and what it might."""
        language = self._language
        sure, guesses = list(language.letters.get(text, ())), list(language.misheard.get(text, ()))
        if len(plain) > 2 and not sure:
            sound = language.sound(text)
            near = process.extract(
                sound,
                self._letter_names,
                scorer=Levenshtein.normalized_similarity,
                score_cutoff=0.65,
                limit=2,
            )
            guesses += [meaning for name, *_ in near for meaning in self._letter_sounds[name]]
            guesses.append(plain[0])  # from a spelling alphabet of the caller's own
        if len(plain) == 1:
            sure.insert(0, plain)
        elif len(plain) <= LONGEST_RUN or (way == "spelled" and not sure):
            sure.append(plain)
        else:
            guesses.append(plain)
        return sure, guesses

    def _month(self, text: str) -> int | None:
        near = process.extractOne(
            text, self._month_names, scorer=Levenshtein.normalized_similarity, score_cutoff=0.76
        )
        return self._language.months[near[0]] if near else None
