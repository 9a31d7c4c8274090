"""The questions that a domain allows, and how often each may be put."""

from belieftrack.advice.standing import Standing
from belieftrack.domain import Domain
from belieftrack.messages import Request
from belieftrack.slot_types.name import Name

MAX_ATTEMPTS = 3
MAX_CONFIRMS = 2  # after each request
_SERIOUS = 0.25


class Questions:
    """Each question is the slots that are asked for in one breath."""

    def __init__(self, domain: Domain) -> None:
        self._types, stored = domain.types, domain.spec.listed_slots
        self._unspoken = domain.spec.unspoken
        # Nobody is asked to spell a phrase such as their reason for calling, just to be sure.
        self._spellable = {
            slot
            for slot, kind in self._types.items()
            if kind.personal or (kind.by_sound and slot in stored)
        }
        questions = domain.spec.advice.questions or _natural_questions(domain)
        self.listed = [slots for slots in questions if slots[0] in stored]
        self.alone = [slots for slots in questions if slots[0] not in stored]

    def can_request(self, slot: str, standing: Standing) -> bool:
        """Words may always be spelled once. An answer that came twice is left unless it differs."""
        asked = standing.asked(slot)
        if asked.lacking or slot in standing.background.known:
            return False
        if slot in self._spellable and not asked.spelled:
            return asked.attempts <= MAX_ATTEMPTS
        differs = standing.agreement.get(slot) == "differs"
        return asked.attempts < MAX_ATTEMPTS and (differs or not standing.heard(slot).is_echo())

    def request(self, slots: list[str], slot: str, standing: Standing, alike: bool) -> Request:
        """Ask a question for the sake of one of its slots. The last attempt is spelled."""
        stuck = (
            standing.asked(slot).attempts >= MAX_ATTEMPTS - 1
            or standing.agreement.get(slot) == "differs"
            or standing.heard(slot).is_echo()
        )
        return Request(slots.copy(), alike or (stuck and slot in self._spellable))

    def can_confirm(self, slot: str, value: str, standing: Standing) -> bool:
        is_allowed = standing.asked(slot).confirms < MAX_CONFIRMS and slot not in self._unspoken
        return is_allowed and standing.heard(slot).was_said(value)

    def can_spell(self, slot: str) -> bool:
        return slot in self._spellable

    def need_spelling(self, slot: str, value: str, rival: str, share: float) -> bool:
        """Whether a rival with this share of the slot's doubt is one that a yes cannot rule out."""
        return share > _SERIOUS and self._types[slot].sound_alike(value, rival)


def _natural_questions(domain: Domain) -> list[list[str]]:
    """Each slot on its own, but for a given name and a family name."""
    spec, types = domain.spec, reversed(domain.types.items())
    parts = {kind.part: slot for slot, kind in types if isinstance(kind, Name)}
    pair = [parts[part] for part in ("given", "family") if part in parts]
    if len(set(pair)) < 2 or len({name in spec.listed_slots for name in pair}) > 1:
        return [[name] for name in spec.slots]
    return [pair if name == pair[0] else [name] for name in spec.slots if name != pair[1]]
