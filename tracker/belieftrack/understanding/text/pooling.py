"""All the text of a dialog as one likelihood ratio for each value of each directory slot.

A recogniser's errors repeat, so attempts are not multiplied. A value gets its best attempt in
full and a fitted share of the others, and nothing for an attempt that came out word for word as
an earlier one did. Speech, spelling and the keypad err apart, so between them evidence adds up.
"""

import math
from functools import reduce
from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN
from belieftrack.evidence import Factor, Misfits, Prompt, answers
from belieftrack.understanding.text.lexicon import ColumnLexicon
from belieftrack.understanding.text.matching import Attempt, Matcher
from belieftrack.understanding.text.model import Channel
from belieftrack.understanding.text.reader import Heard, Reading, TextReader

MAX_ATTEMPTS, MAX_VALUES = 4, 16
# A value is left out of a factor when it gains less than this, or falls this far behind the best.
LEAST_GAIN, LONGEST_LEAD = 0.3, 8.0
CONTENDER = 1e-3  # a row is looked at again while it has this share of the first's probability
SPELLED_AS_SAID = 5.0  # for a novel value, when both ways agree on one that no row has
WRONG_ANSWER = 0.01  # the chance of a yes to a wrong value, or of a no to the right one
REFUSED = 0.75  # the share of a match's gain that a firm no takes away
IMPLICIT = 0.3  # what a yes counts for when the values were only repeated
FITS = 3.0  # a value that gains less than this beyond a novel one is only a near miss


class SlotEvidence(Struct, frozen=True, gc=False, array_like=True):
    attempts: list[Attempt] = []
    gains: dict[str, float] = {}  # the attempts' log likelihood ratios for the leading values
    novel: float = 0.0  # the same for a value that no row has
    answers: dict[str, float] = {}  # what a yes or a no adds to a value's
    unlisted: float = 1.0  # the ratio for a caller whose value the directory does not give

    def ratios(self) -> dict[str, float]:
        ratios = {value: math.exp(gain) for value, gain in self.gains.items()}
        for value, answer in self.answers.items():
            ratios[value] = math.exp(self.gains.get(value, 0.0) * _credit(answer) + answer)
        return ratios


TextState = dict[str, SlotEvidence]
_NO_EVIDENCE = SlotEvidence()


def pool(gains: list[Floats], repeat: float) -> Floats:
    """From the log likelihood ratios of attempts on one channel, those under them all."""
    if len(gains) == 1:
        return gains[0]
    pooled: Floats = (1 - repeat) * reduce(np.maximum, gains) + repeat * reduce(np.add, gains)
    return pooled


def _pool_channels(matcher: Matcher, attempts: list[Attempt], gains: list[Floats]) -> list[float]:
    if len(attempts) == 1:
        return list(gains[0].tolist())
    channels: dict[Channel, list[Floats]] = {}
    for attempt, line in zip(attempts, gains, strict=True):
        channels.setdefault(attempt.channel, []).append(line)
    pooled = [pool(lines, matcher.calibrations[name].repeat) for name, lines in channels.items()]
    return list(reduce(np.add, pooled).tolist())


