"""One entry's mentions, added to what the turn says of each slot."""

from collections import defaultdict
from itertools import chain

from belieftrack.evidence import Prompt
from belieftrack.languages.symbols import plain
from belieftrack.languages.words import Word, said
from belieftrack.matching.values import SlotValues
from belieftrack.slot_types import Channel, SlotType
from belieftrack.slot_types.base import Form
from belieftrack.slot_types.name import Name
from belieftrack.slot_types.spelling import Hint
from belieftrack.understanding.text.mentions import LIKELY, Mention, Scene, without
from belieftrack.understanding.text.names import name_portions, name_slots, with_neighbour
from belieftrack.understanding.text.portions import (
    Portion,
    Said,
    are_guesses,
    from_value,
    parted_by_denial,
    portion_of,
    remainder,
    spelled,
    standing,
)
from belieftrack.understanding.text.roles import Entry

_SURE = 0.9  # an answer to a request that is this likely to be one is taken as one
_BEHIND = 20

Slots = tuple[str, ...]  # one slot, or those that share the words of a name


class Gathering:
    """What one turn's entries say of each slot."""

    def __init__(
        self, values: dict[str, SlotValues], prompt: Prompt, scene: Scene, verifying: list[str]
    ) -> None:
        self._verifying = verifying
        self._values, self._spell, self._scene = values, prompt.spell, scene
        self._types = {slot: known.type for slot, known in values.items()}
        self._names = {slot: kind for slot, kind in self._types.items() if isinstance(kind, Name)}
        self.slots: defaultdict[str, Said] = defaultdict(Said)

    def add(self, entry: Entry, mentions: list[Mention]) -> dict[str, list[str]]:
        """Take in an entry, and give the values that it leaves standing for each slot."""
        self._entry, self._rest = entry, without(entry, mentions)
        self._given: dict[str, list[str]] = {}
        if entry.hint and self._respell(entry.hint, mentions):
            return self._given
        by_slots: dict[Slots, list[Mention]] = {}
        for mention in mentions:
            is_name = mention.slot in self._names and not mention.edited
            slots = name_slots(mention, entry, self._scene, self._names) if is_name else None
            by_slots.setdefault(slots or (mention.slot,), []).append(mention)
        for slots, own in by_slots.items():
            for mention in [each for each in own if each.denied]:
                self._deny(mention, slots)
            kept = standing(own, entry.words, self._types[slots[0]])
            if slots[0] in self._verifying and are_guesses(own, entry, self._types[slots[0]]):
                self.slots[slots[0]].has_guesses = True
            if kept and self._is_garbled([mention for mention, _ in kept], slots[0]):
                self._rest = without(entry, [each for each in mentions if each not in own])
                self._whole_answer(slots, kept[0][0])
                continue
            for mention, share in kept:
                self._mention(mention, slots, share)
        unanswered = [slot for slot in self._scene.asked if slot not in chain(*by_slots)]
        names = tuple([slot for slot in unanswered if slot in self._names])
        for slots in dict.fromkeys([names if slot in names else (slot,) for slot in unanswered]):
            self._whole_answer(slots, None)
        return self._given

    def point(self, slot: str, value: str, weight: float) -> None:
        """An entry that only points at a value."""
        own = self.slots[slot]
        own.portions.append(from_value(value, self._types[slot], weight))
        own.chance, own.asked = own.chance + weight, True

    def _is_garbled(self, kept: list[Mention], slot: str) -> bool:
        """Whether the words around these finds are likelier to be more of the value than talk."""
        first, kind, scene = kept[0], self._types[slot], self._scene
        if slot not in scene.asked or first.edited or first.named or scene.keypad:
            return False
        if kind.personal:
            is_all = len(kept) == 1 and first.features["alone"]
            return not is_all and (self._spell or kind.is_spelled(self._entry.words))
        if kind.by_sound:
            return self._values[slot].size > 0
        has_whole = any(e.found.form >= Form.LIKELY and not e.found.unfinished for e in kept)
        return len(kept) > 1 and kind.has_form and not has_whole and "or" not in self._entry.roles

    def _mention(self, mention: Mention, slots: Slots, share: float) -> None:
        entry, found, kind = self._entry, mention.found, self._types[slots[0]]
        portions, weight = self._portions(mention, slots), entry.weight * share
        for slot, chance in {slot: chance for slot, chance, _ in portions}.items():
            own, is_plain = self.slots[slot], mention.chance >= _SURE or self._values[slot].size > 0
            if not own.portions:
                own.corrects, own.unfinished = self._corrects(mention, slot), found.unfinished
                own.hint = self._hint(mention) if kind.by_sound and slot == slots[-1] else None
                if kind.in_pieces and not mention.edited:
                    own.piece = said(entry.words[found.start : found.end])
            own.unfinished &= found.unfinished or not found.values
            asked = slot in self._scene.asked and is_plain
            chance = 1.0 if asked else chance * mention.chance
            own.chance, own.asked = own.chance + weight * chance, own.asked or asked
            mine = [each for its, _, each in portions if its == slot]
            own.portions += [each._replace(weight=weight * each.weight) for each in mine]
            if chance >= LIKELY:
                self._given.setdefault(slot, []).extend(mine[0].values[:1] or [""])

    def _portions(self, mention: Mention, slots: Slots) -> list[tuple[str, float, Portion]]:
        """Each with its slot, and the chance that the slot has a part in the mention."""
        slot, kind, (start, end, values, *_) = slots[0], self._types[slots[0]], mention.found
        words = self._entry.words
        if mention.edited:
            edits = [from_value(value, kind, 1 / len(values)) for value in values]
            return [(slot, 1.0, each) for each in edits or [Portion(kind.name, [], [], 1.0)]]
        if not isinstance(kind, Name):
            channel = self._channel(kind, words[start:end])
            return [(slot, 1.0, portion_of(mention.found, kind, self._rest.words, words, channel))]
        if mention.features["due"] and end - start < len(slots):
            start, end = with_neighbour(start, end, self._rest.words, kind)
        spell = self._spell and slot in self._scene.asked
        return [*name_portions(words[start:end], [*slots], self._names, spell)]

    def _corrects(self, mention: Mention, slot: str) -> bool:
        scene, is_new = self._scene, not self._values[slot].size
        pointed = slot in scene.confirmed or (mention.named and is_new and slot not in scene.asked)
        return bool(mention.edited or pointed or self._entry.hint or self._entry.objects)

    def _hint(self, mention: Mention) -> Hint | None:
        """A remark is on the name just before it. "Keller, K for kilo" is one too."""
        if mention.edited:
            return None
        loose = [word for word in self._rest.words if word.readings and not word.role]
        letters = [word.readings[0] for word in loose if word.is_letter]
        return self._entry.hint or (Hint(letters[0]) if len(letters) == 1 else None)

    def _deny(self, mention: Mention, slots: Slots) -> None:
        words = self._entry.words[mention.found.start : mention.found.end]
        for slot in slots:
            kind = self._types[slot]
            values = mention.found.values[:1] or [said(words).strip(" ,").title()] * kind.personal
            self.slots[slot].denied.append(Portion(kind.name, words, values, self._entry.weight))

    def _whole_answer(self, slots: Slots, mention: Mention | None) -> None:
        """All that no other slot has taken, as a try at what was asked for."""
        entry, kind, words = self._entry, self._types[slots[0]], remainder(self._rest)
        if not (words and (self._scene.keypad or kind.is_attempted(words))):
            return
        if kind.personal and not self._scene.keypad:
            portions = [
                (slot, each if mention else each._replace(values=[], complete=False))
                for slot, _, each in name_portions(words, [*slots], self._names, self._spell)
                # Words that do not look like a name make no new one.
                if mention or self._values[slot].size or each.channel == "spelled"
            ]
        else:
            if kind.by_sound:
                words, denied = parted_by_denial(words)
                self.slots[slots[0]].denied += [
                    Portion(kind.name, part, [], entry.weight) for part in denied
                ]
            values = mention.found.values if mention else []
            complete = kind.by_sound and 0 < sum([not word.role for word in words]) <= 2
            whole = Portion(self._channel(kind, words), words, values, 1.0, complete)
            portions = [(slot, whole) for slot in slots]
        for slot in dict(portions):
            own = self.slots[slot]
            if not own.portions:
                own.corrects, own.hint = entry.objects, entry.hint if kind.by_sound else None
            own.chance, own.asked = own.chance + entry.weight, True
        for slot, portion in portions:
            self.slots[slot].portions.append(portion._replace(weight=entry.weight))

    def _respell(self, hint: Hint, mentions: list[Mention]) -> bool:
        """A bare "no, with a y" is about the value just read out that it can best change.

        The caller may name that value. They have heard it, so all its other letters are right.
        """
        held, words = self._scene.confirmed or self._scene.held, self._entry.words
        named = {plain(said(words[each.found.start : each.found.end])) for each in mentions}
        changes = [
            (float(known.priors([new])[0][0] / known.priors([value])[0][0]), slot, new)
            for slot, value in held.items()
            for known in [self._values[slot]]
            if named <= {plain(value)}
            for new in known.type.respell(value, hint)
        ]
        if not changes:
            return False
        (best, slot, _), weight = max(changes), self._entry.weight
        likely = {new: odds for odds, its, new in changes if its == slot and odds > best / _BEHIND}
        own = self.slots[slot]
        for new, odds in likely.items():
            own.portions.append(
                spelled(new, self._types[slot], weight * odds / sum(likely.values()))
            )
        own.chance, own.corrects = own.chance + weight, True
        self._given[slot] = [""]
        return True

    def _channel(self, kind: SlotType, words: list[Word]) -> Channel:
        if self._scene.keypad:
            return "keypad"
        is_spelled = kind.by_sound and (self._spell or kind.is_spelled(words))
        return "spelled" if is_spelled else kind.name
