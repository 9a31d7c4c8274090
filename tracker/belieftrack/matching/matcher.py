"""How well each value of a slot explains one attempt to give it."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.domain import Domain
from belieftrack.languages.lattice import NEXT_LATTICE, one_by_one
from belieftrack.languages.symbols import BASE, as_array, unaccented
from belieftrack.matching.alignment import (
    CUT,
    ERROR_RATE,
    EXACT,
    MAX_KEY_LENGTH,
    RANK,
    SPLIT,
    WIDTH,
    align,
)
from belieftrack.matching.attempt import Attempt
from belieftrack.matching.decoding import decode
from belieftrack.matching.graph import NOTHING, Ear, Graph, unfold
from belieftrack.matching.model import OTHERS, Calibration, TextModel, calibrations
from belieftrack.matching.values import ColumnValues, SlotValues
from belieftrack.packed import UNKNOWN, Codes, Floats, gather
from belieftrack.slot_types import Channel

CANDIDATES, MORE_CANDIDATES, MANY_VALUES = 16, 48, 15_000
PROPOSALS, CHECKED = 24, 400
LEAD, NO_LEAD = 35, 10_000  # in votes: how far a candidate may be behind the index's best
# More than this is a poor match: not enough to stand for a slot that was not asked for.
CLEAN_ERROR_RATE = 0.2
MAX_SCORE, IMPOSSIBLE = 250.0, -40.0
_AGAINST_HINT, _OFFERED = -12.0, 3.0  # on a value that defies a hint, and on an option of a choice
_OWN_SCORES = 0.8  # the least weight on the log of an entry's score, beside the first's
_NICKNAME = math.log(0.1)
_LEAST_UNPROPOSED = 0.02  # no score of a recogniser's makes one hearing of a new value certain
_BIAS, _CONFIDENCE, _FREE, _SURPRISE, _RARITY, _LONE, _CLEAR = range(len(OTHERS))
_ALIGNED = len(OTHERS)
COMMON = 6.0  # in nats: a name that is rarer than this has a rarity


class Matches(NamedTuple):
    values: list[str]
    texts: list[str]  # each value, or the alias of it that was matched
    scores: Floats  # each value's likelihood, beside that of noise, is 1 + exp(score)
    features: Floats
    spans: Codes
    confusions: Codes
    error_rates: Floats
    discounts: Floats  # on the score of a value that was matched by a nickname

    def ratios(self) -> dict[str, float]:
        return dict(zip(self.values, (1 + np.exp(self.scores)).tolist(), strict=True))

    def exact(self) -> list[str]:
        return [v for v, rate in zip(self.values, self.error_rates, strict=True) if not rate]


class Matcher:
    def __init__(self, known: SlotValues, calibrations: dict[Channel, Calibration]) -> None:
        self.known, self.calibrations = known, calibrations
        self._ears: dict[Channel, list[Ear]] = {}

    def echo(self, channel: Channel) -> float:
        """The chance that an attempt errs just as the one before it did."""
        calibration = self.calibrations[channel]
        return 1 - (calibration.repeat if self.known.size else calibration.repeat_new)

    def novel(self, attempt: Attempt, best: float) -> float:
        """The score of the new values that were not matched. `best` is the best match's odds."""
        calibration = self.calibrations[attempt.channel]
        sureness = calibration.weights.get("confidence", 0.0) * attempt.sureness
        score = calibration.novel + calibration.complete * attempt.complete + sureness
        score = min(score, score * attempt.credit) + attempt.offset + max(attempt.free, default=0.0)
        share = max(
            math.exp((calibration.unproposed or IMPOSSIBLE) - attempt.sureness), _LEAST_UNPROPOSED
        )
        return math.log(math.exp(score) + share * best / self.known.novel)

    def search(
        self, attempt: Attempt, said: Sequence[str], wanted: int = 0, today: date | None = None
    ) -> Matches:
        """Match the values that the index and the decoder offer, and those `said`."""
        known, graphs = self.known, _unfold(attempt)
        # With other words about, the index's best may be some other slot's value.
        lead = LEAD if attempt.before == attempt.after == NOTHING and not wanted else NO_LEAD
        lexicon = known.lexicon
        count = wanted or (CANDIDATES if lexicon.size < MANY_VALUES else MORE_CANDIDATES)
        places = lexicon.candidates(graphs, count, lead)
        if known.open and not known.size and not attempt.strict:
            said = [*said, *self._decode(attempt, graphs[0], said, today)]
        if not (said and known.open):
            return self._match(attempt, graphs, *self._parted(places, [*filter(known.has, said)]))
        # Of two values with one key, a listed one counts, or else the first that was said.
        by_key: dict[str, str] = {}
        for key, value in zip(known.type.keys([*said]).split("\n"), said, strict=False):
            by_key.setdefault(key, value)
        offered = lexicon.letter_keys(places)
        if not known.size:
            places = places[[key not in by_key for key in offered]]
            return self._match(attempt, graphs, places, [*by_key.values()])
        taken = {*map(unaccented, offered)}
        said = [value for key, value in by_key.items() if unaccented(key) not in taken]
        return self._with_nicknames(self._match(attempt, graphs, *self._parted(places, said)))

    def spellings(self, text: str) -> list[str]:
        """The known values that differ from this text only in case, accents or separators."""
        known, key = self.known, self.known.type.key(text)[:MAX_KEY_LENGTH]
        graph = unfold(as_array(one_by_one(key) + chr(NEXT_LATTICE)))
        places = known.candidates([graph], MORE_CANDIDATES, NO_LEAD) if key else _NO_PLACES
        keys = zip(known.values(places), known.letter_keys(places), strict=True)
        alike = [value for value, own in keys if unaccented(own) == unaccented(key)]
        return [*dict.fromkeys([*filter(known.has, [text]), *alike])]

    def _with_nicknames(self, matches: Matches) -> Matches:
        """A name that was heard without an error is a match for those that it stands for."""
        heard = (
            np.flatnonzero(matches.error_rates == 0).tolist() if self.known.type.personal else []
        )
        more = [(n, name) for n in heard for name in self.known.also_called(matches.values[n])]
        if not more:
            return matches
        lines = [*range(len(matches.values)), *[line for line, _ in more]]
        values, texts = (
            [*matches.values, *[name for _, name in more]],
            [matches.texts[n] for n in lines],
        )
        longer = Matches._make([values, texts, *(column[lines] for column in matches[2:])])
        for column in (longer.scores, longer.discounts):
            column[-len(more) :] += _NICKNAME
        return _best_of_aliases(longer)

    def match(self, attempt: Attempt, values: list[str]) -> Matches:
        """The matches of these values, the known ones first."""
        return self._match(attempt, _unfold(attempt), *self._parted(_NO_PLACES, values))

    def _parted(self, places: Codes, values: Sequence[str]) -> tuple[Codes, list[str]]:
        """The places of these and of the known values, and then the other values."""
        if not values:
            return places, []
        own = self.known.lexicon.places(values).tolist()
        joined = dict.fromkeys([*places.tolist(), *own])
        joined.pop(UNKNOWN, None)
        novel = [value for value, place in zip(values, own, strict=True) if place == UNKNOWN]
        return np.array([*joined], np.int32), novel

    def _decode(
        self, attempt: Attempt, graph: Graph, said: Sequence[str], today: date | None
    ) -> list[str]:
        kind = self.known.type
        if not kind.guide:
            return []
        # Few keys pass a check, so far more are tried unless one that was said does.
        wanted = CHECKED if kind.rules.check and not said else PROPOSALS
        sides, [ear, *_] = (attempt.before, attempt.after), self._ears_for(attempt)
        keys = decode(graph, np.array(attempt.weights), kind.guide, ear, sides, wanted)
        if kind.rules.check and not kind.rules.pattern:
            # Any string has parts that pass a check by chance.
            keys = [key for key in keys if len(key) == len(keys[0])]
        return [v for v in map(kind.from_key, keys) if kind.allows(v, today)][:PROPOSALS]

    def _ears_for(self, attempt: Attempt) -> list[Ear]:
        if attempt.channel not in self._ears:
            language, table = self.known.type.language, self.calibrations[attempt.channel].table
            close = language.close_sounds if attempt.views[1:] else language.close_letters
            self._ears[attempt.channel] = [
                Ear(BASE, close, information, table, view > 0)
                for view, information in enumerate(self.known.information[: len(attempt.views)])
            ]
        return self._ears[attempt.channel]

    def _match(
        self, attempt: Attempt, graphs: list[Graph], places: Codes, novel: list[str]
    ) -> Matches:
        lexicon = self.known.lexicon
        keys, weights, aligned = lexicon.keys(places), np.array(attempt.weights), []
        values = lexicon.values(lexicon.owners(keys)) + novel
        for sound, (graph, ear) in enumerate(zip(graphs, self._ears_for(attempt), strict=True)):
            text = as_array(lexicon.key_lines(novel, bool(sound)) if novel else "")
            if len(keys):
                text = np.concatenate([gather(*lexicon.views[sound][:2], keys), text])
            text.flags.writeable = False
            aligned.append(
                align(graph, weights, text, len(values), ear, attempt.before, attempt.after)
            )
        spans, others = aligned[0][1], np.zeros((len(values), _ALIGNED))
        features = np.concatenate([others, *(each[0] for each in aligned)], axis=1)
        used = np.concatenate([each[2] for each in aligned], axis=1)
        if self.known.type.personal:
            self._add_rarities(attempt, values, features)
        texts = values
        if len(keys) > len(places):
            texts = values.copy()
            for number, key in enumerate(keys[len(places) :].tolist(), len(places)):
                texts[number] = lexicon.aliases[key - lexicon.size][1]
        matches = self.rescore(
            attempt,
            Matches(
                values, texts, _NO_SCORES, features, spans, used, _NO_SCORES, np.zeros(len(values))
            ),
        )
        return matches if texts is values else _best_of_aliases(matches)

    def rescore(self, attempt: Attempt, matches: Matches) -> Matches:
        """The scores of alignments that are already made."""
        calibration = self.calibrations[attempt.channel]
        scores, rates = _score(
            matches.features, matches.spans, matches.confusions, np.array(attempt.free),
            calibration.vector, calibration.table, attempt.sureness, attempt.strict,
        )  # fmt: skip
        if attempt.scored:
            # A model that was fitted on lists with no scores knows only what their order is worth.
            fitted = calibration.vector[_ALIGNED + RANK : matches.features.shape[1] : WIDTH].sum()
            scores += max(_OWN_SCORES - fitted, 0.0) * matches.features[:, _ALIGNED + RANK]
        if attempt.hint or attempt.text or attempt.options:
            scores += self._remarks(
                attempt, matches.values, matches.texts, (scores > 0) & (rates > 0)
            )
        if attempt.credit < 1:
            scores = np.minimum(scores, scores * attempt.credit)
        return matches._replace(
            scores=scores + attempt.offset + matches.discounts, error_rates=rates
        )

    def _add_rarities(self, attempt: Attempt, values: list[str], features: Floats) -> None:
        """A recogniser favours common names, so to write a rare one it must have heard it well."""
        kind, rates = self.known.type, features[:, _ALIGNED + ERROR_RATE]
        is_lone = len(attempt.weights) == 1 and not self.known.size
        features[:, _SURPRISE] = attempt.surprise * (1 - rates) ** 2
        for number in features[:, _ALIGNED + EXACT].nonzero()[0].tolist():
            rarity = max(kind.rarity(values[number]) - COMMON, 0.0)
            features[number, _RARITY] = min(rarity, attempt.surprise + COMMON / 2)
            features[number, _LONE] = features[number, _RARITY] * is_lone
            if attempt.clear and kind.key(values[number]) == attempt.clear:
                features[number, _CLEAR] = rarity + COMMON

    def _remarks(
        self, attempt: Attempt, values: list[str], texts: list[str], near: NDArray[np.bool_]
    ) -> list[float]:
        hint, contradicts = attempt.hint, self.known.type.contradicts
        return [
            _OFFERED * (value in attempt.options)
            + _AGAINST_HINT * bool(hint and not hint.allows(text))
            + 2 * IMPOSSIBLE * bool(is_near and attempt.text and contradicts(attempt.text, text))
            for value, text, is_near in zip(values, texts, near.tolist(), strict=True)
        ]


