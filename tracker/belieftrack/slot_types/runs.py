"""Runs of dictated letters and digits, and what callers do to them: repeat, correct, run on."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from belieftrack.languages import Language
from belieftrack.languages.lattice import LONGEST_RUN
from belieftrack.languages.names import is_common
from belieftrack.languages.words import OPEN_ROLES, Word

# A word is a sure symbol, a common word that names one, one that is heard for one, or a filler.
_SURE, _NAMED, _MISHEARD, _FILLER, _OTHER = "s", "n", "m", "f", " "
_RUN = re.compile(r"n*s(?:n*[mf]{0,2}n*s)*n*")
_CORRECTS = frozenset(["fix", "no"])
_LEAST_REPEATED, _SURELY_WHOLE = 5, 7


class Run(NamedTuple):
    start: int
    pieces: list[str]  # each word's symbols, or "" for a filler

    @property
    def end(self) -> int:
        return self.start + len(self.pieces)

    @property
    def symbols(self) -> str:
        return "".join(self.pieces)

    def cut(self, start: int, end: int | None = None) -> "Run":
        """A part of it, without fillers at its ends."""
        places = [at for at, piece in enumerate(self.pieces) if piece and at >= start]
        places = [at for at in places if end is None or at < end] or [start]
        return Run(self.start + places[0], self.pieces[places[0] : places[-1] + 1])


def find_runs(
    words: list[Word], language: Language, letters: bool, sure: bool = False
) -> list[Run]:
    """Each word is taken in its plainest reading. If `sure`, no ordinary word is a symbol."""
    kinds, pieces = "", []
    for place, word in enumerate(words):
        glued = (place and not word.gap) or (words[place + 1 :] and not words[place + 1].gap)
        kind, piece = _reading(word, bool(glued), language, letters)
        is_plain = word.digits or word.is_letter or word.text in language.letters or glued
        is_article = word.role and word.raw.islower() and not word.digits and piece != "0"
        kinds += _OTHER if sure and (is_article or not is_plain) else kind
        pieces.append(piece)
    runs = []
    for match in _RUN.finditer(kinds):
        first, last = kinds.index(_SURE, match.start()), kinds.rindex(_SURE, 0, match.end())
        start, end = _edges(words, match.start(), first, last + 1, match.end(), pieces)
        runs.append(Run(start, pieces[start:end]))
    return runs


def _reading(word: Word, glued: bool, language: Language, letters: bool) -> tuple[str, str]:
    text, plain = word.text, word.role in ("", "filler")
    if word.role not in OPEN_ROLES or not text[0].isalnum():
        return _OTHER, ""
    if word.digits:
        return _SURE, word.digits
    named = [each for each in language.letters.get(text, ()) if letters or each.isdigit()]
    if readings := [each for each in word.readings if letters or each.isdigit()]:
        return _SURE, max(readings, key=str.isdigit)
    if letters and (glued or (len(text) == 1 and not word.role)):
        return _SURE, text
    if letters and len(text) == 1:
        return _SURE if word.raw == "A" else _NAMED, text
    if letters and word.raw.isupper() and len(text) <= 2 * LONGEST_RUN and not word.role:
        return _SURE, text
    if named and plain:
        weak = word.role or named[0].isdigit() or (len(text) < 4 and is_common(text, language))
        return _NAMED if weak else _SURE, named[0]
    heard = [each for each in language.misheard.get(text, ()) if letters or each.isdigit()]
    if heard and plain and (heard[-1].isdigit() or not word.role):
        return _SURE if len(heard[-1]) > 1 and len(text) > 3 else _MISHEARD, heard[-1]
    if word.role == "filler":
        return _FILLER, ""
    joined = letters and plain and len(text) <= LONGEST_RUN and not is_common(text, language)
    return (_SURE, text) if joined else (_OTHER, "")


def _edges(
    words: list[Word], start: int, first: int, last: int, end: int, pieces: list[str]
) -> tuple[int, int]:
    """A word such as "oh", "a" or "are" at either end is a symbol only if it leans on the run."""
    while first > start and not words[first].after_pause:
        word = words[first - 1]
        opens = first - 1 > start or start == 0 or word.after_pause
        single = len(word.text) == 1 and len(pieces[first]) == 1
        single &= not (word.raw.islower() and words[first].raw.isupper())  # "it's a B 7"
        if not (single or pieces[first - 1] in "0o" or (opens and len(word.text) > 1)):
            break
        first -= 1
    closes = end == len(words) or words[end].after_pause
    while closes and last < end and not words[last].after_pause:
        last += 1
    return first, last


def completed(
    run: Run, words: list[Word], language: Language, is_whole: Callable[[str], bool]
) -> Run:
    """A word such as "for" at either end is a symbol if the value needs just that one."""
    if is_whole(run.symbols):
        return run
    for word in words[run.end : run.end + 1]:
        is_last = not words[run.end + 1 :] or words[run.end + 1].after_pause
        for symbol in language.misheard.get(word.text, ()) if is_last else ():
            if is_whole(run.symbols + symbol) and not word.after_pause:
                return Run(run.start, [*run.pieces, symbol])
    for symbol in language.misheard.get(words[0].text, ()) if run.start == 1 else ():
        if symbol.isdigit() and is_whole(symbol + run.symbols) and not words[1].after_pause:
            return Run(0, [symbol, *run.pieces])
    return run


def said_once(run: Run, words: list[Word], is_whole: Callable[[str], bool]) -> Iterator[Run]:
    """Part a run in which a value is said twice, or which goes on past a whole one."""
    if is_whole(run.symbols):
        yield run
        return
    for place in range(1, len(run.pieces)):
        head, tail = "".join(run.pieces[:place]), "".join(run.pieces[place:])
        spoken = not run.pieces[place]  # a word stands between them
        apart = spoken or words[run.start + place].after_pause
        # "4242 4242 4242 4242" is one number.
        twice = head == tail and len(head) >= _LEAST_REPEATED and head not in (head + head)[1:-1]
        again = spoken and len(head) > 2 and Levenshtein.normalized_distance(head, tail) <= 0.25
        again |= spoken and min(len(head), len(tail)) >= _SURELY_WHOLE  # or it is another one
        if tail and (twice or again or (apart and (is_whole(head) or is_whole(tail)))):
            yield run.cut(0, place)
            yield from said_once(run.cut(place), words, is_whole)
            return
    yield run


def corrected(runs: list[Run], words: list[Word]) -> list[tuple[int, int, str]]:
    """Each value's start, end and symbols. After a "sorry", less than a value mends its end."""
    values: list[tuple[int, int, list[str]]] = []
    for run in runs:
        start, end, pieces = values[-1] if values else (0, 0, [])
        between, size = {word.role for word in words[end : run.start]}, len(run.symbols)
        mends = between & _CORRECTS and between <= _CORRECTS | {"filler", "wait"}
        if not (mends and size < len("".join(pieces))):
            values.append((run.start, run.end, run.pieces))
            continue
        kept = len(pieces)
        while len("".join(pieces[kept - 1 :])) <= size:
            kept -= 1
        head = "".join(pieces[:kept])
        values[-1] = start, run.end, [head if kept < len(pieces) else head[:-size], *run.pieces]
    return [(start, end, "".join(pieces)) for start, end, pieces in values]
