"""Which words of an entry are a value of which slot.

Each type finds what could be its values. A logit weighs each find by its form, by what was asked
and by the words around it. The best takes its words, and the rest compete for what is left.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from math import exp, inf, log
from pathlib import Path
from typing import NamedTuple

import orjson
from msgspec.structs import replace

from belieftrack.languages import Language
from belieftrack.languages.words import Word
from belieftrack.slot_types import TYPES, SlotType
from belieftrack.slot_types.base import Form, Found, Hearing
from belieftrack.slot_types.edits import is_denied
from belieftrack.understanding.text.roles import REFUSES, Cue, Entry

WEIGHTS = Path(__file__).with_name("mentions.json")
LEAST_CHANCE, LIKELY = 0.15, 0.5
_LEAST_SCORE = log(LEAST_CHANCE / (1 - LEAST_CHANCE))
_CUE_REACH, _MOST_FINDS = 6, 12
_NOBODY = ""  # the slot of a date or a time that the domain has no use for

Features = dict[str, float]


class Scene(NamedTuple):
    """What a turn's words are heard against."""

    asked: tuple[str, ...]
    confirmed: dict[str, str]
    held: dict[str, str]  # the values of which a part may be corrected
    today: date | None
    keypad: bool
    options: dict[str, list[str]] = {}  # those of a choice
    for_other: bool = False


class Mention(NamedTuple):
    slot: str
    found: Found
    score: float
    named: Cue | None  # what calls it by name
    edited: bool
    features: Features
    chance: float = 0.0
    denied: bool = False


class Finder:
    def __init__(
        self,
        types: dict[str, SlotType],
        language: Language,
        weights: dict[str, Features] | None = None,
    ) -> None:
        self._types, self._weights = types, weights or _default_weights()
        lacking = {"date", "time"}.difference([kind.name for kind in types.values()])
        self._others = [kind(language) for name, kind in TYPES.items() if name in lacking]
        self._around = {
            name: (re.compile(rf"(?:^| )(?:{own.before})$"), re.compile(rf"(?:{own.after})(?: |$)"))
            for name in TYPES
            for own in [language.cues(name)]
        }
        self._rejection = language.rejection
        self._names = [slot for slot, kind in types.items() if kind.personal]

    def mentions(
        self, entry: Entry, scene: Scene, slots: Iterable[str] | None = None
    ) -> list[Mention]:
        """In the order spoken. All slots are listened for, unless `slots` are given."""
        due = [*scene.asked, *scene.confirmed]
        finds = self.finds(entry, scene, due)
        is_plain = not entry.cues and any(
            each.features.get("alone") and each.score > 0 for each in finds
        )
        others = [s for s in (self._types if slots is None else slots) if s not in due]
        if not is_plain and (slots is None or others) and not (scene.keypad and due):
            finds += self.finds(entry, scene, [*others, _NOBODY], self._names_due(due))
        taken: list[Mention] = []
        finds = outermost(finds)
        while finds and len(taken) < _MOST_FINDS:
            best = self._best(finds, scene)
            if best.score < _LEAST_SCORE:
                break
            start, end = best.found[:2]
            rivals = [each for each in finds if each.found.start < end and start < each.found.end]
            rest = " ".join([word.text for word in entry.words[end : end + 4]])
            denied = is_denied(entry.words, start) or bool(self._rejection.match(rest))
            denied &= not best.edited
            taken.append(best._replace(chance=self._chance(best, rivals, scene), denied=denied))
            # A find that reached into these words may still be made among the others.
            again = {e.slot for e in rivals if e.found.start < start or e.found.end > end}
            finds = [each for each in finds if each not in rivals and each.slot not in again]
            finds += self.finds(without(entry, taken), scene, sorted(again))
            # Slots of one type that were asked for together are given in that order.
            filled = [each.slot for each in taken]
            finds = finds if entry.objects else _once_each(finds, filled)
            finds.sort(key=lambda each: (each.slot in filled, each.found.start))
        return sorted([each for each in taken if each.slot], key=lambda each: each.found.start)

    def finds(
        self, entry: Entry, scene: Scene, slots: Iterable[str], named: bool = False
    ) -> list[Mention]:
        """Every slot's finds with their scores. The slots of a name are listened for as one."""
        finds: list[Mention] = []
        for slot in dict.fromkeys(slots):
            if slot in self._names:
                if named:
                    continue
                named = True
            peers = self._names if slot in self._names else [slot]
            for kind in [self._types[slot]] if slot else self._others:
                finds += self._finds_of(kind, peers, entry, scene)
        return finds

    def _best(self, finds: list[Mention], scene: Scene) -> Mention:
        best = max(finds, key=lambda each: each.score)
        peers = [e for e in finds if e.score > 0 and self._are_peers(e.slot, best.slot, scene)]
        return peers[0] if peers and not best.named else best

    def _chance(self, best: Mention, rivals: list[Mention], scene: Scene) -> float:
        """That the words are this slot's value, and neither another's nor talk."""
        same = [each for each in rivals if each.found[:2] == best.found[:2]]
        others = [each for each in same if not self._are_peers(each.slot, best.slot, scene)]
        odds = {each.slot: exp(min(each.score, 30)) for each in [*reversed(others), best]}
        return odds[best.slot] / (1 + sum(odds.values()))

    def _are_peers(self, one: str, other: str, scene: Scene) -> bool:
        asked = one in scene.asked and other in scene.asked
        return asked and self._types[one].name == self._types[other].name

    def _names_due(self, due: list[str]) -> bool:
        return any(slot in self._names for slot in due)

    def _finds_of(
        self, kind: SlotType, peers: list[str], entry: Entry, scene: Scene
    ) -> Iterator[Mention]:
        refuses = "yes" not in entry.roles and not REFUSES.isdisjoint(entry.roles)
        confirmed = any(slot in scene.confirmed for slot in peers)
        due = any(slot in scene.asked for slot in peers) or (confirmed and refuses)
        called = any(not cue.slots.isdisjoint(peers) for cue in entry.cues)
        hearing = Hearing(scene.today, due, scene.keypad, scene.held.get(kind.slot, ""))
        finds = [(kind.slot, each, False) for each in kind.find(entry.words, hearing)[:_MOST_FINDS]]
        if confirmed or called or not entry.roles.isdisjoint(["part", "not", "fix"]):
            for slot in filter(scene.held.__contains__, peers):
                edit = self._types[slot].amend(scene.held[slot], entry.words, hearing)
                if edit and not (refuses and edit.values == [scene.held[slot]]):
                    finds.append((slot, edit, True))
        weights = self._weights.get(kind.name, self._weights["*"])
        for slot, found, edited in finds:
            if slot or found.form == Form.SHOWN:
                cue, features = self._features(kind, peers, found, entry)
                features |= {"edited": edited, "due": due, "confirmed": confirmed and not due}
                features["open"] = not (scene.asked or scene.confirmed)
                is_respelled = refuses and kind.is_spelled(entry.words[found.start : found.end])
                if (entry.hint or is_respelled) and kind.by_sound and not cue:
                    features["typed"] = 1.0
                is_cued = (
                    features.get("typed")
                    or cue
                    or features.get("before")
                    or found.form == Form.SHOWN
                    or edited
                )
                features["elsewhere"] = bool(scene.asked) and not (due or is_cued)
                features["due_words"] = min(found.end - found.start, 6) * (due and kind.in_pieces)
                score = sum([weights[name] * size for name, size in features.items()])
                yield Mention(slot, found, score, cue, edited, features)

    def _features(
        self, kind: SlotType, peers: list[str], found: Found, entry: Entry
    ) -> tuple[Cue | None, Features]:
        words, (start, end, *_) = entry.words, found
        loose = sum([not word.role for word in words[:start] + words[end:]])
        features = {found.form.name.lower(): 1.0, "merit": found.merit, "alone": not loose}
        features["loose"] = min(loose, 3) * (found.form <= Form.BARE)
        if end - start == len(words):
            return None, features
        before, after = self._around[kind.name]
        texts = [word.text for word in words]
        features["before"] = bool(before.search(" ".join(texts[max(start - 3, 0) : start])))
        features["after"] = bool(after.match(" ".join(texts[end : end + 3])))
        leading = [c for c in entry.cues if c.end <= start and _are_asides(words[c.end : start])]
        trailing = [c for c in entry.cues if c.start >= end and _follows(words[end : c.start + 1])]
        leading, trailing = leading[-1:], trailing[:1]
        # The "people" of "4 people at 7" is spent on the number before it.
        unspent = [
            c
            for c in leading
            if not (c.start and words[c.start - 1].digits) or words[c.start].after_pause
        ]
        leading = unspent if kind.name == "number" else leading
        for cue, side in [*((c, "named") for c in leading), *((c, "then_named") for c in trailing)]:
            if not cue.slots.isdisjoint(peers):
                return cue, features | {side if cue.own else "typed": 1.0}
        counted = [cue for cue in trailing if cue.start == end and words[end - 1].digits]
        features["other"] = any(cue.own for cue in unspent + counted) and found.form < Form.SHOWN
        return None, features


