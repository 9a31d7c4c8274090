"""An utterance to an attempt at one slot."""

from belieftrack.domain.spec import SlotType
from belieftrack.understanding.text.agenda import Target
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lattice import NEXT_LATTICE, NOISE, Lattices, plain_length
from belieftrack.understanding.text.lexicon import WORDY
from belieftrack.understanding.text.matching import Attempt
from belieftrack.understanding.text.model import Channel
from belieftrack.understanding.text.quantities import FINDERS
from belieftrack.understanding.text.utterance import Utterance
from belieftrack.understanding.text.words import Word

_NEXT = chr(NEXT_LATTICE)
_LEAST_SPELLED, _SPARE_WORDS = 3, 1


class Ear:
    def __init__(self, language: Language) -> None:
        self.language, self.lattices = language, Lattices(language)

    def channel(self, target: Target, utterance: Utterance) -> Channel | None:
        """How the value was given, or None if it was not asked for and there is no sign of it."""
        kind, asked = target.kind, target.chance == 1
        if utterance.keypad:
            return "keypad"
        if asked and kind not in WORDY:
            return kind
        language, words = self.language, utterance.entries[0].words
        texts = [word.text for word in words if not word.text.isdecimal()]
        letters = sum([len(text) == 1 or text in language.letters for text in texts])
        if kind in WORDY:
            if (asked and utterance.spell) or letters >= max(_LEAST_SPELLED, len(words) / 2):
                return "spelled"
            return kind if asked or any(len(text) > 1 for text in texts) else None
        if kind == "time":
            return None if language.clock_words.isdisjoint(texts) else kind
        return (
            kind if any(word.digits for word in words) or (kind == "code" and letters > 1) else None
        )

    def attempt(
        self, target: Target, utterance: Utterance, lengths: range
    ) -> tuple[Attempt, list[int]] | None:
        """The attempt, and for each of its lattices the entry that it came from.

        `lengths` are the usual numbers of symbols in the slot's values.
        """
        if (channel := self.channel(target, utterance)) is None:
            return None
        entries, origins = utterance.entries, []
        weights: dict[str, float] = {}
        for number, entry in enumerate(entries):
            for lattice in filter(None, self._lattices(entry.words, target.kind, channel)):
                if lattice not in weights:
                    origins.append(number)
                weights[lattice] = weights.get(lattice, 0.0) + entry.weight
        if not weights:
            return None
        views = [list(weights)]
        if channel in WORDY:
            views.append([self.lattices.spoken(entries[n].words, "sounded") for n in origins])
        fillers, letters = self.language.fillers, {} if channel in WORDY else self.language.letters
        gist = [
            w.digits or letters.get(w.text, [w.text])[0]
            for w in entries[0].words
            if w.digits
            or w.text in letters
            or w.text not in fillers
            or (letters and len(w.text) == 1)
        ]
        if channel in WORDY:
            complete = 0 <= sum(map(bool, gist)) - target.peers <= _SPARE_WORDS
        else:
            complete = plain_length(views[0][0]) // target.peers in lengths
        attempt = Attempt(
            channel,
            [(_NEXT.join(view) + _NEXT).encode("latin-1") for view in views],
            list(weights.values()),
            utterance.confidence,
            complete,
            target.before,
            target.after,
            target.chance,
            target.chance < 1 or (channel in ("code", "digits") and not self._dictates(utterance)),
            utterance.hint,
            "".join([*gist, *(utterance.hint or ())]),
        )
        return attempt, origins

    def _dictates(self, utterance: Utterance) -> bool:
        """Whether any word is a letter or a number. Other talk resembles some code by chance."""
        letters = self.language.letters
        return any(
            word.digits or len(word.text) == 1 or word.text in letters
            for entry in utterance.entries
            for word in entry.words
        )

    def _lattices(self, words: list[Word], kind: SlotType, channel: Channel) -> list[str]:
        lattices = self.lattices
        if channel in WORDY:
            return [lattices.spoken(words, "written")]
        if kind not in FINDERS:
            if channel == "keypad":
                return [lattices.keyed(words, letters=kind != "digits")]
            return [lattices.spelled(words, channel)]
        whole = lattices.quantities(words, kind)
        if kind == "date" and (not whole or chr(NOISE) in whole):
            return [whole, lattices.spelled(words, kind)]
        return [whole]
