"""Phrases, and what they share with names: both are said as words, and may be spelled."""

from math import exp

from rapidfuzz.distance import OSA

from belieftrack.languages.lattice import keyed
from belieftrack.languages.words import OPEN_ROLES, Word, split_words
from belieftrack.slot_types.base import Channel, Found, Hearing, SlotType
from belieftrack.slot_types.edits import is_denied
from belieftrack.slot_types.spelling import LEAST_SPELLED, Hint, resembles, stretches


class Worded(SlotType):
    by_sound, has_spelling, alphabet = True, True, 20

    def is_spelled(self, words: list[Word]) -> bool:
        letters = self.language.letters
        count = sum([word.is_letter or word.text in letters for word in words])
        return count >= max(LEAST_SPELLED, len(words) / 2)

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if channel == "keypad":
            return [keyed(words, letters=True)]
        return [self._lattices.of(words, "spelled" if channel == "spelled" else "written")]

    def respell(self, value: str, hint: Hint) -> list[str]:
        return [] if hint.allows(value) else hint.respellings(value, self.language)

    def sound_alike(self, one: str, other: str) -> bool:
        return self.language.sound_alike(one, other)

    def is_slip(self, one: str, other: str) -> bool:
        """Relatives often have such names: Maria and Mario, or John and Jane."""
        near = OSA.distance(one, other, score_cutoff=3) <= min(3, len(one) * 3 // 4)
        return near and not self.sound_alike(one, other)

    def slips(self, value: str, other: str) -> float:
        return 0.005


class Phrase(Worded):
    """Words in lower case."""

    # Strangers share the customers' names, but not their towns or firms.
    name, audible, least_novel = "phrase", 0.8, 0.25

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        """From the first word that says something to the last, with any "not" between them."""
        if hearing.keypad:
            return []
        if self.is_spelled(words):
            spelled = max(stretches(words, self.language), key=lambda s: len(s[2]), default=None)
            return [Found(spelled[0], spelled[1], [spelled[2]])] if spelled else []
        found, start, end = list[Found](), -1, -1
        is_first = not (hearing.held or self.lengths)
        for place, word in enumerate([*words, Word("", role="fix")]):
            # In "Maple Street" and "room one" the last word has lost its role.
            goes_on = (
                end == place and not word.after_pause and (word.digits or word.role == "called")
            )
            if not word.role or (goes_on and start >= 0):
                start, end = place if start < 0 else start, place + 1
            elif start >= 0 and _ends_phrase(word):
                if is_first and place == len(words) and not found and is_denied(words, start):
                    # With nothing to deny, "can't find my order" is what the caller came to say.
                    start = max([at for at in range(start) if words[at].role == "not"])
                text = " ".join([each.text for each in words[start:end]])
                found.append(self._allowed(Found(start, end, [text]), hearing))
                start = -1
        return found

    def is_attempted(self, words: list[Word]) -> bool:
        return any(not word.role for word in words)

    def prior(self, value: str) -> float:
        return exp(-6 - min(len(value), 60) / 2)

    def contradicts(self, text: str, value: str) -> bool:
        """Each has a word that the other lacks, as do "arrived with a stain" and "arrived late"."""
        said, own = (self.content(each) for each in (text, value))
        if len(own) < 2:
            return False
        lacked = [word for word in own if not _is_among(word, said)]
        return bool(lacked) and len(lacked) < len(own) and not all(_is_among(w, own) for w in said)

    def content(self, text: str) -> list[str]:
        """The sounds of the words that say something."""
        language = self.language
        words = [w for w in split_words(text, language) if w.text not in language.fillers]
        return [word.digits or language.sound(word.text) for word in words]


def _is_among(sound: str, sounds: list[str]) -> bool:
    exact = sound.isdigit()
    return sound in "".join(sounds) or any(resembles(sound, s, 0.6) for s in sounds if not exact)


def _ends_phrase(word: Word) -> bool:
    return (
        word.role not in OPEN_ROLES
        or word.role == "fix"
        or (word.after_pause and word.role != "filler")
    )
