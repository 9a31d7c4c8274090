"""What is known of a language, read from its data file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
from msgspec import field
from numpy.typing import NDArray

from belieftrack.errors import DomainError
from belieftrack.section import Section

Rules = list[tuple[re.Pattern[str], str]]
BUILT_IN = Path(__file__).parent
CACHED_WORDS = 20_000
NIGHTFALL = 17
_CLOCK_WAYS = ("at", "past", "to", "to_first")
_NEVER = "((?!))"
_ACCENTED = range(0xC0, 0x180)
_HINTS = ("with_letter", "with_double", "with_single", "without_letter")
_APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bc]")
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}


class Numbers(Section, frozen=True):
    cardinals: dict[int, str] = {}
    ordinals: dict[int, str] = {}
    endings: str = ""
    multipliers: dict[str, int] = {}
    repeats: dict[str, int] = {}
    joiner: str = field(default="", name="and")
    point: str = ""
    minus: str = ""
    half: str = ""


class Telephone(Section, frozen=True):
    code: str
    digits: int
    trunk: str = ""


class Clock(Section, frozen=True):
    am: str = "am"
    pm: str = "pm"
    night: str = ""
    at: str = ""
    hour: str = ""
    past: str = ""
    to: str = ""
    to_first: str = ""
    minutes: dict[str, int] = {}
    hours: dict[str, int] = {}


class LanguageFile(Section, frozen=True):
    """en.toml explains the keys. The defaults serve a language with no file."""

    fillers: str = ""
    yes: str = _NEVER
    no: str = _NEVER
    non_answers: list[str] = []
    denials: str = ""
    corrections: str = ""
    with_letter: str = _NEVER
    with_double: str = _NEVER
    with_single: str = _NEVER
    without_letter: str = _NEVER
    choices: list[str] = []
    rewrites: list[tuple[str, str]] = []
    sounds: tuple[tuple[str, str], ...] = (
        ("ph", "f"),
        ("[cq]", "k"),
        ("y", "i"),
        (r"(.)\1", r"\1"),
    )
    close_sounds: str = "aeiou bp dt gk fvw sz mn"
    close_letters: str = "bdptv mn fs"
    months: list[str] = []
    month_first: list[str] = []
    letters: dict[str, str] = {}
    misheard: dict[str, str] = {}
    telephones: list[Telephone] = []
    numbers: Numbers = field(default_factory=Numbers)
    clock: Clock = field(default_factory=Clock)

    def __post_init__(self) -> None:
        for key in _HINTS:
            if re.compile(getattr(self, key)).groups != 1:
                raise ValueError(f"`{key}` needs one group in parentheses, for the letter")


class _Symbols(dict[int, str]):
    """A table for `str.translate` that leaves one byte for each letter or digit, less accents."""

    def __missing__(self, point: int) -> str:
        parts = unicodedata.normalize("NFKD", _PLAIN.get(chr(point), chr(point)))
        # Other scripts share the upper half of a byte, where no two letters of an alphabet meet.
        self[point] = "".join(
            part if part.isascii() else chr(128 + ord(part) % 127)
            for part in parts
            if part.isalnum()
        )
        return self[point]


_SYMBOLS = _Symbols({ord("\n"): "\n"})


def symbols(text: str) -> str:
    """The text as it is compared. Line ends stay, so that many values can be done at once."""
    return text.translate(_SYMBOLS)


def lower(text: str) -> str:
    return unicodedata.normalize("NFKC", _APOSTROPHES.sub("", text)).casefold()


@lru_cache(CACHED_WORDS)
def plain(text: str) -> str:
    """One value's letters and digits."""
    return symbols(lower(text))


def rewrite(text: str, rules: Rules) -> str:
    for pattern, new in rules:
        if pattern.search(text):  # far cheaper than a `sub` that finds nothing
            text = pattern.sub(new, text)
    return text


