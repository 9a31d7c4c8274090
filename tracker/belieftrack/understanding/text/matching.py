"""How well each value of a slot explains one attempt to give it."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes
from belieftrack.understanding.text import alignment, grams
from belieftrack.understanding.text.alignment import CUT, ERROR_RATE, SPLIT, WIDTH
from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lexicon import Lexicon
from belieftrack.understanding.text.model import Calibration, Channel

CANDIDATES, LEAD = 16, int(__import__("os").environ.get("LEAD",25))
# More than this is a poor match: not enough to claim words, nor to stand for a slot not asked for.
CLEAN_ERROR_RATE = 0.2
MAX_SCORE, IMPOSSIBLE = 40.0, -40.0
_AGAINST_HINT = -6.0


class Attempt(Struct, frozen=True, gc=False, array_like=True):
    """What was heard for one slot in one turn. It can be held against any value later."""

    channel: Channel
    views: list[bytes]  # the entries' lattices, by letters and perhaps by sound
    weights: list[float]  # one for each lattice
    confidence: float
    before: int  # what is due on each side of the value
    after: int
    chance: float  # that the caller spoke of this slot at all; 1 if it was asked for
    hint: tuple[str, str] | None
    gist: str  # the first entry without fillers: attempts that share it repeat one error


class Matches(NamedTuple):
    places: Codes
    scores: Floats  # each value's likelihood, beside that of noise, is 1 + exp(score)
    features: Floats  # a column for each of the model's NAMES that the channel has
    spans: Codes  # lattice, first word, end
    error_rates: Floats


class Matcher:
    def __init__(
        self, lexicon: Lexicon, language: Language, calibrations: dict[Channel, Calibration]
    ) -> None:
        self.lexicon, self.calibrations = lexicon, calibrations
        self._language = language
        self._vectors = {channel: each.vector() for channel, each in calibrations.items()}

    def novel(self, attempt: Attempt) -> float:
        """The score of a value that the slot does not have."""
        if attempt.chance < 1:
            return math.log(attempt.chance)
        return self.calibrations[attempt.channel].novel

    def search(self, attempt: Attempt, wanted: int = CANDIDATES, lead: int = LEAD) -> Matches:
        """Match the values that the index offers."""
        lexicon, graphs = self.lexicon, _unfold(attempt)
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
        features = np.empty((len(keys), 2 + WIDTH * len(graphs)))
        features[:, :2] = 1.0, math.log(attempt.confidence)
        spoken = len(graphs) > 1
        close = language.close_sounds if spoken else language.close_letters
        for number, (graph, view) in enumerate(zip(graphs, lexicon.views, strict=False)):
            counts, spans = alignment.align(
                *graph, weights, view.text, view.starts, view.information, close, keys,
                attempt.before, attempt.after,
            )  # fmt: skip
            features[:, 2 + WIDTH * number : 2 + WIDTH * (number + 1)] = counts
        # Not a matrix product, whose last bit may depend on the number of rows.
        scores = (features * self._vectors[attempt.channel][: features.shape[1]]).sum(axis=1)
        rates = features[:, 2 + ERROR_RATE :: WIDTH]
        if attempt.chance < 1:
            broken = features[:, 2 + CUT :: WIDTH] + features[:, 2 + SPLIT :: WIDTH]
            rates = rates + broken
            scores += self.novel(attempt) - self.calibrations[attempt.channel].novel
            scores[rates.min(axis=1) > CLEAN_ERROR_RATE] = IMPOSSIBLE
        if attempt.hint:
            scores += [_AGAINST_HINT * self._defies(key, *attempt.hint) for key in keys.tolist()]
        matches = Matches(
            lexicon.owners(keys), np.minimum(scores, MAX_SCORE), features, spans, rates.min(axis=1)
        )
        return matches if len(keys) == len(places) else _best_of_aliases(matches, len(places))

    def _defies(self, key: int, wanted: str, unwanted: str) -> bool:
        view = self.lexicon.views[0]
        letters = view.text[view.starts[key] : view.starts[key + 1]].tobytes().decode("latin-1")
        return wanted not in letters or bool(unwanted and unwanted in letters)


def _unfold(attempt: Attempt) -> list[tuple[Codes, Codes, Codes]]:
    return [alignment.unfold(np.frombuffer(view, np.uint8)) for view in attempt.views]


def _best_of_aliases(matches: Matches, count: int) -> Matches:
    """One match for each of the first `count` places."""
    best: dict[int, int] = {}
    for number, place in enumerate(matches.places.tolist()):
        if place not in best or matches.scores[number] > matches.scores[best[place]]:
            best[place] = number
    chosen = [best[place] for place in matches.places[:count].tolist()]
    return Matches(*(column[chosen] for column in matches))
