"""How well each value of a slot explains one attempt to give it."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes
from belieftrack.understanding.text import alignment, grams
from belieftrack.understanding.text.alignment import (
    CUT,
    ERROR_RATE,
    NOTHING,
    REFUSED,
    SLIPPED,
    SPLIT,
    STRAY,
    WIDTH,
)
from belieftrack.understanding.text.graph import unfold
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lexicon import Lexicon
from belieftrack.understanding.text.model import Calibration, Channel
from belieftrack.understanding.text.utterance import USUAL_CONFIDENCE, Hint

CANDIDATES, MORE_CANDIDATES, MANY_VALUES = 16, 48, 50_000
LEAD, NO_LEAD = 35, 10_000  # in votes: how far a candidate may be behind the index's best
# More than this is a poor match: not enough to claim words, nor to stand for a slot not asked for.
CLEAN_ERROR_RATE = 0.2
MAX_SCORE, IMPOSSIBLE = 40.0, -40.0
# On the score of a value that defies a spelling hint, and of one that the caller then corrected.
_AGAINST_HINT, _SLIP = -6.0, -4.0
LOW_CONFIDENCE = 0.3


class Attempt(Struct, frozen=True, gc=False, array_like=True):
    """What was heard for one slot in one turn. It can be held against any value later."""

    channel: Channel
    views: list[bytes]  # the entries' lattices, by letters and perhaps by sound
    weights: list[float]  # one for each lattice
    confidence: float
    complete: bool  # whether it has the form of a whole value, be that a known one or not
    before: int  # what is due on each side of the value
    after: int
    chance: float  # that the caller spoke of this slot at all; 1 if it was asked for
    strict: bool  # whether only a whole, clean match counts
    hint: Hint | None
    gist: str  # the first entry without its fillers
    kept: float = 1.0  # the chance that the goal has not changed since

    @property
    def sureness(self) -> float:
        """The log odds of the recogniser's confidence, beside those of a usual one."""
        confidence = min(max(self.confidence, 0.05), 0.97)
        return math.log(confidence / (1 - confidence) * (1 - USUAL_CONFIDENCE) / USUAL_CONFIDENCE)

    @property
    def credit(self) -> float:
        """The share of a good score that counts. A recogniser makes whole words out of noise."""
        return min(self.confidence / LOW_CONFIDENCE, 1.0)

    @property
    def clear(self) -> bool:
        """Whether it is a whole value, well heard, and most likely still meant."""
        return self.complete and self.confidence >= LOW_CONFIDENCE and self.kept > 0.5

    def gains(self, scores: Floats | float) -> Floats:
        """The log likelihood ratios that these scores of its own stand for."""
        gains: Floats = np.logaddexp(0, scores)
        return gains if self.kept == 1 else gains * self.kept


class Matches(NamedTuple):
    places: Codes
    scores: Floats  # each value's likelihood, beside that of noise, is 1 + exp(score)
    features: Floats  # those of each view, side by side
    spans: Codes  # lattice, first word, end, and what became of the value
    error_rates: Floats

    def any_exact(self) -> bool:
        return not (self.error_rates + self.features[:, STRAY]).all()

    def denied(self) -> int | None:
        """The match that the caller plainly said was wrong, if any."""
        refused = np.flatnonzero((self.spans[:, 3] == REFUSED) & (self.error_rates == 0)).tolist()
        return min(refused, key=lambda n: self.features[n, ERROR_RATE], default=None)


