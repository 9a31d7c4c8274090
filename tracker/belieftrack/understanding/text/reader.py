"""One turn's text to scored user acts."""

import math
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from belieftrack.domain import Domain
from belieftrack.evidence import Group, Prompt, Shape
from belieftrack.messages import AsrResult, Hypothesis
from belieftrack.understanding.text.agenda import Target, agenda, anywhere
from belieftrack.understanding.text.attempts import Ear
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lexicon import WORDY, ClosedLexicon, ColumnLexicon
from belieftrack.understanding.text.matching import CLEAN_ERROR_RATE, Attempt, Matcher, Matches
from belieftrack.understanding.text.model import TextModel, calibrations
from belieftrack.understanding.text.open_values import hear_open
from belieftrack.understanding.text.utterance import (
    USUAL_CONFIDENCE,
    Claim,
    Utterance,
    read_utterance,
)
from belieftrack.understanding.text.words import tidy

ANSWER_ACCURACY, DENIAL_ACCURACY = 0.99, 0.9
SPOKEN_VALUES, NEGLIGIBLE = 8, 1e-3


class Heard(NamedTuple):
    attempt: Attempt
    matches: Matches
    corrects: bool  # whether it is meant to replace what was said before


class Reading(NamedTuple):
    spoken: list[Group]
    heard: dict[str, Heard]  # for the slots that have values to match
    trust: float = 1.0  # how much of its usual weight a yes or no has