def outermost(finds: list[Mention]) -> list[Mention]:
    """The 10 of "10 am" is no number, whatever is due."""
    shown = [each.found for each in finds if each.found.form == Form.SHOWN and not each.edited]
    return [
        each
        for each in finds
        for start, end, *_ in [each.found]
        if each.edited
        or (each.features["due"] and each.found.form >= Form.LIKELY)
        or not any(f.start <= start and end <= f.end and f[:2] != (start, end) for f in shown)
    ]


def without(entry: Entry, mentions: Iterable[Mention], role: str = "value") -> Entry:
    """With the mentions' words marked as accounted for."""
    words = entry.words.copy()
    for start, end, *_ in [each.found for each in mentions]:
        words[start:end] = [replace(word, role=role) for word in words[start:end]]
    return entry._replace(words=words)


def _once_each(finds: list[Mention], filled: list[str]) -> list[Mention]:
    """A caller does not give one slot twice, if another will do about as well."""
    free = {each.found[:2]: each.score + 1 for each in finds if each.slot not in filled}
    return [e for e in finds if e.slot not in filled or e.score > free.get(e.found[:2], -inf)]


def _are_asides(words: list[Word]) -> bool:
    return len(words) <= _CUE_REACH and all(word.role not in ("", "value") for word in words)


def _follows(words: list[Word]) -> bool:
    """Whether the last of these goes with what stands before them, as in "… is my surname"."""
    return (
        len(words) <= 3
        and not any(w.after_pause for w in words)
        and all(w.role == "filler" for w in words[:-1])
    )


@cache
def _default_weights() -> dict[str, Features]:
    """Set by judgement, and for the types that it has, fitted on Restaurants-8k from there."""
    weights: dict[str, Features] = orjson.loads(WEIGHTS.read_bytes())
    return weights
