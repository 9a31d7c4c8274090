"""Holding what a turn says of each slot against that slot's values."""

from belieftrack.domain import Domain
from belieftrack.evidence import Evidence
from belieftrack.evidence.observations import NO_EVIDENCE
from belieftrack.matching import Matcher
from belieftrack.matching.graph import ANYTHING
from belieftrack.understanding.text import hearing
from belieftrack.understanding.text.hearing import Heard
from belieftrack.understanding.text.mentions import LEAST_CHANCE, LIKELY, Mention, Scene, without
from belieftrack.understanding.text.portions import Portion, Said, parted_by_denial, remainder
from belieftrack.understanding.text.roles import REFUSES, Entry
from belieftrack.understanding.text.utterance import Utterance

SUREST = 0.999  # that a value which was not asked for is meant, or meant as a correction
OPEN_QUESTION = 0.5  # the chance that the answer to an open question has any one slot in it
_HELD = 3


class Listener:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        self._matchers, self._types = matchers, domain.types
        self._known = [slot for slot, matcher in matchers.items() if matcher.known.size]
        # A value that verifies must be given on purpose, and not be found among others.
        verifying = domain.spec.verify.slots if domain.spec.verify else []
        self._overheard = [slot for slot in self._known if slot not in verifying]
        self._volunteer = min(domain.spec.user.volunteer, 0.99)
        # A listed phrase is found among other words, so those words may hold further ones.
        self._sharing = {
            name
            for name, slot in domain.spec.slots.items()
            if slot.values and slot.type == "phrase"
        }

    def hear(
        self, slots: dict[str, Said], scene: Scene, evidence: Evidence, utterance: Utterance
    ) -> dict[str, list[Heard]]:
        """An attempt for each channel in which each slot was given."""
        heard: dict[str, list[Heard]] = {}
        for slot, said in slots.items():
            matcher, before = self._matchers[slot], evidence.get(slot, NO_EVIDENCE)
            if said.chance < (LIKELY if matcher.known.size else LEAST_CHANCE) and not said.asked:
                said.portions = []
            held = [] if matcher.known.size else [*before.posterior]
            held = [value for value in held if value not in before.refused][:_HELD]
            for portions in hearing.by_channel(said.portions, matcher.known.type.personal):
                if one := hearing.hear(portions, said, matcher, utterance, held, scene):
                    heard.setdefault(slot, []).append(one)
        self._part_halves(
            [s for s, own in heard.items() if own[0].attempt.is_half], heard, evidence
        )
        for slot, own in heard.items():
            if slots[slot].unfinished and slot in self._known:  # a few values are unusually short
                whole = filter(own[0].leaders.__contains__, own[0].matches.exact())
                slots[slot].unfinished = not any(map(self._matchers[slot].known.has, whole))
            if not slots[slot].asked:
                chance, matcher = min(slots[slot].chance, SUREST), self._matchers[slot]
                own[:] = [hearing.by_chance(each, chance, matcher) for each in own]
        return heard

    def overhear(
        self,
        entry: Entry,
        mentions: list[Mention],
        scene: Scene,
        confidence: float,
        slots: dict[str, Said],
        heard: dict[str, list[Heard]],
    ) -> None:
        """Add to `heard` the known values of other slots that are among the words left over."""
        others = [s for s in self._overheard if s not in heard and s not in scene.asked]
        if not others or any(own[0].attempt.channel == "spelled" for own in heard.values()):
            return
        words = remainder(without(entry, [m for m in mentions if self._has_its_words(m, heard)]))
        if all(word.role for word in words):
            return
        kept, denied = parted_by_denial(words)
        has_words = any(not word.role and not word.digits and word.text[1:] for word in kept)
        chance = self._volunteer if scene.asked else OPEN_QUESTION
        for slot in others:
            kind = self._types[slot]
            if kind.by_sound:
                slots[slot].denied += [
                    Portion(kind.name, part, [], entry.weight) for part in denied
                ]
            if has_words if kind.by_sound else kind.is_attempted(kept):
                own = [m.found.values for m in mentions if m.slot == slot and not m.denied]
                portion = Portion(kind.name, kept, [value for each in own for value in each], 1.0)
                if (one := self._among(portion, slot, confidence, chance)) and one.leaders:
                    heard[slot], slots[slot].corrects = [one], not REFUSES.isdisjoint(entry.roles)
        self._part_halves([s for s in others if s in heard and self._types[s].personal], heard, {})

    def denied(self, slot: str, said: Said, confidence: float) -> str:
        """The value that the caller said is wrong, if any. A known one must be said exactly."""
        if not said.denied:
            return ""
        values = said.denied[0].values
        if slot in self._known:
            one = self._among(said.denied[0], slot, confidence, OPEN_QUESTION)
            values = one.matches.exact() if one else []
        return values[0] if values else ""

    def _among(self, words: Portion, slot: str, confidence: float, chance: float) -> Heard | None:
        anywhere = words._replace(before=ANYTHING, after=ANYTHING)
        return hearing.listen(anywhere, self._matchers[slot], confidence, chance)

    def _has_its_words(self, mention: Mention, heard: dict[str, list[Heard]]) -> bool:
        is_name = self._types[mention.slot].personal and mention.chance >= LIKELY
        is_taken = mention.slot in heard or is_name or mention.denied
        return is_taken and mention.slot not in self._sharing

    def _part_halves(
        self, slots: list[str], heard: dict[str, list[Heard]], evidence: Evidence
    ) -> None:
        """The two halves of a name are looked for among the same words, and cannot share any."""
        halves = {slot: heard[slot][0] for slot in slots}
        if len(halves) == 2 and len({tuple(h.attempt.views) for h in halves.values()}) == 1:
            for slot, peer in zip(halves, reversed(halves), strict=True):
                earlier, matcher = evidence.get(peer, NO_EVIDENCE), self._matchers[slot]
                heard[slot][0] = hearing.beside(halves[slot], halves[peer], earlier, matcher)
