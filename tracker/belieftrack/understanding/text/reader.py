"""One turn's text to scored user acts and observations."""

import math
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from belieftrack.domain import Domain
from belieftrack.evidence import Group, Likelihood, Observation, Shape, Turn
from belieftrack.languages.words import tidy
from belieftrack.matching import Matcher
from belieftrack.matching.attempt import USUAL_CONFIDENCE
from belieftrack.matching.matcher import CLEAN_ERROR_RATE
from belieftrack.slot_types import Channel
from belieftrack.understanding.given import LEAST_HEARD, likelihood_of, may_be_read_back
from belieftrack.understanding.text.agenda import Target, agenda, anywhere
from belieftrack.understanding.text.attempts import attempt_at, literal_values
from belieftrack.understanding.text.utterance import (
    MAX_ENTRY_LENGTH,
    Claim,
    Utterance,
    read_utterance,
)

ANSWER_ACCURACY, DENIAL_ACCURACY = 0.99, 0.98
# At best, how often a value that no list can check is somewhere in the N-best list.
SPOKEN_ACCURACY, KEYED_ACCURACY = 0.9, 0.97
CORRECTED = 0.999  # the chance that a value after a "sorry" is meant to replace the earlier one
SPOKEN_VALUES, LITERAL_VALUES, NEGLIGIBLE = 8, 3, 1e-3


class Reading(NamedTuple):
    spoken: list[Group]
    observations: dict[str, Observation]