class Pool:
    def __init__(self, reader: TextReader, directory: Directory) -> None:
        self._reader, self._directory = reader, directory
        self._matchers = {slot: reader.matchers[slot] for slot in directory.slots}
        self._lexicons = {s: cast(ColumnLexicon, m.lexicon) for s, m in self._matchers.items()}

    def add(self, state: TextState, prompt: Prompt, reading: Reading) -> TextState:
        """Take in a turn. A no to several slots at once is not for one slot, and is left out."""
        state = state.copy()
        for slot, heard in reading.heard.items():
            if slot in self._matchers:
                state[slot] = self._add_attempt(slot, state.get(slot, _NO_EVIDENCE), heard)
        for (slot, value), gain in _verdicts(prompt, reading).items():
            if value and slot in self._matchers:
                state[slot] = self._add_answer(slot, state.get(slot, _NO_EVIDENCE), value, gain)
        return state

    def fade(self, state: TextState, kept: float) -> TextState:
        """Keep this share of every log likelihood ratio."""
        faded = {}
        for slot, evidence in state.items():
            if slot in self._matchers:
                less = SlotEvidence(
                    [replace(each, kept=each.kept * kept) for each in evidence.attempts],
                    {value: gain * kept for value, gain in evidence.gains.items()},
                    evidence.novel * kept,
                    {value: gain * kept for value, gain in evidence.answers.items()},
                )
                faded[slot] = self._settle(slot, less)
        return faded

    def factors(self, state: TextState) -> list[Factor]:
        factors = []
        for slot in self._matchers:
            if evidence := state.get(slot):
                ratios = evidence.ratios()
                factors.append(Factor(slot, [*ratios], [*ratios.values()], evidence.unlisted))
        return factors

    def widen(self, state: TextState, rows: list[int], chances: list[float]) -> TextState | None:
        """The evidence with these rows' values in it too, or None if that changes nothing.

        An index misses a badly heard value, which still counts for a row that other slots favour.
        """
        rows = [row for row, p in zip(rows, chances, strict=True) if p > chances[0] * CONTENDER]
        widened = {}
        codes = self._directory.row_codes(np.array(rows, np.int32)).tolist()
        for slot, column in zip(self._matchers, codes, strict=True):
            if (evidence := state.get(slot)) and evidence.attempts:
                values = list(map(self._directory.value, dict.fromkeys(column)))
                if more := self._further_gains(slot, evidence, values):
                    widened[slot] = replace(evidence, gains=evidence.gains | more)
        return state | widened if widened else None

    def misfits(self, state: TextState, row: int) -> Misfits:
        """The slots whose text has the form of a whole value, and is not the row's.

        A miss is far if a stranger's value explains the text better than the row's does.
        """
        misfits: Misfits = {}
        for slot, value in self._directory.row_values(row).items():
            evidence = state.get(slot, _NO_EVIDENCE)
            if value and any(each.clear for each in evidence.attempts):
                gains = evidence.gains | self._further_gains(slot, evidence, [value])
                gain = gains.get(value, 0.0) + max(evidence.answers.get(value, 0.0), 0)
                if gain < math.log(evidence.unlisted):
                    misfits[slot] = "far"
                elif gain < evidence.novel + FITS:
                    misfits[slot] = "near"
        return misfits

    def _further_gains(
        self, slot: str, evidence: SlotEvidence, values: list[str]
    ) -> dict[str, float]:
        """The gains, where they count, of those values that the evidence leaves out."""
        if not (fresh := [value for value in values if value and value not in evidence.gains]):
            return {}
        matcher = self._matchers[slot]
        places = matcher.lexicon.places(fresh)
        lines = [each.gains(matcher.match(each, places).scores) for each in evidence.attempts]
        gains = _pool_channels(matcher, evidence.attempts, lines)
        return {value: gain for value, gain in zip(fresh, gains, strict=True) if gain > LEAST_GAIN}

    def _add_attempt(self, slot: str, evidence: SlotEvidence, heard: Heard) -> SlotEvidence:
        matcher, attempt, (places, scores, *_) = self._matchers[slot], heard.attempt, heard.matches
        if heard.corrects:
            evidence = SlotEvidence(answers={v: g for v, g in evidence.answers.items() if g < 0})
        echoes = [a for a in evidence.attempts if a.gist == attempt.gist]
        repeats = [a for a in echoes if a.channel == attempt.channel]
        if any(a.chance >= attempt.chance and a.credit * a.kept >= attempt.credit for a in repeats):
            return evidence
        earlier = [a for a in evidence.attempts if a not in repeats][1 - MAX_ATTEMPTS :]
        lines = [attempt.gains(scores)]
        if earlier:
            known, old = {UNKNOWN, *places.tolist()}, matcher.lexicon.places(list(evidence.gains))
            more = np.array([place for place in old.tolist() if place not in known], np.int32)
            places = np.concatenate([places, more])
            if len(more):
                scores = np.concatenate([scores, matcher.match(attempt, more).scores])
            lines = [each.gains(matcher.match(each, places).scores) for each in earlier]
            lines.append(attempt.gains(scores))
        attempts = [*earlier, attempt]
        gains = _pool_channels(matcher, attempts, lines)
        order = sorted(range(len(gains)), key=gains.__getitem__, reverse=True)[:MAX_VALUES]
        novel = max([float(each.gains(matcher.novel(each))) for each in attempts])
        if earlier and order:
            # A value that no row has would gain from repetition as much as the best known one.
            novel += gains[order[0]] - max([float(line[order[0]]) for line in lines])
            if len(echoes) > len(repeats) and not heard.matches.any_exact():
                novel += SPELLED_AS_SAID
        least = max(LEAST_GAIN, max(gains, default=0.0) - LONGEST_LEAD)
        order = [n for n in order if gains[n] > least]
        values = matcher.lexicon.values(places[order].tolist())
        leading = {value: gains[n] for value, n in zip(values, order, strict=True) if value}
        return self._settle(slot, SlotEvidence(attempts, leading, novel, evidence.answers))

    def _add_answer(
        self, slot: str, evidence: SlotEvidence, value: str, gain: float
    ) -> SlotEvidence:
        """A yes favours the value read out, and just as much the names that sound like it."""
        answers = evidence.answers.copy()
        for each in self._reader.sounding_like(slot, value) if gain > 0 else [value]:
            # One who agrees to a wrong value will agree again, but each no is a fresh one.
            earlier = answers.pop(each, 0.0)
            answers[each] = max(gain, earlier) if gain > 0 else max(gain + min(earlier, 0), -20)
        return self._settle(slot, replace(evidence, answers=dict([*answers.items()][-MAX_VALUES:])))

    def _settle(self, slot: str, evidence: SlotEvidence) -> SlotEvidence:
        """Work out `unlisted`: the mean of the ratios over the values that a stranger may have."""
        lexicon, ratios = self._lexicons[slot], evidence.ratios()
        shares = lexicon.stranger_shares(list(ratios))
        known = sum([share * (r - 1) for share, r in zip(shares, ratios.values(), strict=True)])
        # A no says that the attempt was misheard, which is no sign of a stranger.
        novel = evidence.novel * _credit(min(evidence.answers.values(), default=0.0))
        return replace(evidence, unlisted=1 + known + lexicon.novel * math.expm1(novel))


def _verdicts(prompt: Prompt, reading: Reading) -> dict[tuple[str, str], float]:
    """The log likelihood ratio that a yes, a no or a denial gives to each value concerned."""
    yes, no = answers(reading.spoken)
    gain = reading.trust * math.log((yes + WRONG_ANSWER) / (no + WRONG_ANSWER))
    verdicts = {}
    if gain > 0 or (gain < 0 and len(prompt.confirmed) == 1):
        share = 1.0 if prompt.explicit or gain < 0 else IMPLICIT
        # The slots' ratios are multiplied, and one yes must count once.
        verdicts = dict.fromkeys(
            prompt.confirmed.items(), gain * share / max(len(prompt.confirmed), 1)
        )
    for group in reading.spoken:
        for [pair] in group.shape.denied:
            verdicts[pair] = math.log(WRONG_ANSWER / group.p[0])
    return verdicts


def _credit(answer: float) -> float:
    """The share of a match's gain that stands after an answer.

    A long code heard exactly would outweigh any no. But a firm no also says that the match was less
    sure than it looked.
    """
    return 1 - REFUSED * min(max(answer / math.log(WRONG_ANSWER), 0.0), 1.0)
