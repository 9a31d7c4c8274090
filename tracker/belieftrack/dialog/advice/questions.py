"""The questions that a domain allows, and how often each may be put."""

import re

from belieftrack.dialog.advice.notes import Note
from belieftrack.domain import DomainSpec
from belieftrack.messages import Request
from belieftrack.understanding.text import Language
from belieftrack.understanding.text.lexicon import WORDY

MAX_ATTEMPTS = 3
MAX_CONFIRMS = 2  # after each request
_SERIOUS = 0.25

_GIVEN_NAME = re.compile(r"first|given|fore|^f_?name|imi[eę]", re.IGNORECASE)
_FAMILY_NAME = re.compile(r"last|family|sur_?name|^l_?name|nazwisko", re.IGNORECASE)


class Questions:
    """Each question is the slots that are asked for in one breath."""

    def __init__(self, spec: DomainSpec, language: Language) -> None:
        self._language, stored = language, spec.listed_slots
        self._wordy = {name for name, slot in spec.slots.items() if slot.type in WORDY}
        # Nobody is asked to spell a phrase such as their reason for calling, just to be sure.
        self._spellable = {n for n in self._wordy if n in stored or spec.slots[n].type == "name"}
        questions = spec.advice.questions or _natural_questions(spec)
        self.listed = [slots for slots in questions if slots[0] in stored]
        self.alone = [slots for slots in questions if slots[0] not in stored]

    def can_request(self, slot: str, note: Note) -> bool:
        """Words may always be spelled once. Else, an answer that came twice would come again."""
        if slot in self._spellable and not note.spelled:
            return note.attempts <= MAX_ATTEMPTS
        return note.attempts < MAX_ATTEMPTS and not note.echoed

    def request(self, slots: list[str], slot: str, note: Note, alike: bool) -> Request:
        """Ask a question for the sake of one of its slots. The last attempt is spelled."""
        stuck = note.echoed or note.attempts >= MAX_ATTEMPTS - 1
        return Request(slots.copy(), alike or (stuck and slot in self._spellable))

    def can_confirm(self, value: str, note: Note) -> bool:
        return value in note.said and note.confirms < MAX_CONFIRMS

    def need_spelling(self, slot: str, value: str, rival: str, share: float) -> bool:
        """Whether a rival with this share of the slot's doubt is one that a yes cannot rule out."""
        return share > _SERIOUS and self.sound_alike(slot, value, rival)

    def sound_alike(self, slot: str, value: str, rival: str) -> bool:
        return slot in self._wordy and self._language.sound_alike(value, rival)


def _natural_questions(spec: DomainSpec) -> list[list[str]]:
    """Each slot on its own, but for a given name and a family name."""

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [
            name
            for name, slot in spec.slots.items()
            if slot.type == "name" and pattern.search(name)
        ]

    pair = named(_GIVEN_NAME)[:1] + named(_FAMILY_NAME)[:1]
    if len(set(pair)) < 2 or len({name in spec.listed_slots for name in pair}) > 1:
        return [[name] for name in spec.slots]
    return [pair if name == pair[0] else [name] for name in spec.slots if name != pair[1]]
