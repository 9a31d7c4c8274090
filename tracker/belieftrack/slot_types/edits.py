"""Corrections to a part of a string of symbols: "it ends in 89", "B, not D"."""

import re

from rapidfuzz.distance import OSA

from belieftrack.languages import Language
from belieftrack.languages.words import Phrasing, Word
from belieftrack.slot_types.base import Form, Found
from belieftrack.slot_types.runs import Run, find_runs

_MOST_PLACES = 4


def edit_part(key: str, words: list[Word], language: Language, letters: bool) -> Found | None:
    """What the key may have become. A part that is in it more than once gives several."""
    if not (runs := find_runs(words, language, letters, sure=True)):
        return None
    meant = [run for run in runs if not is_denied(words, run.start)]
    keys, start = [key], runs[0].start
    phrasing = Phrasing([word.text for word in words])
    remarks = sorted(
        (phrasing.places(*match.span()).start, phrasing.places(*match.span()).stop, part)
        for part, pattern in language.parts.items()
        for match in pattern.finditer(phrasing.text)
    )
    edited = False
    for first, last, part in remarks:
        # The new symbols follow the remark, or else come just before it: "89 at the end".
        after = [run for run in meant if run.start >= last and _is_next(words, last, run.start)]
        if part == "append" and runs[0].start < first:
            continue
        for run in after[:1] or [run for run in meant if run.end == first]:
            place = [word.digits for word in words[first:last] if word.digits]
            keys = [_put(keys[0], run.symbols, part, int(place[0][:2]) if place else 0)]
            edited, start = True, min(start, first)
    if not edited:
        objects = any(word.role in ("no", "but", "fix") for word in words)
        keys = _swapped(key, runs, meant) if runs[1:] else _nearest(key, meant * objects)
    return Found(start, runs[-1].end, keys, Form.SHOWN) if keys else None


def is_denied(words: list[Word], place: int) -> bool:
    """Whether a "not" stands before this word, with nothing but fillers between them."""
    while place and not words[place].after_pause and words[place - 1].role == "filler":
        place -= 1
    return place > 0 and words[place - 1].role == "not" and not words[place].after_pause


def _is_next(words: list[Word], start: int, end: int) -> bool:
    return all(word.role for word in words[start:end])


def _put(key: str, new: str, part: str, place: int) -> str:
    if part == "append":
        return key + new
    if part == "end":
        return key[: -len(new)] + new
    at = max(place - 1, 0) if part == "place" else 0
    return key[:at] + new + key[at + len(new) :]


def _swapped(key: str, runs: list[Run], meant: list[Run]) -> list[str]:
    """Of two short runs the old one is the denied one, or else the first."""
    if len(runs) != 2 or not meant or max(len(run.symbols) for run in runs) >= len(key):
        return []
    old, new = (run.symbols for run in (runs if meant[-1] is runs[1] else runs[::-1]))
    places = [match.start() for match in re.finditer(f"(?={re.escape(old)})", key)]
    return [key[:at] + new + key[at + len(old) :] for at in places[:_MOST_PLACES]]


def _nearest(key: str, runs: list[Run]) -> list[str]:
    """A few symbols on their own take the place of those that they are plainly like."""
    new = runs[0].symbols if runs else ""
    if not 2 <= len(new) <= len(key) * 0.6 or new in key or new.isalpha():
        return []
    distances = [
        OSA.distance(new, key[at : at + len(new)]) for at in range(len(key) - len(new) + 1)
    ]
    nearest = min(*distances, len(new) // 2)
    places = [at for at, distance in enumerate(distances) if distance == nearest]
    return [key[:at] + new + key[at + len(new) :] for at in places[-_MOST_PLACES:]]
