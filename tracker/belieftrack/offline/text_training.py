"""Fitting the text model to labelled calls.

Each answer to a request is an example. The weights maximise the probability of the true value
among the candidates, with the directory's priors as fixed offsets, so that no prior is learned or
counted twice. Each example is also seen with its true value taken out of the directory, which
teaches the model what a value that no row has sounds like.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.domain import Domain
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN
from belieftrack.evidence import Turn
from belieftrack.messages import AsrResult, Event, Label
from belieftrack.offline.replay import replay
from belieftrack.understanding.text import Language, TextModel
from belieftrack.understanding.text.matching import MAX_SCORE, Attempt, Matcher
from belieftrack.understanding.text.model import NAMES, Calibration, Channel, calibrations
from belieftrack.understanding.text.pooling import pool

CANDIDATES, SAMPLE = 40, 23
_WIDTH = 1 + CANDIDATES + SAMPLE
LEAST_EXAMPLES = 30  # a channel with fewer keeps its default
NOVEL = 0.2  # the share of the fit that goes to values taken out
PULL = 4.0  # towards the starting weights, in examples' worth
CONTRADICTED = -1.0  # a log likelihood ratio
_BOUNDS = {"bias": (-20, 20)} | dict.fromkeys(
    ("confidence", "information", "exact", "rank", "support"), (0, 20)
)


class Example(NamedTuple):
    """One slot of one call: the candidates, and each attempt's features for them."""

    dialog_id: str
    shares: Floats  # the true value comes first, with a share of 0 if the slot does not have it
    attempts: list[tuple[Channel, Floats]]


def fit_text(domain: Domain, events: Iterable[Event]) -> TextModel | None:
    """The channels that these events can fit, or None if there is none."""
    language = Language.load(domain.spec.language, domain.folder)
    return fit(collect(domain, events), calibrations(language.name))


def collect(domain: Domain, events: Iterable[Event]) -> list[Example]:
    events = list(events)
    spoken = {e.dialog_id for e in events if isinstance(e, AsrResult) and (e.nbest or e.vendor)}
    truths = _truths(domain, [e for e in events if isinstance(e, Label) and e.dialog_id in spoken])
    turns: list[Turn] = []
    tracker = Tracker(domain, observe=lambda turn, _: turns.append(turn))
    labelled = {dialog_id for dialog_id, _ in truths}
    for _ in replay(tracker, [event for event in events if event.dialog_id in labelled]):
        pass

    heard: dict[tuple[str, str, str], dict[str, Attempt]] = {}
    for turn in turns:
        call = turn.result.dialog_id
        truth = truths.get((call, None), {}) | truths.get((call, turn.number), {})
        for slot, (attempt, *_) in tracker.reader.read(turn.prompt, turn.result).heard.items():
            if truth.get(slot) and attempt.chance == 1:
                heard.setdefault((call, slot, truth[slot]), {}).setdefault(attempt.gist, attempt)
    return [
        _example(call, tracker.reader.matchers[slot], value, list(attempts.values()))
        for (call, slot, value), attempts in heard.items()
    ]


def _truths(domain: Domain, labels: list[Label]) -> dict[tuple[str, int | None], dict[str, str]]:
    directory = domain.directory
    wanted = {label.listing for label in labels}
    ids = directory.listing_ids() if directory is not None and labels else []
    rows = {listing: row for row, listing in enumerate(ids) if listing in wanted}
    truths: dict[tuple[str, int | None], dict[str, str]] = {}
    for label in labels:
        if directory is not None and isinstance(label.listing, str) and label.listing in rows:
            row = directory.row_values(rows[label.listing])
            truths[label.dialog_id, None] = row | truths.get((label.dialog_id, None), {})
        if label.values:
            truths.setdefault((label.dialog_id, label.turn), {}).update(label.values)
    return truths


def _example(dialog_id: str, matcher: Matcher, value: str, attempts: list[Attempt]) -> Example:
    lexicon = matcher.lexicon
    true = int(lexicon.places([value])[0])
    merits: dict[int, float] = {}
    for attempt in attempts:
        found = matcher.search(attempt, 2 * CANDIDATES)
        for place, score in zip(found.places.tolist(), found.scores.tolist(), strict=True):
            merits[place] = max(merits.get(place, score), score)
    rivals = sorted(merits.keys() - {true}, key=lambda place: (-merits[place], place))
    near = [max(true, 0), *rivals[:CANDIDATES]]
    # Without a sample of the rest, only true values would ever be seen to match badly.
    drawn = np.random.default_rng(crc32(dialog_id.encode())).integers(lexicon.size, size=SAMPLE)
    places = np.array([*near, *drawn[~np.isin(drawn, [true, *near[1:]])]], np.int32)
    shares = np.zeros(_WIDTH)
    shares[: len(places)] = lexicon.shares(places)
    shares[len(near) :] *= lexicon.size / SAMPLE
    shares[0] *= true != UNKNOWN
    tables = []
    for attempt in attempts:
        features, table = (
            matcher.match(attempt, places).features,
            np.zeros((_WIDTH, len(NAMES))),
        )
        table[:, :2] = 1.0, np.log(attempt.confidence)
        table[: len(features), 2 : 2 + features.shape[1]] = features
        tables.append((attempt.channel, table))
    return Example(dialog_id, shares, tables)


