"""What is known of a language, ready for use."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from belieftrack.errors import DomainError
from belieftrack.languages.file import HINTS, NEVER, Cues, LanguageFile
from belieftrack.languages.symbols import (
    APOSTROPHES,
    BASE,
    BASES,
    CACHED_WORDS,
    NO_BASE,
    UNACCENTED,
    as_array,
    lower,
    plain,
)

Rules = list[tuple[re.Pattern[str], str]]
BUILT_IN = Path(__file__).parent
_NO_APOSTROPHES = dict.fromkeys(map(ord, APOSTROPHES))
_NO_CUES = Cues()
_NAME_PART = re.compile(r"[^\W\d_]+|\d+")
_GENERIC = re.compile(r"\b(?:name|number|num|no|nr|id|code|\d+)\b")  # in the name of a slot
_NO_SOUND = re.compile(r"[\0-\t\v-/:-@\[-`{-\x7f]+")


class Language:
    def __init__(self, file: LanguageFile, name: str = "", region: str = "") -> None:
        self.file, self.name = file, name
        self.fingerprint = blake2b(msgspec.json.encode([file, region]), digest_size=8).hexdigest()
        self.month_first = region in file.month_first
        self.regions = [each.upper() for each in ([region] if region else file.regions)]
        self.numbers = numbers = file.numbers
        self.fillers = frozenset(file.fillers.split() + numbers.ordinal_marks.split())
        # Where phrases start at the same word, the first here counts.
        phrases = {
            "noise": file.noise,
            **msgspec.structs.asdict(file.signals),
            "unsure": file.unsure,
            "talk": file.non_answers,
            "ask": file.questions,
            "no": [file.no],
            "yes": [file.yes],
            "again": file.restatements,
            "fix": [file.replacements],
        }
        self.phrases = whole_words(
            "|".join(f"(?P<{role}>{'|'.join(each) or NEVER})" for role, each in phrases.items())
        )
        words = {"or": file.alternatives, "but": file.contrasts, "fix": file.corrections}
        self.roles = dict.fromkeys(self.fillers, "filler") | {
            word: role
            for role, some in (words | {"not": file.denials}).items()
            for word in some.split()
        }
        self.hints = {key: whole_words(getattr(file, key)) for key in HINTS}
        self.parts = {k: whole_words(v) for k, v in msgspec.structs.asdict(file.parts).items()}
        remarks = [pattern.pattern for pattern in (self.hints | self.parts).values()]
        self.any_remark = re.compile("|".join(remarks))
        self.suffixes = frozenset(file.names.suffixes.split())
        self.kin = frozenset(file.names.kin.split())
        self.rejection = whole_words(file.rejections)
        self.introduction = re.compile(rf"(?<!\S)(?:{file.names.introductions})$")
        self.as_in = whole_words(file.as_in)
        self.choices = [whole_words(pattern) for pattern in (*file.choices, file.last_choice)]
        self.rewrites = _rules(file.rewrites, re.IGNORECASE)
        self._sounds = _rules(file.sounds)
        # An accent counts only where a rule mentions it.
        ruled = "".join(pattern for pattern, _ in file.sounds)
        self._unruled = {p: base for p, base in UNACCENTED.items() if chr(p) not in ruled}
        self.letters, self.misheard = _by_word(file.letters), _by_word(file.misheard)
        self.months = numbered(file.months, 1)
        self.cardinals = {w: n for n, some in numbers.cardinals.items() for w in some.split()}
        self.ordinals = {
            stem + ending: number
            for number, stems in numbers.ordinals.items()
            for stem in stems.split()
            for ending in numbers.endings.split() or [""]
        }
        self.number_words = frozenset([*self.cardinals, *self.ordinals, *numbers.multipliers])
        self.close_sounds, self.close_letters = (
            _pairs(file.close_sounds),
            _pairs(file.close_letters),
        )
        self.sound = lru_cache(CACHED_WORDS)(self.sounds)

    @staticmethod
    def load(setting: str, folder: Path = Path()) -> "Language":
        """Read the domain file's `language`: a tag such as "en-US", or a file in `folder`."""
        if setting.endswith(".toml"):
            return _read(folder / setting)
        name, _, region = setting.lower().replace("_", "-").partition("-")
        return _built_in(name, region)

    def cues(self, kind: str) -> Cues:
        return self.file.cues.get(kind, _NO_CUES)

    def names_for(self, slot: str, called: list[str]) -> list[str]:
        """What callers call a slot: by its own name or as it is `called`, and their synonyms."""
        own = [" ".join(map(plain, _NAME_PART.findall(name))) for name in called or [slot]]
        cores = {*own, *(_GENERIC.sub("", name).strip() for name in own)}
        names = dict.fromkeys(filter(None, own))
        for line in self.file.called:
            entries = line.split("|")
            if not cores.isdisjoint([entry.lstrip("=") for entry in entries]):
                names |= dict.fromkeys(entries)
        return [
            name
            for name in names
            if name[0] != "=" and f"={name}" not in names and name not in self.fillers
        ]

    def sound_alike(self, one: str, other: str) -> bool:
        """Whether a caller could not tell these names apart when they are read out."""
        return self.sound(one) == self.sound(other)

    def sounds(self, text: str) -> str:
        """Roughly how a text sounds, line by line. `sound` is the same with a cache."""
        text = lower(text.translate(_NO_APOSTROPHES)).translate(self._unruled)
        return _NO_SOUND.sub("", rewrite(text, self._sounds))


def rewrite(text: str, rules: Rules) -> str:
    for pattern, new in rules:
        if pattern.search(text):  # far cheaper than a `sub` that finds nothing
            text = pattern.sub(new, text)
    return text


def whole_words(pattern: str) -> re.Pattern[str]:
    """For a text of words with one space between them."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def numbered(lines: list[str], first: int) -> dict[str, int]:
    """For each word of these lines, its line's number."""
    return {word: number for number, words in enumerate(lines, first) for word in words.split()}


def meanings(table: dict[str, str]) -> dict[str, str]:
    """For each word of the table's values, its key."""
    return {word: meaning for meaning, words in table.items() for word in words.split()}


@cache
def _built_in(name: str, region: str) -> Language:
    path = BUILT_IN / f"{name}.toml"
    return _read(path, region) if path.is_file() else Language(LanguageFile(), name, region)


def _read(path: Path, region: str = "") -> Language:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Language(msgspec.convert(content, LanguageFile, str_keys=True), path.stem, region)
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from None
    except (ValueError, IndexError, re.error) as error:
        raise DomainError(f"{path}: {error}") from None


def _rules(rules: Iterable[tuple[str, str]], flags: int = 0) -> Rules:
    compiled = [(re.compile(pattern, flags), new) for pattern, new in rules]
    for pattern, new in compiled:
        pattern.sub(new, "")  # a faulty replacement fails now, and not in a call
    return compiled


def _by_word(table: dict[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meaning, words in table.items():
        for word in words.split():
            found.setdefault(word, []).append(plain(meaning))
    return found


def _pairs(groups: str) -> NDArray[np.bool_]:
    """Whether two base symbols sound alike. A letter does with any accent."""
    close = np.eye(BASES, dtype=np.bool_)
    for group in groups.split():
        members = BASE[as_array(group)]
        close[np.ix_(members, members)] = True
    close[NO_BASE] = close[:, NO_BASE] = False
    return close
