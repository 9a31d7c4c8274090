"""Fitting the text model to labelled calls.

Each answer to a request is an example. The weights maximise the probability of the true value
among the candidates, with the directory's priors as fixed offsets, so that no prior is learned or
counted twice. Each example is also seen with its true value taken out of the directory, which
teaches the model what a value that no row has sounds like.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.domain import Domain
from belieftrack.domain.index import Floats
from belieftrack.domain.words import UNKNOWN
from belieftrack.errors import EventError
from belieftrack.evidence import Turn
from belieftrack.messages import AsrResult, Event, Label
from belieftrack.offline.replay import Replay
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
    ("confidence", "information", "exact", "sole", "rank", "support"), (0, 20)
)


class Trial(NamedTuple):
    """One attempt."""

    channel: Channel
    features: Floats  # a line for each candidate
    complete: bool


class Example(NamedTuple):
    """One slot of one call: the candidates, and the attempts at it."""

    dialog_id: str
    shares: Floats  # the true value comes first, with a share of 0 if the slot does not have it
    trials: list[Trial]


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
    log = Replay(tracker)
    for event in events:
        if event.dialog_id in labelled:
            with suppress(EventError):
                log.feed(event)
    list(log.finish())

    heard: dict[tuple[str, str, str], dict[str, Attempt]] = {}
    for turn in turns:
        call = turn.result.dialog_id
        truth = truths.get((call, None), {}) | truths.get((call, turn.number), {})
        for slot, (attempt, *_) in tracker.reader.read(turn.prompt, turn.result).heard.items():
            if truth.get(slot) and attempt.chance == 1:
                heard.setdefault((call, slot, truth[slot]), {}).setdefault(
                    attempt.channel + attempt.gist, attempt
                )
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
    trials = []
    for attempt in attempts:
        counts, features = matcher.match(attempt, places).features, np.zeros((_WIDTH, len(NAMES)))
        features[:, :2] = 1.0, attempt.sureness
        features[: len(counts), 2 : 2 + counts.shape[1]] = counts
        trials.append(Trial(attempt.channel, features, attempt.complete))
    return Example(dialog_id, shares, trials)


def fit(examples: list[Example], start: dict[Channel, Calibration]) -> TextModel | None:
    """Refit each channel that has enough examples, staying near `start` where they say little."""
    examples, fitted = _credible(examples, start), {}
    for channel, calibration in start.items():
        own = [
            (e.shares, trial) for e in examples for trial in e.trials if trial.channel == channel
        ]
        if len(own) >= LEAST_EXAMPLES:
            fitted[channel] = _fit_weights(own, calibration)
    for channel in fitted:
        own_trials = ([t for t in e.trials if t.channel == channel] for e in examples)
        repeated = [
            e._replace(trials=t) for e, t in zip(examples, own_trials, strict=True) if t[1:]
        ]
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
            fit = _log_ratios(example, channels, [channels[example.trials[-1].channel].repeat])[0]
            against[example.dialog_id] += fit < CONTRADICTED
    return [example for example in examples if against[example.dialog_id] < 2]


def _log_ratios(
    example: Example, channels: dict[Channel, Calibration], repeats: Iterable[float]
) -> Floats:
    """How much likelier the attempts make the true value, under each share for repeats."""
    scores = [trial.features @ channels[trial.channel].vector() for trial in example.trials]
    gains = list(np.logaddexp(0, scores))
    pooled = np.array([pool(gains, repeat) for repeat in repeats])
    ratios: Floats = pooled[:, 0] - np.log1p(np.expm1(pooled) @ example.shares)
    return ratios


def _fit_weights(own: list[tuple[Floats, Trial]], start: Calibration) -> Calibration:
    """`own` has each attempt on one channel, after its candidates' shares."""
    from scipy.optimize import minimize

    shares = np.array([each for each, _ in own])
    features = np.concatenate([trial.features for _, trial in own])
    # A novel value's features: the confidence's weight is shared, and the last two are its own.
    novel_features = np.zeros((len(own), len(NAMES) + 2))
    novel_features[:, [1, -2, -1]] = [(t.features[0, 1], 1, t.complete) for _, t in own]
    origin = np.array([*start.vector(), start.novel, start.complete])
    known = shares[:, 0] > 0
    listed, unlisted = (1 - NOVEL) * known, np.where(known, NOVEL, 1.0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.minimum(features @ weights[:-2], MAX_SCORE)).reshape(shares.shape)
        novel, masses = np.exp(novel_features @ weights), (1 - NOVEL) * shares * odds
        without = 1 + NOVEL * novel + masses[:, 1:].sum(axis=1)
        total = without + masses[:, 0]
        value = listed @ np.log(total / (1 + odds[:, 0])) + unlisted @ np.log(without / (1 + novel))

        both = listed / total + unlisted / without
        slopes = masses * both[:, None]
        slopes[:, 0] = listed * (masses[:, 0] / total - odds[:, 0] / (1 + odds[:, 0]))
        gradient = (NOVEL * novel * both - unlisted * novel / (1 + novel)) @ novel_features
        gradient[:-2] += slopes.ravel() @ features
        gap = weights - origin
        return value + PULL * gap @ gap / 2, gradient + PULL * gap

    # An error never counts for a value, nor agreement against it, whatever a sample suggests.
    bounds = [_BOUNDS.get(n.removeprefix("sound_"), (-20, 0)) for n in (*NAMES, "bias", "exact")]
    best = minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x
    *weights, novel, complete = best.round(3).tolist()
    named = {name: weight for name, weight in zip(NAMES, weights, strict=True) if weight}
    return Calibration(named, novel, complete, start.repeat)


def _fit_repeat(examples: list[Example], channels: dict[Channel, Calibration]) -> float:
    """The share for further attempts under which the true values are likeliest."""
    choices = np.linspace(0, 1, 21)
    ratios = [_log_ratios(example, channels, choices) for example in examples if example.shares[0]]
    return round(float(choices[np.sum(ratios, axis=0).argmax()]), 2)