class Language:
    def __init__(self, file: LanguageFile, name: str = "", region: str = "") -> None:
        self.name = name
        self.fingerprint = blake2b(msgspec.json.encode([file, region]), digest_size=8).hexdigest()
        self.numbers = file.numbers
        self.month_first = region in file.month_first
        self.denials = frozenset(file.denials.split())
        self.corrections = frozenset(file.corrections.split())
        self.cues = self.denials | self.corrections
        self.fillers = frozenset(file.fillers.split()) | self.cues | {".", ":"}
        clock = file.clock
        halves = {clock.am: 0, clock.pm: 12, clock.night: NIGHTFALL}
        # For each word such as "evening", the first of the twelve hours that it stands for.
        self.half_days = {word: hour for words, hour in halves.items() for word in words.split()}
        self.clock_marks = (
            {word: way for way in _CLOCK_WAYS for word in getattr(clock, way).split()}
            | dict.fromkeys([*clock.hour.split(), *self.half_days], "@")
            | {word: f"m{minutes}" for word, minutes in clock.minutes.items()}
            | {word: f"h{hour}" for word, hour in clock.hours.items()}
        )
        # A "to" is too common a word to be the sign of a time.
        self.clock_words = frozenset(
            [":", *(word for word, mark in self.clock_marks.items() if not mark.startswith("to"))]
        )
        self.answer = _whole_words(f"(?P<no>{file.no})|(?P<yes>{file.yes})")
        self.non_answer = _whole_words("|".join(file.non_answers) or _NEVER)
        self.telephones = file.telephones
        self.choices = [_whole_words(pattern) for pattern in file.choices]
        hints = [getattr(file, key) for key in _HINTS]
        self.hints, self.any_hint = list(map(_whole_words, hints)), _whole_words("|".join(hints))
        self.rewrites = _rules(file.rewrites)
        self._sounds = _rules(file.sounds)
        # An accent counts only where a rule mentions it.
        ruled = "".join(pattern for pattern, _ in file.sounds)
        self._unruled = {p: symbols(chr(p)) for p in _ACCENTED if chr(p) not in ruled}
        self.close_sounds = _pairs(file.close_sounds)
        self.close_letters = _pairs(file.close_letters)
        self.letters, self.misheard = _by_word(file.letters), _by_word(file.misheard)
        self.months = {
            word: month for month, words in enumerate(file.months, 1) for word in words.split()
        }
        self.cardinals = {
            word: number
            for number, words in file.numbers.cardinals.items()
            for word in words.split()
        }
        self.ordinals = {
            stem + ending: number
            for number, stems in file.numbers.ordinals.items()
            for stem in stems.split()
            for ending in file.numbers.endings.split() or [""]
        }
        self.sound = lru_cache(CACHED_WORDS)(self.sounds)

    @staticmethod
    def load(setting: str, folder: Path = Path()) -> "Language":
        """Read the domain file's `language`: a tag such as "en-US", or a file in `folder`."""
        if setting.endswith(".toml"):
            return _read(folder / setting)
        name, _, region = setting.lower().replace("_", "-").partition("-")
        return _built_in(name, region)

    def sound_alike(self, one: str, other: str) -> bool:
        """Whether a caller could not tell these names apart when they are read out."""
        return self.sound(lower(one)) == self.sound(lower(other))

    def sounds(self, text: str) -> str:
        """Roughly how a text in lower case sounds. `sound` is the same with a cache."""
        return symbols(rewrite(text.translate(self._unruled), self._sounds))


@cache
def _built_in(name: str, region: str) -> Language:
    path = BUILT_IN / f"{name}.toml"
    return _read(path, region) if path.is_file() else Language(LanguageFile(), name)


def _read(path: Path, region: str = "") -> Language:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Language(msgspec.convert(content, LanguageFile, str_keys=True), path.stem, region)
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from None
    except (ValueError, IndexError, re.error) as error:
        raise DomainError(f"{path}: {error}") from None


def _rules(rules: Iterable[tuple[str, str]]) -> Rules:
    compiled = [(re.compile(pattern), new) for pattern, new in rules]
    for pattern, new in compiled:
        pattern.sub(new, "")  # a faulty replacement fails now, and not in a call
    return compiled


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


def _by_word(table: dict[str, str]) -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for meaning, words in table.items():
        for word in words.split():
            meanings.setdefault(word, []).append(symbols(meaning))
    return meanings


def _pairs(groups: str) -> NDArray[np.bool_]:
    close = np.zeros((256, 256), np.bool_)
    for group in groups.split():
        members = list(symbols(group).encode("latin-1"))
        close[np.ix_(members, members)] = True
    return close
