"""Spelled letters among other words, and remarks on how a word is spelled."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from belieftrack.languages import Language
from belieftrack.languages.lattice import LONGEST_RUN
from belieftrack.languages.symbols import APOSTROPHES, plain
from belieftrack.languages.words import OPEN_ROLES, Word

LEAST_SPELLED = 3


class Hint(NamedTuple):
    """A remark on spelling: the value has `wanted` and lacks `unwanted`."""

    wanted: str = ""
    unwanted: str = ""

    def allows(self, value: str) -> bool:
        letters = plain(value)
        return self.wanted in letters and not (self.unwanted and self.unwanted in letters)

    def respellings(self, value: str, language: Language) -> list[str]:
        """What one change makes of a value, if it obeys the hint and sounds much the same."""
        if self.allows(value):
            return [value]
        text, new = value.lower(), ("", self.wanted, self.wanted[:1])
        changed = {
            text[:at] + put + text[at + cut :]: None
            for cut in (1, 0, 2)
            for at in range(len(text) + 1)
            for put in new
        }
        sound = language.sound(text)
        allowed = [*filter(self.allows, changed)]
        distances = [Levenshtein.distance(language.sounds(each), sound) for each in allowed]
        nearest = min(distances, default=0)
        return [e.title() for e, d in zip(allowed, distances, strict=True) if d == nearest <= 1]


def resembles(one: str, other: str, least: float = 0.5) -> bool:
    return Levenshtein.normalized_similarity(one, other) >= least


def as_written(word: Word) -> str:
    """Capitalised, but for a word such as McKay or O'Neill that shows its own capitals."""
    raw = word.raw.translate(dict.fromkeys(map(ord, APOSTROPHES), "'"))
    return raw if raw[0].isupper() and not raw.isupper() else raw.title()


def spelled_letter(words: list[Word], place: int, language: Language) -> str:
    """The letters that a word stands for. A word such as Mike needs other letters beside it."""
    word = words[place]
    if word.role not in OPEN_ROLES:
        return ""
    if word.is_letter:
        return word.readings[0] if word.readings else word.text
    named = [each for each in language.letters.get(word.text, ()) if each.isalpha()]
    if not named:
        return ""
    size = 1
    for side in (reversed(words[:place][-LEAST_SPELLED:]), words[place + 1 :][:LEAST_SPELLED]):
        for other in side:
            if not (other.is_letter or other.text in language.letters):
                break
            size += 1
    # In "Mike, M I K E" the first word is the name.
    following = "".join([each.text for each in words[place + 1 :][: len(word.text)]])
    return named[0] if size >= LEAST_SPELLED and not resembles(word.text, following, 0.7) else ""


def stretches(words: list[Word], language: Language) -> Iterator[tuple[int, int, str]]:
    """Each spelled word: its start, its end and its letters."""
    letters = [spelled_letter(words, place, language) for place in range(len(words))]
    for place, word in enumerate(words[:-1]):
        # Recognisers join some letters up, and callers say "apostrophe" or hesitate among them.
        inside = place and letters[place - 1] and letters[place + 1] and not letters[place]
        if inside and word.role == "filler" and not word.after_pause:
            letters[place] = " "
        elif inside and not word.role and word.text.isalpha() and len(word.text) < LONGEST_RUN:
            letters[place] = "" if word.after_pause else word.text
    start = 0
    for spelled, group in groupby(letters, bool):
        end = start + len([*group])
        if spelled:
            yield from _parted(words, letters, start, end)
        start = end


def _parted(
    words: list[Word], letters: list[str], start: int, end: int
) -> Iterator[tuple[int, int, str]]:
    """In "A-N-N L-E-E" and "A N N, L E E" a gap that is not the usual one parts two words."""
    gaps = [word.gap for word in words[start + 1 : end]]
    usual = Counter(gaps).most_common(1)[0][0] if gaps else ""
    cuts = [at for at, gap in enumerate(gaps, start + 1) if gap != usual and " " in gap]
    if len(cuts) > 2 or (usual.endswith(" ") and len(usual) > 1):
        cuts = []
    for first, last in zip([start, *cuts], [*cuts, end], strict=True):
        yield first, last, "".join(letters[first:last]).replace(" ", "")


def without_respelled(words: list[Word], language: Language) -> list[tuple[int, Word]]:
    """The words with their places. One that is then spelled stands once, as it was spelled."""
    kept = [*enumerate(words)]
    for start, end, letters in reversed([*stretches(words, language)]):
        if len(letters) < LEAST_SPELLED:
            continue
        word = replace(words[start], text=letters, raw=letters, role="", readings=())
        said = [at for at in range(start) if resembles(words[at].text, letters)][-1:]
        if not said:
            kept[start:end] = [(start, word)]
            continue
        while start > said[0] + 1 and words[start - 1].role in ("filler", "again"):
            start -= 1
        kept[said[0]] = said[0], word
        del kept[start:end]
    return kept
