"""What each entry gives to each slot: the words to match, and the values that they say."""

from math import exp, inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.languages.words import Word, split_words
from belieftrack.matching.graph import NOTHING
from belieftrack.slot_types import Channel, SlotType
from belieftrack.slot_types.base import Form, Found
from belieftrack.slot_types.spelling import Hint
from belieftrack.understanding.text.mentions import Mention
from belieftrack.understanding.text.roles import Entry

_CORRECTS = frozenset(["no", "fix"])
_SPOKEN = frozenset(["", "filler", "yes", "no", "unsure", "but", "fix", "not", "or", "called"])
_TOO_LONG = 1.5
_MARGIN = 1  # words on each side of a whole value, which may be more of it misheard
_EARLIER = 0.5  # a value's weight, beside a later one that nothing marks as its correction


class Portion(NamedTuple):
    channel: Channel
    words: list[Word]
    values: list[str]
    weight: float
    complete: bool = False
    before: int = NOTHING
    after: int = NOTHING


class Said(Struct):
    """All that a turn's entries give to one slot."""

    portions: list[Portion] = []
    denied: list[Portion] = []
    chance: float = 0.0  # that the caller spoke of the slot at all
    asked: bool = False  # whether they plainly answered a request for it
    corrects: bool = False  # whether it is meant to take the place of what was said before
    hint: Hint | None = None
    literal: list[str] = []  # what the first entry says as it stands
    piece: str = ""  # the first entry's words for it, on which the next turn may go on
    unfinished: bool = False
    has_guesses: bool = False  # whether an entry gives more than one value


def standing(
    mentions: list[Mention], words: list[Word], kind: SlotType
) -> list[tuple[Mention, float]]:
    """Of one slot's mentions, those that the caller left standing, each with its share.

    Of a range, the start counts.
    """
    ranges = kind.language.file.clock.until.split() if kind.ordered else []
    kept: list[Mention] = []
    for mention in [each for each in mentions if not each.denied]:
        corrects = any(word.role in _CORRECTS for word in words[: mention.found.start])
        between = words[kept[-1].found.end : mention.found.start] if kept else []
        if any(word.text in ranges for word in between[:2]) and not (corrects or mention.named):
            continue
        if kept and mention.score > 0 and (mention.named or mention.edited or corrects):
            kept = []
        kept.append(mention)
    odds = [exp(min(each.score, 5.0)) * _EARLIER**rank for rank, each in enumerate(reversed(kept))]
    return [
        (each, own / sum(odds))
        for each, own in zip(reversed(kept), odds, strict=True)
        if own > max(odds) / 20
    ]


def are_guesses(mentions: list[Mention], entry: Entry, kind: SlotType) -> bool:
    """Whether they are several whole values, or one far longer than any that the slot has."""
    words = entry.words
    for at in [at for at, word in enumerate(words) if word.role == "or"]:
        if all(
            any(w.digits for w in side) for side in (words[max(at - 2, 0) : at], words[at:][:3])
        ):
            return True  # as in "1977 or 78"
    if entry.roles & _CORRECTS:
        mentions = [each for each, _ in standing(mentions, entry.words, kind)]
    whole = [each.found for each in mentions if not (each.found.unfinished or each.denied)]
    keys = {kind.key(value) for found in whole for value in found.values[:1]}
    longest = kind.lengths[-1] if kind.lengths else inf
    return len(keys) > 1 or any(len(key) > _TOO_LONG * longest for key in keys)


def portion_of(
    found: Found, kind: SlotType, rest: list[Word], words: list[Word], channel: Channel
) -> Portion:
    """`rest` are the entry's words with all its mentions marked."""
    start, end, values, form, unfinished, _ = found
    own = words[start:end]
    for at in (0, -1):  # what the find began and ended with is no filler after all
        own[at] = replace(own[at], role="")
    if not kind.has_form:
        return Portion(channel, own, values, 1.0, bool(values) and not unfinished)
    # Where the form is known, the words around may be more of the value, misheard.
    whole = form >= Form.LIKELY and not unfinished
    before, after = _loose(rest[:start][::-1], whole)[::-1], _loose(rest[end:], whole)
    return Portion(channel, [*before, *own, *after], values, 1.0, whole)


def from_value(value: str, kind: SlotType, weight: float) -> Portion:
    """As if the caller had said the whole of a value that they only pointed to."""
    return Portion(kind.name, split_words(value, kind.language), [value], weight, True)


def spelled(value: str, kind: SlotType, weight: float) -> Portion:
    """As if the caller had spelled it."""
    if not kind.by_sound:
        return from_value(value, kind, weight)
    letters = split_words(" ".join(kind.key(value).upper()), kind.language)
    return Portion("spelled", letters, [value], weight, True)


def remainder(entry: Entry) -> list[Word]:
    """The words that no value has, from after the last correction."""
    words = [word for word in entry.words if word.role in _SPOKEN]
    words = [w for w in words if not (w.role == "called" and w.digits)]  # the "first" of a name
    cuts = [
        at
        for at, w in enumerate(words[:-1])
        if w.role == "fix" and not all(x.role for x in words[at:])
    ]
    return words[max(cuts, default=-1) + 1 :]


def parted_by_denial(words: list[Word]) -> tuple[list[Word], list[list[Word]]]:
    """The words that are meant, and each phrase that a "not" denies."""
    meant: list[Word] = []
    denied: list[list[Word]] = []
    part = meant
    for word in words:
        if word.role == "not":
            denied.append(part := [])
        elif (word.role or word.after_pause) and any(not each.role for each in part):
            part = meant
        part.append(word)
    return meant, denied


def _loose(words: list[Word], whole: bool) -> list[Word]:
    """The words on one side of a value, nearest first, as far as they could be a part of it."""
    kept = []
    for word in words[: _MARGIN if whole else None]:
        if word.role not in _SPOKEN or word.role in _CORRECTS or word.role in ("not", "called"):
            break
        kept.append(replace(word, role="filler") if whole else word)
    return kept