def fit(examples: list[Example], start: dict[Channel, Calibration]) -> TextModel | None:
    """Refit each channel that has enough examples, staying near `start` where they say little."""
    examples, fitted = _credible(examples, start), {}
    for channel, calibration in start.items():
        own = [(e.shares, table) for e in examples for name, table in e.attempts if name == channel]
        if len(own) >= LEAST_EXAMPLES:
            shares, features = map(np.array, zip(*own, strict=True))
            fitted[channel] = _fit_weights(shares, features, calibration)
    for channel in fitted:
        repeated = [e for e in examples if len(e.attempts) > 1 and e.attempts[-1][0] == channel]
        if len(repeated) >= LEAST_EXAMPLES:
            fitted[channel] = replace(fitted[channel], repeat=_fit_repeat(repeated, start | fitted))
    return TextModel(fitted) if fitted else None


def _credible(examples: list[Example], channels: dict[Channel, Calibration]) -> list[Example]:
    """Leave out calls whose label two slots contradict: someone else's details were given.

    Kept in, they would teach that a clearly heard value is often no evidence at all.
    """
    against: Counter[str] = Counter()
    for example in examples:
        if example.shares[0]:
            fit = _log_ratios(example, channels, [channels[example.attempts[-1][0]].repeat])[0]
            against[example.dialog_id] += fit < CONTRADICTED
    return [example for example in examples if against[example.dialog_id] < 2]


def _log_ratios(
    example: Example, channels: dict[Channel, Calibration], repeats: Iterable[float]
) -> Floats:
    """How much likelier the attempts make the true value, under each share for repeats."""
    scores = [table @ channels[name].vector() for name, table in example.attempts]
    pooled = np.array([pool(scores, repeat) for repeat in repeats])
    ratios: Floats = pooled[:, 0] - np.log1p(np.expm1(pooled) @ example.shares)
    return ratios


def _fit_weights(shares: Floats, features: Floats, start: Calibration) -> Calibration:
    from scipy.optimize import minimize

    origin = np.append(start.vector(), start.novel)
    known = shares[:, 0] > 0
    priors = (1 - NOVEL) * shares
    listed, unlisted = (1 - NOVEL) * known, np.where(known, NOVEL, 1.0)
    flat = features.reshape(-1, len(NAMES))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.minimum(flat @ weights[:-1], MAX_SCORE)).reshape(shares.shape)
        novel, masses = np.exp(weights[-1]), priors * odds
        without = 1 + NOVEL * novel + masses[:, 1:].sum(axis=1)
        total = without + masses[:, 0]
        value = listed @ np.log(total / (1 + odds[:, 0])) + unlisted @ np.log(without / (1 + novel))
        both = listed / total + unlisted / without
        slopes = masses * both[:, None]
        slopes[:, 0] = listed * (masses[:, 0] / total - odds[:, 0] / (1 + odds[:, 0]))
        slope = NOVEL * novel * both.sum() - unlisted.sum() * novel / (1 + novel)
        gap = weights - origin
        return value + PULL * gap @ gap / 2, np.append(slopes.ravel() @ flat, slope) + PULL * gap

    # An error never counts for a value, nor agreement against it, whatever a sample suggests.
    bounds = [_BOUNDS.get(name.removeprefix("sound_"), (-20, 0)) for name in (*NAMES, "bias")]
    *weights, novel = minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x.round(3)
    named = {name: float(weight) for name, weight in zip(NAMES, weights, strict=True) if weight}
    return Calibration(named, float(novel), start.repeat)


def _fit_repeat(examples: list[Example], channels: dict[Channel, Calibration]) -> float:
    """The share for further attempts under which the true values are likeliest."""
    choices = np.linspace(0, 1, 21)
    ratios = [_log_ratios(example, channels, choices) for example in examples if example.shares[0]]
    return round(float(choices[np.sum(ratios, axis=0).argmax()]), 2)
