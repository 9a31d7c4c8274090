"""How likely a name is: by a language's list, and for the rest by a model of its letters."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from math import log

from nicknames import NickNamer

from belieftrack.languages.language import BUILT_IN, Language
from belieftrack.languages.symbols import CACHED_WORDS, plain

_ORDER, _START, _END = 3, "^", "$"
_ANY_SYMBOL = 1 / 40
_TOO_SHORT = -4.0  # for each letter that an unlisted word has less than three
# A list is of one country and one time, and a line's callers are of others. So counts are evened.
NAMES_POWER = 0.7
_SAMPLE, _MOST_ODDS = 5_000, 4.0


class LetterModel:
    """Each symbol given the two before it, with Witten and Bell's smoothing."""

    def __init__(self, keys: Iterable[str]) -> None:
        padded = [_START * (_ORDER - 1) + key + _END for key in keys]
        grams = Counter(
            text[end - size : end]
            for text in padded
            for end in range(_ORDER, len(text) + 1)
            for size in range(1, _ORDER + 1)
        )
        self._grams, self._logs = grams, dict[str, float]()
        self._totals, self._kinds = Counter[str](), Counter[str]()
        for gram, count in grams.items():
            self._totals[gram[:-1]] += count
            self._kinds[gram[:-1]] += 1

    def log_prior(self, key: str, least: float = -20.0) -> float:
        text, logs = _START * (_ORDER - 1) + key + _END, self._logs
        grams = [text[end - _ORDER : end] for end in range(_ORDER, len(text) + 1)]
        return sum([max(logs.get(gram) or self._log(gram), least) for gram in grams])

    def _log(self, gram: str) -> float:
        p = _ANY_SYMBOL
        for size in range(1, _ORDER + 1):
            context = gram[-size:-1]
            if kinds := self._kinds.get(context):
                p = (self._grams.get(gram[-size:], 0) + kinds * p) / (self._totals[context] + kinds)
        if gram.isascii():  # and so of a bounded number
            self._logs[gram] = log(p)
        return log(p)


class NameList:
    """The shares leave `unlisted` of 1 to the names that are not on the list."""

    def __init__(self, counts: dict[str, float], unlisted: float) -> None:
        self.names, total, self.unlisted = list(counts), sum(counts.values()), unlisted
        self.by_key = {name.lower(): n / total * (1 - unlisted) for name, n in counts.items()}

    @cached_property
    def letters(self) -> LetterModel:
        return LetterModel(map(plain, self.names[:: len(self.names) // _SAMPLE + 1]))


@cache
def name_list(setting: str, power: float = NAMES_POWER) -> NameList:
    """From a file that ships, or from names in order of frequency.

    A file has the share of other names, and then each name with its count.
    """
    if not setting.endswith(".txt.gz"):
        counts = {name: 1 / (rank + 40) for rank, name in enumerate(setting.split())}
        return NameList(counts, 0.5 if counts else 1.0)
    unlisted, *cells = gzip.decompress((BUILT_IN / "names" / setting).read_bytes()).decode().split()
    counts = {name: float(n) ** power for name, n in zip(cells[::2], cells[1::2], strict=True)}
    return NameList(counts, float(unlisted))


def log_prior(key: str, listed: NameList) -> float:
    unlisted = log(listed.unlisted) + listed.letters.log_prior(key)
    unlisted += _TOO_SHORT * max(3 - len(key), 0) * key.isascii()
    share = listed.by_key.get(key)
    return log(share) if share and log(share) > unlisted else unlisted


@lru_cache(CACHED_WORDS)
def name_odds(word: str, language: Language) -> float:
    """The log odds of a word as a name, against one of ordinary talk."""
    names = language.file.names
    if not names.words:
        return 0.0
    as_name = max([log_prior(word, name_list(each)) for each in (names.given, names.family)])
    return min(max(as_name - log_prior(word, name_list(names.words, 1.0)), -_MOST_ODDS), _MOST_ODDS)


def is_common(word: str, language: Language) -> bool:
    return word in name_list(language.file.names.words, 1.0).by_key


@cache
def nicknames(language: Language) -> dict[str, list[str]]:
    """For each given name, its nicknames and the names of which it is one."""
    names = language.file.names
    lines = [line.split() for line in names.nicknames]
    if names.english_nicknames:
        lines += [[name, *short] for name, short in NickNamer().nickname_lookup.items()]
    related: defaultdict[str, set[str]] = defaultdict(set)
    for name, *shorts in lines:
        related[name].update(shorts)
        for short in shorts:
            related[short].add(name)
    return {name: sorted(others - {name}) for name, others in related.items()}
