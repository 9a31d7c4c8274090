"""All the text of a dialog as one likelihood ratio for each value of each directory slot.

A recogniser's errors repeat, so attempts are not multiplied. A value gets its best attempt in
full and a fitted share of the others, and nothing for an attempt that came out word for word as
an earlier one did.
"""

from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import Directory
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN, Codes
from belieftrack.evidence import Factor, Prompt
from belieftrack.understanding.text.alignment import NOTHING
from belieftrack.understanding.text.lexicon import WORDY, ColumnLexicon
from belieftrack.understanding.text.matching import Attempt, Matcher
from belieftrack.understanding.text.reader import Heard, Reading, TextReader

MAX_ATTEMPTS, MAX_VALUES = 4, 16
# A value is left out of a factor when it gains less than this, or falls this far behind the best.
LEAST_GAIN, LONGEST_LEAD = 0.3, 9.0
CONTENDER = 1e-3  # a row is looked at again while it has this share of the first's probability
IMPLICIT_YES = 0.3  # what a yes counts for, when the values were only repeated


class SlotEvidence(Struct, frozen=True, gc=False, array_like=True):
    attempts: list[Attempt] = []
    gains: dict[str, float] = {}  # log likelihood ratios of the leading values
    novel: float = 0.0  # the same for a value that no row has
    affirmed: dict[str, float] = {}  # what a yes adds to each
    unlisted: float = 1.0


TextState = dict[str, SlotEvidence]
_NO_EVIDENCE = SlotEvidence()


def pool(gains: Floats, repeat: float) -> Floats:
    """From log likelihood ratios with a line for each attempt, those of all attempts together."""
    pooled: Floats = (1 - repeat) * gains.max(axis=0) + repeat * gains.sum(axis=0)
    return pooled


class Pool:
    def __init__(self, reader: TextReader, directory: Directory) -> None:
        self._reader, self._directory = reader, directory
        self._matchers = {slot: reader.matchers[slot] for slot in directory.slots}

    def add(self, state: TextState, prompt: Prompt, reading: Reading) -> TextState:
        state = state.copy()
        for slot, heard in reading.heard.items():
            if slot in self._matchers:
                state[slot] = self._add_attempt(slot, state.get(slot, _NO_EVIDENCE), heard)
        yes = sum(group.p[0] for group in reading.spoken if group.shape.answer == "yes")
        gain = float(np.log(yes / (1 - yes))) if yes > 0.5 else 0.0
        for slot, value in prompt.confirmed.items() if gain else ():
            if value and slot in self._matchers:
                share = 1.0 if prompt.explicit else IMPLICIT_YES
                state[slot] = self._affirm(slot, state.get(slot, _NO_EVIDENCE), value, gain * share)
        return state

    def factors(self, state: TextState) -> list[Factor]:
        factors = []
        for slot in self._matchers:
            if evidence := state.get(slot):
                values, ratios = _ratios(evidence)
                factors.append(Factor(slot, values, ratios.tolist(), evidence.unlisted))
        return factors

    def widen(self, state: TextState, rows: list[int], chances: list[float]) -> TextState | None:
        """The evidence with these rows' values in it too, or None if that changes nothing.

        An index misses a badly heard value, which still counts for a row that other slots favour.
        """
        rows = [row for row, p in zip(rows, chances, strict=True) if p > chances[0] * CONTENDER]
        widened = {}
        codes = self._directory.row_codes(np.array(rows, np.int32)).tolist()
        for (slot, matcher), column in zip(self._matchers.items(), codes, strict=True):
            evidence = state.get(slot)
            if not evidence or not evidence.attempts:
                continue
            values = {self._directory.value(code): code for code in column}
            fresh = [value for value in values if value and value not in evidence.gains]
            if not fresh:
                continue
            first = cast(ColumnLexicon, matcher.lexicon).first
            places = np.array([values[value] - first for value in fresh], np.int32)
            scores = [matcher.match(attempt, places).scores for attempt in evidence.attempts]
            gains = _pool_scores(matcher, evidence.attempts, scores).tolist()
            more = {v: gain for v, gain in zip(fresh, gains, strict=True) if gain > LEAST_GAIN}
            if more:
                widened[slot] = replace(evidence, gains=evidence.gains | more)
        return state | widened if widened else None

    def _add_attempt(self, slot: str, evidence: SlotEvidence, heard: Heard) -> SlotEvidence:
        matcher, attempt, (places, scores, *_) = self._matchers[slot], heard.attempt, heard.matches
        if heard.corrects:
            evidence = _NO_EVIDENCE
        if any(a.gist == attempt.gist and a.chance >= attempt.chance for a in evidence.attempts):
            return evidence
        earlier = [a for a in evidence.attempts if a.gist != attempt.gist][1 - MAX_ATTEMPTS :]
        lines = [scores]
        if earlier:
            known = {UNKNOWN, *places.tolist()}
            old = [
                p for p in matcher.lexicon.places(list(evidence.gains)).tolist() if p not in known
            ]
            more = np.array(old, np.int32)
            places = np.concatenate([places, more])
            lines = [matcher.match(each, places).scores for each in earlier]
            lines.append(np.concatenate([scores, matcher.match(attempt, more).scores]))
        attempts = [*earlier, attempt]
        gains = _pool_scores(matcher, attempts, lines)
        order = np.argsort(-gains, kind="stable")[:MAX_VALUES]
        novel = float(np.logaddexp(0, max(map(matcher.novel, attempts))))
        if len(order):
            best = order[0]
            # A value that no row has would gain from repetition as much as the best known one.
            novel += float(gains[best] - np.logaddexp(0, max(line[best] for line in lines)))
            order = order[gains[order] > max(LEAST_GAIN, gains[best] - LONGEST_LEAD)]
        values = matcher.lexicon.values(places[order].tolist())
        leading = dict(zip(values, gains[order].tolist(), strict=True))
        leading.pop("", None)
        return self._settle(slot, SlotEvidence(attempts, leading, novel, evidence.affirmed))

    def _affirm(self, slot: str, evidence: SlotEvidence, value: str, gain: float) -> SlotEvidence:
        """A yes favours the value read out, and just as much the names that sound like it."""
        alike = dict.fromkeys(self._reader.sounding_like(slot, value), gain)
        affirmed = dict([*(evidence.affirmed | alike).items()][-MAX_VALUES:])
        return self._settle(slot, replace(evidence, affirmed=affirmed))

    def _settle(self, slot: str, evidence: SlotEvidence) -> SlotEvidence:
        """Work out the ratio of a caller whose value the directory does not give."""
        lexicon = cast(ColumnLexicon, self._matchers[slot].lexicon)
        values, ratios = _ratios(evidence)
        places = lexicon.places(values)
        known = (lexicon.stranger_shares(places) * (ratios - 1))[places != UNKNOWN].sum()
        return replace(
            evidence, unlisted=float(1 + known + lexicon.novel * np.expm1(evidence.novel))
        )


def _pool_scores(matcher: Matcher, attempts: list[Attempt], scores: list[Floats]) -> Floats:
    return pool(np.logaddexp(0, scores), matcher.calibrations[attempts[-1].channel].repeat)


def _ratios(evidence: SlotEvidence) -> tuple[list[str], Floats]:
    gains, affirmed = evidence.gains, evidence.affirmed
    values = list(gains | affirmed)
    return values, np.exp([gains.get(value, 0.0) + affirmed.get(value, 0.0) for value in values])
