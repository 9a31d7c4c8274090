"""An utterance to an attempt at a slot of a given type."""

import re

from belieftrack.domain.spec import SlotType
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lattice import NEXT_LATTICE, NOISE, Lattices
from belieftrack.understanding.text.lexicon import WORDY
from belieftrack.understanding.text.matching import Attempt
from belieftrack.understanding.text.model import Channel
from belieftrack.understanding.text.utterance import Utterance
from belieftrack.understanding.text.words import Word

_NEXT = chr(NEXT_LATTICE)
_LEAST_SPELLED = 3


class Ear:
    def __init__(self, language: Language) -> None:
        self.lattices = Lattices(language)
        self._language = language

    def channel(
        self, utterance: Utterance, kind: SlotType, spell: bool, chance: float
    ) -> Channel | None:
        """How a value of this type was given, or None if there is no sign of one."""
        if not utterance.entries:
            return None
        if utterance.keypad:
            return "keypad"
        language, words = self._language, utterance.entries[0].words
        letters = sum(
            not word.digits and (len(word.text) == 1 or word.text in language.letters)
            for word in words
        )
        if kind in WORDY:
            spelled = letters >= _LEAST_SPELLED and 2 * letters > len(words)
            if chance < 1 and not spelled and all(len(w.text) < 2 or w.text.isdigit() for w in words):
                return None
            return "spelled" if spelled or (spell and chance == 1) else kind
        if chance == 1:
            return kind
        if kind == "time" and all(word.text not in language.clock_words for word in words):
            return None
        numeric = any(word.digits for word in words)
        return kind if numeric or kind == "time" or (kind == "code" and letters > 1) else None

    def attempt(
        self, utterance: Utterance, kind: SlotType, spell: bool, sides: list[int], chance: float
    ) -> tuple[Attempt, list[int]] | None:
        """The attempt, and for each of its lattices the entry that it came from."""
        channel = self.channel(utterance, kind, spell, chance)
        if channel is None:
            return None
        entries = utterance.entries
        lattices: dict[str, tuple[int, float]] = {}
        for number, entry in enumerate(entries):
            for lattice in filter(None, self._lattices(entry.words, kind, channel)):
                origin, weight = lattices.get(lattice, (number, 0.0))
                lattices[lattice] = origin, weight + entry.weight
        if not lattices:
            return None
        origins, weights = map(list, zip(*lattices.values(), strict=True))
        views = [list(lattices)]
        if channel in WORDY:
            views.append([self.lattices.sounded(entries[origin].words) for origin in origins])
        fillers = self._language.fillers
        gist = [w.digits or w.text for w in entries[0].words if w.digits or w.text not in fillers]
        attempt = Attempt(
            channel,
            [(_NEXT.join(view) + _NEXT).encode("latin-1") for view in views],
            weights,
            utterance.confidence,
            *sides,
            chance,
            utterance.hint,
            "".join([channel, *gist, *(utterance.hint or ())]),
        )
        return attempt, origins

    def _lattices(self, words: list[Word], kind: SlotType, channel: Channel) -> list[str]:
        lattices = self.lattices
        if channel in WORDY:
            return [lattices.written(words)]
        if kind not in ("date", "time", "number"):
            if channel == "keypad":
                return [lattices.keyed(words, letters=kind != "digits")]
            return [lattices.spelled(words, channel)]
        whole = lattices.quantities(words, kind)
        if kind == "date" and (not whole or chr(NOISE) in whole):
            return [whole, lattices.spelled(words, kind)]
        return [whole]