_NO_PLACES, _NO_SCORES = np.empty(0, np.int32), np.empty(0)


def matchers_of(domain: Domain, model: TextModel | None) -> dict[str, Matcher]:
    matchers = {}
    for name, slot in domain.spec.slots.items():
        kind, directory = domain.types[name], domain.directory if slot.column else None
        known = ColumnValues(name, slot, kind, directory) if directory else SlotValues(slot, kind)
        matchers[name] = Matcher(known, calibrations(domain.language.name, model, known.size > 0))
    return matchers


@compiled
def _score(
    features: Floats,
    spans: Codes,
    used: Codes,
    free: Floats,
    weights: Floats,
    table: NDArray[np.float32],
    sureness: float,
    strict: bool,
) -> tuple[Floats, Floats]:
    """Scores, and error rates in the kinder view. If `strict`, only whole, clean matches count."""
    scores, rates = np.zeros(len(features)), np.ones(len(features))
    for number, row in enumerate(features):
        row[_BIAS], row[_CONFIDENCE] = 1.0, sureness
        # Entries differ in length, and spellings too, so a value's ends may lie on another's.
        middle = (spans[number, 0] + spans[number, 1] - 1) // 2
        row[_FREE] = free[middle] if 0 <= middle < len(free) else 0.0
        score = 0.0
        for column in range(len(row)):
            score += weights[column] * row[column]
        for place in used[number]:
            score += table[place]
        for view in range(_ALIGNED, len(row), WIDTH):
            rate = row[view + ERROR_RATE] + strict * (row[view + CUT] + row[view + SPLIT])
            rates[number] = min(rates[number], rate)
        # A recogniser that is surer than usual is less often a little wrong.
        score -= max(sureness, 0.0) * (rates[number] > 0)
        ruled_out = strict and rates[number] > CLEAN_ERROR_RATE
        scores[number] = IMPOSSIBLE if ruled_out else min(score, MAX_SCORE)
    return scores, rates


def _unfold(attempt: Attempt) -> list[Graph]:
    return [unfold(as_array(view)) for view in attempt.views]


def _best_of_aliases(matches: Matches) -> Matches:
    best: dict[str, int] = {}
    for number, value in enumerate(matches.values):
        if value not in best or matches.scores[number] > matches.scores[best[value]]:
            best[value] = number
    chosen = list(best.values())
    return Matches._make(
        [[*best], [matches.texts[n] for n in chosen], *(column[chosen] for column in matches[2:])]
    )
