"""How well each value of a slot explains one attempt to give it."""

import math
from typing import NamedTuple

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.domain import Domain
from belieftrack.matching import alignment, grams
from belieftrack.matching.alignment import CUT, ERROR_RATE, NOTHING, REFUSED, SLIPPED, SPLIT, WIDTH
from belieftrack.matching.attempt import Attempt
from belieftrack.matching.graph import unfold
from belieftrack.matching.model import Calibration, TextModel, calibrations
from belieftrack.matching.values import ColumnValues, SlotValues
from belieftrack.packed import UNKNOWN, Codes, Floats, gather, word_starts
from belieftrack.slot_types import Channel

CANDIDATES, MORE_CANDIDATES, MANY_VALUES = 16, 48, 50_000
LEAD, NO_LEAD = 35, 10_000  # in votes: how far a candidate may be behind the index's best
# More than this is a poor match: not enough to claim words, nor to stand for a slot not asked for.
CLEAN_ERROR_RATE = 0.2
MAX_SCORE, IMPOSSIBLE = 40.0, -40.0
# On the score of a value that defies a spelling hint, and of one that the caller then corrected.
_AGAINST_HINT, _SLIP = -6.0, -4.0

Graph = tuple[Codes, Codes, Codes]


class Matches(NamedTuple):
    values: list[str]
    scores: Floats  # each value's likelihood, beside that of noise, is 1 + exp(score)
    features: Floats  # those of each view, side by side
    spans: Codes  # lattice, first word, end, and what became of the value
    error_rates: Floats

    def ratios(self) -> dict[str, float]:
        return dict(zip(self.values, (1 + np.exp(self.scores)).tolist(), strict=True))

    def denied(self) -> int | None:
        """The match that the caller plainly said was wrong, if any."""
        refused = np.flatnonzero((self.spans[:, 3] == REFUSED) & (self.error_rates == 0)).tolist()
        return min(refused, key=lambda n: self.features[n, ERROR_RATE], default=None)


class Matcher:
    def __init__(self, known: SlotValues, calibrations: dict[Channel, Calibration]) -> None:
        self.known, self.calibrations = known, calibrations
        self._vectors = {channel: each.vector() for channel, each in calibrations.items()}
        self._tallies = np.zeros((known.size + len(known.aliases), 2), np.uint16)

    def novel(self, attempt: Attempt) -> float:
        """The score of a value that the slot does not have, and that was not matched."""
        if attempt.strict:
            return math.log(attempt.chance)
        calibration = self.calibrations[attempt.channel]
        sureness = calibration.weights.get("confidence", 0.0) * attempt.sureness
        score = calibration.novel + calibration.complete * attempt.complete + sureness
        return min(score, score * attempt.credit)

    def search(self, attempt: Attempt, said: list[str], wanted: int = 0) -> Matches:
        """Match the values that the index offers, and those `said` that it does not have."""
        known, graphs = self.known, _unfold(attempt)
        # With other words about, the index's best may be some other slot's value.
        lead = LEAD if attempt.before == attempt.after == NOTHING and not wanted else NO_LEAD
        wanted = wanted or (CANDIDATES if known.size < MANY_VALUES else MORE_CANDIDATES)
        found: dict[int, None] = {}
        for graph, view in zip(graphs, known.views, strict=False):
            keys = grams.search(
                *graph, view.starts, view.mask, view.buckets, view.postings, self._tallies,
                wanted // len(graphs), lead,
            )  # fmt: skip
            found.update(dict.fromkeys(known.owners(keys).tolist()))
        places = np.array(list(found), np.int32)
        if said:
            offered = gather(*known.views[0][:2], known.keys(places)).tobytes().split(grams.KEY_END)
            lines = known.key_lines(said, sound=False).split(b"\n")
            least, most = known.views[0].lengths.tolist()
            said = [
                value
                for value, key in zip(said, lines, strict=False)
                if key not in offered and (known.type.by_sound or least <= len(key) <= most)
            ]
            said = [said[number] for number in known.priors(said)[1]]
        return self._match(attempt, graphs, places, said)

    def match(self, attempt: Attempt, values: list[str]) -> Matches:
        """The matches of these values, the known ones first."""
        places = self.known.places(values)
        novel = [value for value, at in zip(values, places.tolist(), strict=True) if at == UNKNOWN]
        return self._match(attempt, _unfold(attempt), places[places != UNKNOWN], novel)

    def _match(
        self, attempt: Attempt, graphs: list[Graph], places: Codes, novel: list[str]
    ) -> Matches:
        known, language = self.known, self.known.type.language
        keys, weights, aligned = known.keys(places), np.array(attempt.weights), []
        close = language.close_sounds if len(graphs) > 1 else language.close_letters
        for sound, (graph, view) in enumerate(zip(graphs, known.views, strict=False)):
            more = known.key_lines(novel, bool(sound)).replace(b"\n", grams.KEY_END)
            text = np.frombuffer(gather(view.text, view.starts, keys).tobytes() + more, np.uint8)
            sides = attempt.before, attempt.after
            starts = word_starts(text)
            aligned.append(
                alignment.align(*graph, weights, text, starts, view.information, close, *sides)
            )
        counts, spans = np.concatenate([each for each, _ in aligned], axis=1), aligned[0][1]
        vector = self._vectors[attempt.channel]
        offset = vector.item(0) + vector.item(1) * attempt.sureness
        if attempt.chance < 1:
            # The odds of an attempt against noise give way to the chance that there was one.
            calibration = self.calibrations[attempt.channel]
            offset += math.log(attempt.chance) - calibration.novel - calibration.complete / 2
        scores, rates = _score(counts, spans, vector, offset, attempt.strict)
        if attempt.sureness > 0:
            # A recogniser that is surer than usual is less often a little wrong.
            scores -= attempt.sureness * (rates > 0)
        values = known.values(known.owners(keys)) + novel
        if hint := attempt.hint:
            texts = values.copy()
            for number, key in enumerate(keys[len(places) :].tolist(), len(places)):
                texts[number] = known.aliases[key - known.size][1]
            scores += [_AGAINST_HINT * (not hint.allows(text)) for text in texts]
        if attempt.credit < 1:
            scores = np.minimum(scores, scores * attempt.credit)
        matches = Matches(values, scores, counts, spans, rates)
        return matches if len(keys) == len(places) else _best_of_aliases(matches)


def matchers_of(domain: Domain, model: TextModel | None) -> dict[str, Matcher]:
    weights, matchers = calibrations(domain.language.name, model), {}
    for name, slot in domain.spec.slots.items():
        kind, directory = domain.types[name], domain.directory if slot.column else None
        known = ColumnValues(name, slot, kind, directory) if directory else SlotValues(slot, kind)
        matchers[name] = Matcher(known, weights)
    return matchers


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


def _unfold(attempt: Attempt) -> list[Graph]:
    return [unfold(np.frombuffer(view, np.uint8)) for view in attempt.views]


def _best_of_aliases(matches: Matches) -> Matches:
    best: dict[str, int] = {}
    for number, value in enumerate(matches.values):
        if value not in best or matches.scores[number] > matches.scores[best[value]]:
            best[value] = number
    chosen = list(best.values())
    return Matches._make([list(best), *(column[chosen] for column in matches[1:])])