class TextReader:
    def __init__(self, domain: Domain, model: TextModel | None = None) -> None:
        spec = domain.spec
        self.language = language = Language.load(spec.language, domain.folder)
        self._ear = Ear(language)
        self._listed = [
            tidy(text, language)
            for slot in spec.slots.values()
            for text in chain(slot.values, *slot.aliases.values())
        ]
        self._types = types = {name: slot.type for name, slot in spec.slots.items()}
        self._agenda = lru_cache(256)(partial(agenda, types, min(spec.user.volunteer, 0.99)))
        weights = calibrations(language.name, model)
        self.matchers: dict[str, Matcher] = {}
        for name, slot in spec.slots.items():
            if slot.column and domain.directory is not None:
                lexicon = ColumnLexicon(name, slot, language, domain.directory)
                self.matchers[name] = Matcher(lexicon, language, weights)
            elif slot.values:
                self.matchers[name] = Matcher(ClosedLexicon(slot, language), language, weights)

    def warm_up(self) -> None:
        """Run every compiled function once, so that no caller waits for numba."""
        for slot in self.matchers:
            self._read_aloud(slot, "1")

    def read(self, prompt: Prompt, result: AsrResult) -> Reading:
        """Listen for the slots asked for, and then for others among the words left over."""
        utterance = read_utterance(result, prompt, self.language, self._listed)
        trust = min(utterance.confidence / USUAL_CONFIDENCE, 1.0)
        reading, asked = Reading(_answers(utterance), {}, trust), prompt.requested
        if not utterance.entries:
            return reading
        refused = utterance.entries[0].answer == "no" and len(prompt.confirmed) == 1
        if refused and not asked and self._has_content(utterance):
            asked = tuple(prompt.confirmed)  # what follows a no is meant to put the value right
        if (respelled := self._respelled(prompt, utterance)) and respelled not in asked:
            asked = (respelled,)
            if respelled not in prompt.confirmed and utterance.entries[0].answer == "no":
                reading.spoken.clear()  # the no is to the spelling, and not to what was read out
        for targets in self._agenda(asked):
            unasked = targets[0].chance < 1
            if unasked and ((utterance.keypad and asked) or not self._has_content(utterance)):
                break
            claims: list[Claim] = []
            for target in targets:
                if target.slot in self.matchers:
                    claims += self._hear(target, utterance, reading)
                else:
                    claims += hear_open(target, utterance, self._ear, reading.spoken)
            utterance = utterance.without(claims)
        return reading

    def sounding_like(self, slot: str, value: str) -> list[str]:
        """The value, and those of the slot that sound the same when it is read out."""
        lexicon = self.matchers[slot].lexicon
        heard = self._read_aloud(slot, value) if lexicon.kind in WORDY else None
        near = lexicon.values(heard.matches.places.tolist()) if heard else []
        return [*(v for v in near if v != value and self.language.sound_alike(v, value)), value]

    def _read_aloud(self, slot: str, text: str) -> Heard | None:
        return self.read(Prompt([], (slot,)), AsrResult("", 0, [Hypothesis(text)])).heard.get(slot)

    def _respelled(self, prompt: Prompt, utterance: Utterance) -> str | None:
        """The slot that "Smyth with a y" is about, whatever the question was."""
        hint, words = utterance.hint, utterance.entries[0].words
        if not hint or any(w.digits and w.text not in self.language.fillers for w in words):
            return None
        wordy = [slot for slot, kind in self._types.items() if kind in WORDY]
        due = [slot for slot in wordy if slot in prompt.requested or slot in prompt.confirmed]
        # Where a name is due, one that only another slot has may still be a stranger's answer.
        free = not due or (utterance.corrects and prompt.confirmed.keys().isdisjoint(due))
        merits = {}
        for slot in filter(self.matchers.__contains__, wordy if free else due):
            trial, target = Reading([], {}), anywhere(slot, self._types[slot])
            self._hear(target, utterance._replace(corrects=False), trial)
            for group in trial.spoken:
                pairs = zip(group.columns[0], group.p, strict=True)
                if p := sum(p for value, p in pairs if hint.allows(value)):
                    merits[slot] = slot in due, p
        return max(merits, key=merits.__getitem__, default=None)

    def _has_content(self, utterance: Utterance) -> bool:
        fillers, words = self.language.fillers, utterance.entries[0].words
        return any(word.digits or (word.text and word.text not in fillers) for word in words)

    def _hear(self, target: Target, utterance: Utterance, reading: Reading) -> list[Claim]:
        """Add the slot's acts to the reading, and claim the words of a convincing match."""
        slot, matcher = target.slot, self.matchers[target.slot]
        if not (made := self._ear.attempt(target, utterance, matcher.lexicon.lengths)):
            return []
        (attempt, origins), lexicon = made, matcher.lexicon
        matches = matcher.search(attempt)
        odds = (lexicon.shares(matches.places) * np.exp(matches.scores)).tolist()
        total = sum(odds) + 1 + lexicon.novel * math.exp(matcher.novel(attempt))
        likely = [number for number, each in enumerate(odds) if each > NEGLIGIBLE * total]
        likely = sorted(likely, key=odds.__getitem__, reverse=True)[:SPOKEN_VALUES]
        sure = bool(likely) and odds[likely[0]] > total / 2
        claimed = [n for n in likely[:1] if sure or matches.error_rates[n] <= CLEAN_ERROR_RATE]
        if likely or target.chance == 1:
            respelled = bool(claimed and utterance.hint and target.chance == 1)
            corrects = respelled or (sure and utterance.corrects)
            reading.heard[slot] = Heard(attempt, matches, corrects)
        if likely:
            values = lexicon.values(matches.places[likely].tolist())
            reading.spoken.append(
                Group(Shape((slot,)), [values], [odds[n] / total for n in likely])
            )
        if utterance.corrects and (denied := matches.denied()) is not None:
            [value] = lexicon.values([int(matches.places[denied])])
            reading.spoken.append(Group(Shape(denied=(((slot, value),),)), [], [DENIAL_ACCURACY]))
            claimed.append(denied)
        spans = [matches.spans[number].tolist() for number in claimed]
        return [Claim(origins[lattice], start, end) for lattice, start, end, _ in spans]


def _answers(utterance: Utterance) -> list[Group]:
    groups = []
    for answer in ("yes", "no"):
        if weight := sum([entry.weight for entry in utterance.entries if entry.answer == answer]):
            groups.append(Group(Shape(answer=answer), [], [ANSWER_ACCURACY * weight]))
    return groups