class Matcher:
    def __init__(
        self, lexicon: Lexicon, language: Language, calibrations: dict[Channel, Calibration]
    ) -> None:
        self.lexicon, self.calibrations = lexicon, calibrations
        self._language = language
        self._vectors = {channel: each.vector() for channel, each in calibrations.items()}

    def novel(self, attempt: Attempt) -> float:
        """The score of a value that the slot does not have."""
        if attempt.strict:
            return math.log(attempt.chance)
        calibration = self.calibrations[attempt.channel]
        sureness = calibration.weights.get("confidence", 0.0) * attempt.sureness
        score = calibration.novel + calibration.complete * attempt.complete + sureness
        return min(score, score * attempt.credit)

    def search(self, attempt: Attempt, wanted: int = 0) -> Matches:
        """Match the values that the index offers: the likely ones, or else `wanted` of them."""
        lexicon, graphs = self.lexicon, _unfold(attempt)
        # With other words about, the index's best may be some other slot's value.
        alone = attempt.before == attempt.after == NOTHING
        lead = LEAD if alone and not wanted else NO_LEAD
        wanted = wanted or (CANDIDATES if lexicon.size < MANY_VALUES else MORE_CANDIDATES)
        found: dict[int, None] = {}
        for graph, view in zip(graphs, lexicon.views, strict=False):
            keys = grams.search(
                *graph, view.starts, view.mask, view.buckets, view.postings, lexicon.votes,
                wanted // len(graphs), lead,
            )  # fmt: skip
            found.update(dict.fromkeys(lexicon.owners(keys).tolist()))
        return self._match(attempt, graphs, np.array(list(found), np.int32))

    def match(self, attempt: Attempt, places: Codes) -> Matches:
        return self._match(attempt, _unfold(attempt), places)

    def _match(
        self, attempt: Attempt, graphs: list[tuple[Codes, Codes, Codes]], places: Codes
    ) -> Matches:
        lexicon, language = self.lexicon, self._language
        keys, weights = lexicon.keys(places), np.array(attempt.weights)
        close = language.close_sounds if len(graphs) > 1 else language.close_letters
        aligned = [
            alignment.align(
                *graph, weights, view.text, view.starts, view.information, close, keys,
                attempt.before, attempt.after,
            )
            for graph, view in zip(graphs, lexicon.views, strict=False)
        ]  # fmt: skip
        counts, spans = aligned[0]
        if len(aligned) > 1:
            counts = np.concatenate([counts, aligned[1][0]], axis=1)
        vector = self._vectors[attempt.channel]
        offset = vector.item(0) + vector.item(1) * attempt.sureness
        if attempt.chance < 1:
            # The odds of an attempt against noise give way to the chance that there was one.
            calibration = self.calibrations[attempt.channel]
            offset += math.log(attempt.chance) - calibration.novel - calibration.complete / 2
        scores, rates = _score(counts, spans, vector, offset, attempt.strict)
        if attempt.hint:
            scores += [_AGAINST_HINT * (not attempt.hint.allows(s)) for s in lexicon.texts(keys)]
        if attempt.credit < 1:
            scores = np.minimum(scores, scores * attempt.credit)
        matches = Matches(lexicon.owners(keys), scores, counts, spans, rates)
        return matches if len(keys) == len(places) else _best_of_aliases(matches, len(places))


@compiled
def _score(
    features: Floats, spans: Codes, weights: Floats, offset: float, strict: bool
) -> tuple[Floats, Floats]:
    """Scores, and error rates in the kinder view. If `strict`, only whole, clean matches count."""
    scores, rates = np.empty(len(features)), np.empty(len(features))
    for number in range(len(features)):
        row, score, rate = features[number], offset, 1.0
        for column in range(len(row)):
            score += weights[2 + column] * row[column]
        for view in range(0, len(row), WIDTH):
            rate = min(
                rate, row[view + ERROR_RATE] + strict * (row[view + CUT] + row[view + SPLIT])
            )
        score += _SLIP * (spans[number, 3] == SLIPPED)
        ruled_out = spans[number, 3] == REFUSED or (strict and rate > CLEAN_ERROR_RATE)
        scores[number], rates[number] = IMPOSSIBLE if ruled_out else min(score, MAX_SCORE), rate
    return scores, rates


def _unfold(attempt: Attempt) -> list[tuple[Codes, Codes, Codes]]:
    return [unfold(np.frombuffer(view, np.uint8)) for view in attempt.views]


def _best_of_aliases(matches: Matches, count: int) -> Matches:
    """One match for each of the first `count` places."""
    best: dict[int, int] = {}
    for number, place in enumerate(matches.places.tolist()):
        if place not in best or matches.scores[number] > matches.scores[best[place]]:
            best[place] = number
    chosen = [best[place] for place in matches.places[:count].tolist()]
    return Matches._make(column[chosen] for column in matches)
