"""Names and phrases, which are said as words and may be spelled."""

from abc import abstractmethod
from itertools import takewhile
from math import exp

from rapidfuzz.distance import OSA

from belieftrack.languages.words import Found, Word, is_denied
from belieftrack.slot_types.base import Channel, SlotType
from belieftrack.slot_types.dictated import count_letters, find_dictated

_LEAST_SPELLED, _SPARE_WORDS = 3, 1


class Worded(SlotType):
    precedence, by_sound = 5, True

    def channel(self, words: list[Word], asked: bool, spell: bool) -> Channel | None:
        letters = count_letters(words, self.language)
        if (asked and spell) or letters >= max(_LEAST_SPELLED, len(words) / 2):
            return "spelled"
        return super().channel(words, asked, spell)

    def is_hinted_at(self, words: list[Word]) -> bool:
        return any(len(word.text) > 1 and not word.text.isdecimal() for word in words)

    def is_whole(self, words: list[Word], lattice: str, peers: int, lengths: range) -> bool:
        if count_letters(words, self.language) >= _LEAST_SPELLED:
            return super().is_whole(words, lattice, peers, lengths)
        return 0 <= len(self._content(words, 0)) - peers <= _SPARE_WORDS

    def lattices(self, words: list[Word], channel: Channel) -> list[str]:
        if channel == "keypad":
            return [self._lattices.keyed(words, letters=True)]
        if channel == "spelled":
            return [self._lattices.spelled(words, channel)]
        return [self._lattices.spoken(words, "written")]

    def find(self, words: list[Word], channel: Channel) -> list[Found]:
        if channel == "keypad":
            return []  # each key has several letters
        if channel == "spelled":
            spelled = find_dictated(words, "code", self.language, self._lattices)
            return [each._replace(values=[self._case(each.values[0])]) for each in spelled]
        cues = [at for at, word in enumerate(words[:-1]) if word.text in self.language.corrections]
        return self._find_said(words, self._content(words, max(cues, default=0)))

    def prior(self, value: str) -> float:
        return exp(-6 - min(len(value), 60) / 2)

    def sound_alike(self, one: str, other: str) -> bool:
        return self.language.sound_alike(one, other)

    def is_slip(self, one: str, other: str) -> bool:
        """Relatives often have such names: Maria and Mario, or John and Jane."""
        near = OSA.distance(one, other, score_cutoff=3) <= min(3, len(one) * 3 // 4)
        return near and not self.sound_alike(one, other)

    def slips(self, value: str) -> float:
        return 0.005

    def _content(self, words: list[Word], start: int) -> list[int]:
        fillers = self.language.fillers
        return [
            at for at, w in enumerate(words) if at >= start and w.text and w.text not in fillers
        ]

    @abstractmethod
    def _case(self, text: str) -> str: ...

    @abstractmethod
    def _find_said(self, words: list[Word], places: list[int]) -> list[Found]:
        """`places` are those of the words that are no fillers."""


class Name(Worded):
    """Capitalised, with no apostrophes or hyphens."""

    name, audible, personal = "name", 0.7, True

    def _case(self, text: str) -> str:
        return text.title()

    def _find_said(self, words: list[Word], places: list[int]) -> list[Found]:
        if places[1:] and self.language.answer.fullmatch(words[places[0]].text):
            del places[0]
        meant = takewhile(lambda at: not is_denied(words, at, self.language), places)
        return [Found(at, at + 1, [words[at].text.title()]) for at in meant]

    def _last_share(self, rest: list[Found]) -> Found:
        return Found(rest[0].start, rest[-1].end, [" ".join(each.values[0] for each in rest)])


class Phrase(Worded):
    """Words in lower case."""

    # Strangers share the customers' names, but not their towns or firms.
    name, audible, least_novel = "phrase", 0.8, 0.25

    def _case(self, text: str) -> str:
        return text.lower()

    def _find_said(self, words: list[Word], places: list[int]) -> list[Found]:
        # A "not" further on is part of the phrase, as in "boiler not working".
        if not places or is_denied(words, places[0], self.language):
            return []
        start, end = places[0], places[-1] + 1
        return [Found(start, end, [" ".join([w.text for w in words[start:end] if w.text])])]
