"""One turn's text to scored user acts."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from belieftrack.domain import Domain
from belieftrack.domain.index import Floats
from belieftrack.evidence import Group, Prompt, Shape
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.messages import AsrResult, Hypothesis
from belieftrack.understanding.text.alignment import ANYTHING, NOTHING, SOMETHING
from belieftrack.understanding.text.attempts import Ear
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lexicon import WORDY, ClosedLexicon, ColumnLexicon
from belieftrack.understanding.text.matching import (
    CLEAN_ERROR_RATE,
    IMPOSSIBLE,
    Attempt,
    Matcher,
    Matches,
)
from belieftrack.understanding.text.model import TextModel, calibrations
from belieftrack.understanding.text.open_values import find_open, share_out
from belieftrack.understanding.text.utterance import Entry, Utterance, read_utterance
from belieftrack.understanding.text.words import BLANK, split_words, tidy

# How often a yes or no, or a value that no list can check, is heard right.
ANSWER_ACCURACY, OPEN_ACCURACY = 0.97, 0.85
SPOKEN_VALUES, NEGLIGIBLE = 8, 1e-3
_SLIP = -4.0  # on the score of a value that the caller went on to correct
# Words are claimed in this order, the most telling forms first.
_ORDER = {"date": 0, "time": 1, "code": 2, "digits": 3, "number": 4, "name": 5, "phrase": 5}
_Claim = tuple[int, int, int]  # entry, first word, end


class Heard(NamedTuple):
    attempt: Attempt
    matches: Matches
    corrects: bool  # whether it is meant to replace what was said before


class Reading(NamedTuple):
    spoken: list[Group]
    heard: dict[str, Heard]  # for the slots that have values to match


class TextReader:
    def __init__(self, domain: Domain, model: TextModel | None = None) -> None:
        spec = domain.spec
        self.language = language = Language.load(spec.language, domain.folder)
        self._ear = Ear(language)
        self._types = {name: slot.type for name, slot in spec.slots.items()}
        self._volunteer = min(spec.user.volunteer, 0.99)
        weights = calibrations(language.name, model)
        self.matchers: dict[str, Matcher] = {}
        for name, slot in spec.slots.items():
            if slot.column and domain.directory is not None:
                lexicon = ColumnLexicon(name, slot, language, domain.directory)
                self.matchers[name] = Matcher(lexicon, language, weights)
            elif slot.values:
                self.matchers[name] = Matcher(ClosedLexicon(slot, language), language, weights)

    def read(self, prompt: Prompt, result: AsrResult) -> Reading:
        """Listen for the slots asked for, and then for others among the words left over."""
        utterance = read_utterance(result, prompt, self.language)
        reading = Reading(_answers(utterance), {})
        asked = list(prompt.requested)
        if not asked and len(prompt.confirmed) == 1 and self._has_content(utterance):
            # Whatever follows a no is meant to put the value right.
            asked = [*prompt.confirmed] if utterance.entries[0].answer == "no" else []
        others = [] if utterance.keypad and asked else [s for s in self._types if s not in asked]
        for slots, chance in ((asked, 1.0), (others, self._volunteer if asked else 0.5)):
            for batch in self._batches(slots):
                if chance < 1 and not self._has_content(utterance):
                    break
                claims: list[_Claim] = []
                for slot in batch:
                    # Slots of one type come in the order in which they were asked for.
                    kin = [other for other in batch if self._types[other] == self._types[slot]]
                    alone = chance == 1 and len(kin) == len(slots)
                    outside = NOTHING if alone else ANYTHING
                    if slot not in self.matchers:
                        claims += self._hear_open(slot, kin, utterance, prompt, chance, reading)
                        continue
                    inside = SOMETHING if chance == 1 or self._types[slot] == "name" else ANYTHING
                    sides = [outside if slot == end else inside for end in (kin[0], kin[-1])]
                    claims += self._hear(slot, utterance, prompt, sides, chance, reading)
                utterance = _without(utterance, claims)
        return reading

    def warm_up(self) -> None:
        """Run every compiled function once, so that no caller waits for numba."""
        for slot in self.matchers:
            self.read(Prompt([], (slot,)), AsrResult("warm-up", 0, [Hypothesis("a 1")]))

    def sounding_like(self, slot: str, value: str) -> list[str]:
        """The value, and those of the slot that sound the same when it is read out."""
        matcher, kind = self.matchers[slot], self._types[slot]
        words = split_words(tidy(value, self.language), self.language)
        said = Utterance([Entry(words, 1.0, None)], 1.0, None, False)
        made = self._ear.attempt(said, kind, False, [NOTHING] * 2, 1.0) if kind in WORDY else None
        near = matcher.lexicon.values(matcher.search(made[0]).places.tolist()) if made else []
        return [
            *(v for v in near if v and v != value and self.language.sound_alike(v, value)),
            value,
        ]

    def _batches(self, slots: list[str]) -> Iterator[list[str]]:
        def order(slot: str) -> int:
            return _ORDER[self._types[slot]]

        return (list(batch) for _, batch in groupby(sorted(slots, key=order), order))

    def _has_content(self, utterance: Utterance) -> bool:
        fillers = self.language.fillers
        words = utterance.entries[0].words if utterance.entries else []
        return any(word.digits or (word.text and word.text not in fillers) for word in words)

    def _hear(
        self,
        slot: str,
        utterance: Utterance,
        prompt: Prompt,
        sides: list[int],
        chance: float,
        reading: Reading,
    ) -> list[_Claim]:
        matcher = self.matchers[slot]
        made = self._ear.attempt(utterance, self._types[slot], prompt.spell, sides, chance)
        if made is None:
            return []
        attempt, origins = made
        matches = matcher.search(attempt)
        cued = self._follow_cues(slot, utterance, origins, matches, reading)
        odds = matcher.lexicon.shares(matches.places) * np.exp(matches.scores)
        p = odds / (odds.sum() + 1 + matcher.lexicon.novel * math.exp(matcher.novel(attempt)))
        best = [
            at
            for at in np.argsort(-p, kind="stable")[:SPOKEN_VALUES].tolist()
            if p[at] > NEGLIGIBLE
        ]
        if best or chance == 1:
            sure = bool(best) and p[best[0]] > 0.5
            corrects = sure and (cued or utterance.entries[0].answer == "no")
            reading.heard[slot] = Heard(attempt, matches, corrects)
        if not best:
            return []
        values = matcher.lexicon.values(matches.places[best].tolist())
        reading.spoken.append(Group(Shape((slot,)), [values], p[best].tolist()))
        if matches.error_rates[best[0]] > CLEAN_ERROR_RATE:
            return []
        lattice, start, end = matches.spans[best[0]].tolist()
        return [(origins[lattice], start, end)]

    def _follow_cues(
        self,
        slot: str,
        utterance: Utterance,
        origins: list[int],
        matches: Matches,
        reading: Reading,
    ) -> bool:
        """Lower the scores of values after "not" or before "sorry". Say if there was such a word."""
        language = self.language
        texts = [[word.text for word in entry.words] for entry in utterance.entries]
        if all(language.cues.isdisjoint(words) for words in texts):
            return False
        denials = []
        for number, (lattice, start, end) in enumerate(matches.spans.tolist()):
            words = texts[origins[lattice]]
            earlier = [
                w for w in words[:start] if w in language.denials or w not in language.fillers
            ]
            later = [
                w for w in words[end:] if w in language.corrections or w not in language.fillers
            ]
            if earlier and earlier[-1] in language.denials:
                if not matches.error_rates[number]:
                    denials.append((matches.scores[number], matches.places[number], lattice))
                matches.scores[number] = IMPOSSIBLE
            elif (
                later and later[0] in language.corrections and later[-1] not in language.corrections
            ):
                matches.scores[number] += _SLIP
        if denials:
            _, place, lattice = max(denials)
            [value] = self.matchers[slot].lexicon.values([int(place)])
            p = OPEN_ACCURACY * utterance.entries[origins[lattice]].weight
            reading.spoken.append(Group(Shape(denied=(((slot, value),),)), [], [p]))
        return True

    def _hear_open(
        self,
        slot: str,
        kin: list[str],
        utterance: Utterance,
        prompt: Prompt,
        chance: float,
        reading: Reading,
    ) -> list[_Claim]:
        kind = self._types[slot]
        # Unasked, only a date or a time shows by its form which slot it is for.
        if chance < 1 and (kind not in ("date", "time") or len(kin) > 1):
            return []
        channel = self._ear.channel(utterance, kind, prompt.spell, chance)
        masses: dict[str, float] = {}
        claims = []
        for number, entry in enumerate(utterance.entries if channel else ()):
            assert channel is not None
            found = find_open(entry.words, kind, channel, self.language, self._ear.lattices)
            if mine := share_out(found, kind, kin.index(slot), len(kin)):
                claims.append((number, mine.start, mine.end))
                shares = [3.0**-rank for rank in range(len(mine.values))]
                for value, share in zip(mine.values, shares, strict=True):
                    value = value[:MAX_VALUE_LENGTH]
                    masses[value] = masses.get(value, 0.0) + entry.weight * share / sum(shares)
        if masses:
            values = sorted(masses, key=masses.__getitem__, reverse=True)[:SPOKEN_VALUES]
            scale = (
                ANSWER_ACCURACY if utterance.keypad else OPEN_ACCURACY * utterance.confidence**0.5
            )
            p = [scale * masses[value] for value in values]
            reading.spoken.append(Group(Shape((slot,)), [values], p))
        return claims


def _answers(utterance: Utterance) -> list[Group]:
    groups = []
    for answer in ("yes", "no"):
        if weight := sum(entry.weight for entry in utterance.entries if entry.answer == answer):
            groups.append(Group(Shape(answer=answer), [], [ANSWER_ACCURACY * weight]))
    return groups


def _without(utterance: Utterance, claims: list[_Claim]) -> Utterance:
    """Blank the claimed words, and in the other entries the words that stand in their place."""
    if not claims:
        return utterance
    entries = []
    for number, entry in enumerate(utterance.entries):
        words = entry.words.copy()
        for source, start, end in claims:
            # Entries differ in the misheard part, and agree in what lies around it.
            model = utterance.entries[source].words
            if source != number:
                end = max(len(words) - (len(model) - end), start)
            words[start:end] = [BLANK] * len(words[start:end])
        entries.append(Entry(words, entry.weight, entry.answer))
    return utterance._replace(entries=entries)