class TextReader:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        spec, self._matchers, self._types = domain.spec, matchers, domain.types
        self._language, self._stored = domain.language, spec.listed_slots
        self._listed = [
            tidy(text, self._language)
            for slot in spec.slots.values()
            for text in chain(slot.values, *slot.aliases.values())
        ]
        self._agenda = lru_cache(256)(partial(agenda, self._types, min(spec.user.volunteer, 0.99)))

    def read(self, turn: Turn) -> Reading:
        """Listen for the slots asked for, and then for others among the words left over."""
        prompt = turn.prompt
        utterance = read_utterance(turn.result, prompt, self._language, self._listed)
        reading, asked = Reading(_answers(utterance), {}), prompt.requested
        if not utterance.entries:
            return reading
        refused = utterance.entries[0].answer == "no" and len(prompt.confirmed) == 1
        if refused and not asked and self._has_content(utterance):
            asked = tuple(prompt.confirmed)  # what follows a no is meant to put the value right
        if (respelled := self._respelled(turn, utterance)) and respelled not in asked:
            asked = (respelled,)
            if respelled not in prompt.confirmed and utterance.entries[0].answer == "no":
                reading.spoken.clear()  # the no is to the spelling, and not to what was read out
        for targets in self._agenda(asked):
            unasked = targets[0].chance < 1
            if unasked and ((utterance.keypad and asked) or not self._has_content(utterance)):
                break
            claims = [self._hear(turn, target, utterance, reading) for target in targets]
            utterance = utterance.without([*chain(*claims)])
        return reading

    def _respelled(self, turn: Turn, utterance: Utterance) -> str | None:
        """The slot that "Smyth with a y" is about, whatever the question was."""
        prompt, hint, words = turn.prompt, utterance.hint, utterance.entries[0].words
        if not hint or any(w.digits and w.text not in self._language.fillers for w in words):
            return None
        worded = [slot for slot, kind in self._types.items() if kind.by_sound]
        due = [slot for slot in worded if slot in prompt.requested or slot in prompt.confirmed]
        # Where a name is due, one that only another slot has may still be a stranger's answer.
        free = not due or (utterance.corrects and prompt.confirmed.keys().isdisjoint(due))
        merits = {}
        for slot in worded if free else due:
            trial, target = Reading([], {}), anywhere(slot, self._types[slot])
            self._hear(turn, target, utterance._replace(corrects=False), trial)
            for group in trial.spoken:
                pairs = zip(group.columns[0], group.p, strict=True)
                if p := sum(p for value, p in pairs if hint.allows(value)):
                    merits[slot] = slot in due, p
        return max(merits, key=merits.__getitem__, default=None)

    def _has_content(self, utterance: Utterance) -> bool:
        fillers, words = self._language.fillers, utterance.entries[0].words
        return any(word.digits or (word.text and word.text not in fillers) for word in words)

    def _hear(
        self, turn: Turn, target: Target, utterance: Utterance, reading: Reading
    ) -> list[Claim]:
        """Add what is said of the slot to the reading, and claim a convincing value's words."""
        channel: Channel | None = "keypad"
        if not utterance.keypad:
            words = utterance.entries[0].words
            channel = target.kind.channel(words, target.chance == 1, utterance.spell)
        if channel is None:
            return []
        known = self._matchers[target.slot].known
        literal, claims = literal_values(target, utterance, channel) if known.open else ({}, [])
        if known.size:
            return self._match(turn, target, utterance, channel, [*literal], reading)
        if literal:
            spoken = min(utterance.confidence, SPOKEN_ACCURACY)
            accuracy = KEYED_ACCURACY if utterance.keypad else spoken
            given = {value: accuracy * share for value, share in literal.items()}
            reading.spoken.append(Group(Shape((target.slot,)), [[*given]], [*given.values()]))
            reading.observations[target.slot] = Observation(
                turn.number,
                channel,
                likelihood_of(given, known),
                stated=max(accuracy, SPOKEN_ACCURACY * (target.chance == 1)),
                change=CORRECTED * utterance.corrects,
                said=may_be_read_back(given, False, LEAST_HEARD),
            )
        return claims

    def _match(
        self,
        turn: Turn,
        target: Target,
        utterance: Utterance,
        channel: Channel,
        literal: list[str],
        reading: Reading,
    ) -> list[Claim]:
        slot, matcher, asked = target.slot, self._matchers[target.slot], target.chance == 1
        least, most = matcher.known.views[0].lengths.tolist()
        if not (made := attempt_at(target, utterance, channel, range(max(least, 1), most + 1))):
            return []
        attempt, origins = made
        matches = matcher.search(attempt, literal[:LITERAL_VALUES])
        priors, novel = matcher.known.priors(matches.values)[0], matcher.novel(attempt)
        odds = (priors * np.exp(matches.scores)).tolist()
        total = sum(odds) + 1 + matcher.known.novel * math.exp(novel)
        order = sorted(range(len(odds)), key=odds.__getitem__, reverse=True)[:SPOKEN_VALUES]
        likely = [number for number in order if odds[number] > NEGLIGIBLE * total]
        given = {matches.values[number]: odds[number] / total for number in likely}
        best = max(given.values(), default=0.0)
        claimed = [
            n for n in likely[:1] if best > 0.5 or matches.error_rates[n] <= CLEAN_ERROR_RATE
        ]
        if given:
            reading.spoken.append(Group(Shape((slot,)), [[*given]], [*given.values()]))
        if given or asked:
            corrects = utterance.corrects or bool(claimed and utterance.hint and asked)
            said = may_be_read_back(given, slot in self._stored, LEAST_HEARD)
            reading.observations[slot] = Observation(
                turn.number,
                channel,
                Likelihood(matches.ratios(), novel=1 + math.exp(novel)),
                echo=1 - matcher.calibrations[channel].repeat,
                stated=1 - 1 / total if asked else sum(given.values()),
                change=min(CORRECTED, 2 * best) * corrects,
                said=said if slot not in self._stored else self._verbatim(said, turn),
                attempt=attempt,
            )
        if utterance.corrects and (denied := matches.denied()) is not None:
            combination = ((slot, matches.values[denied]),)
            reading.spoken.append(Group(Shape(denied=(combination,)), [], [DENIAL_ACCURACY]))
            claimed.append(denied)
        spans = [matches.spans[number].tolist() for number in claimed]
        return [Claim(origins[lattice], start, end) for lattice, start, end, _ in spans]

    def _verbatim(self, values: tuple[str, ...], turn: Turn) -> tuple[str, ...]:
        """Reading out a near miss would tell the caller what the directory holds."""
        text = f" {tidy(turn.result.nbest[0].text[:MAX_ENTRY_LENGTH], self._language)} "
        return tuple([value for value in values if f" {tidy(value, self._language)} " in text])


def _answers(utterance: Utterance) -> list[Group]:
    accuracy, groups = ANSWER_ACCURACY * min(utterance.confidence / USUAL_CONFIDENCE, 1.0), []
    for answer in ("yes", "no"):
        if weight := sum([entry.weight for entry in utterance.entries if entry.answer == answer]):
            groups.append(Group(Shape(answer=answer), [], [accuracy * weight]))
    return groups
