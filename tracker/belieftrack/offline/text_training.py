"""Fitting the text model to labelled calls.

Each answer to a request is an example. The weights maximise the probability of the true value
among the candidates, with the directory's priors as fixed offsets, so that no prior is learned or
counted twice. Each example is also seen with its true value taken out of the directory, which
teaches the model what a value that no row has sounds like.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.evidence import Observation, Turn
from belieftrack.evidence.combining import combine
from belieftrack.matching import Matcher, TextModel
from belieftrack.matching.alignment import EXACT, GUESSED, STRAY
from belieftrack.matching.matcher import MAX_SCORE
from belieftrack.matching.model import NAMES, Calibration, calibrations
from belieftrack.messages import AsrResult, Event, Label
from belieftrack.offline.replay import Replay
from belieftrack.packed import Floats
from belieftrack.slot_types import Channel

CANDIDATES, SAMPLE, LITERAL = 40, 23, 9
_WIDTH = 1 + CANDIDATES + SAMPLE + LITERAL
LEAST_EXAMPLES = 30  # a channel with fewer keeps its default
NOVEL = 0.2  # the share of the fit that goes to values taken out
PULL = 4.0  # towards the starting weights, in examples' worth
MOST_REPEAT = 0.8  # labels hold few strangers, so they flatter the worth of a further attempt
CONTRADICTED = -1.0  # a log likelihood ratio
_BOUNDS = {"bias": (-20, 20)} | dict.fromkeys(
    ("confidence", "information", "exact", "sole", "rank", "support"), (0, 20)
)


class Trial(NamedTuple):
    """One attempt."""

    channel: Channel
    features: Floats  # a line for each candidate
    complete: bool
    literal: (
        Floats  # the prior, as a novel value, of each candidate that the words say as they stand
    )


class Example(NamedTuple):
    """One slot of one call: the candidates, and the attempts at it."""

    dialog_id: str
    shares: Floats  # the true value comes first, with a share of 0 if the slot does not have it
    trials: list[Trial]


def fit_text(domain: Domain, events: Iterable[Event]) -> TextModel | None:
    """The channels that these events can fit, or None if there is none."""
    return fit(collect(domain, events), calibrations(domain.language.name))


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

    heard: dict[tuple[str, str, str], list[Observation]] = {}
    for turn in turns:
        call = turn.result.dialog_id
        truth = truths.get((call, None), {}) | truths.get((call, turn.number), {})
        for slot, (*_, view) in turn.observations.items():
            if truth.get(slot) and view.attempt and view.attempt.chance == 1:
                heard.setdefault((call, slot, truth[slot]), []).append(view)
    return [
        _example(call, tracker.matchers[slot], value, observations)
        for (call, slot, value), observations in heard.items()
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


def _example(dialog_id: str, matcher: Matcher, true: str, heard: list[Observation]) -> Example:
    known, attempts = matcher.known, [each.attempt for each in heard if each.attempt]
    merits: dict[str, float] = {}
    for attempt in attempts:
        for value, ratio in matcher.search(attempt, [], 2 * CANDIDATES).ratios().items():
            merits[value] = max(merits.get(value, ratio), ratio)
    near = [true, *sorted(merits.keys() - {true}, key=lambda v: (-merits[v], v))[:CANDIDATES]]
    # Without a sample of the rest, only true values would ever be seen to match badly.
    drawn = np.random.default_rng(crc32(dialog_id.encode())).integers(known.size, size=SAMPLE)
    sample = [v for v in dict.fromkeys(known.values(drawn.astype(np.int32))) if v not in near]
    said = [*dict.fromkeys(chain(*(each.likelihood.named for each in heard)))]
    literal = [said[place] for place in known.priors(said)[1] if said[place] != true][:LITERAL]
    values, shares = near + sample + literal, np.zeros(_WIDTH)
    priors, novel = known.priors(values)
    shares[: len(values)] = priors / (1 - known.novel)
    shares[novel] = 0
    shares[len(near) :] *= known.size / SAMPLE
    trials = []
    for observation, attempt in zip(heard, attempts, strict=True):
        matches, features = matcher.match(attempt, values), np.zeros((_WIDTH, len(NAMES)))
        counts = matches.features[[matches.values.index(value) for value in values]]
        features[:, :2] = 1.0, attempt.sureness
        features[: len(counts), 2 : 2 + counts.shape[1]] = counts
        as_novel = np.zeros(_WIDTH)
        as_novel[novel] = [
            known.type.prior(values[n]) * (values[n] in observation.likelihood.named) for n in novel
        ]
        if known.open and counts[0, EXACT] and not counts[0, [GUESSED, STRAY]].any():
            as_novel[0] = known.type.prior(true)
        trials.append(Trial(attempt.channel, features, attempt.complete, as_novel))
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
    # The last column stands for every value that is no candidate.
    lines = [np.append(np.logaddexp(0, each), 0.0) for each in scores]
    ratios = []
    for repeat in repeats:
        pooled = reduce(partial(_pool, echo=1 - repeat), lines)[:-1]
        ratios.append(pooled[0] - np.log1p(np.expm1(pooled) @ example.shares))
    return np.array(ratios)


def _pool(earlier: Floats, later: Floats, echo: float) -> Floats:
    both = combine(earlier, later, echo)
    return both - both.item(-1)


def _fit_weights(own: list[tuple[Floats, Trial]], start: Calibration) -> Calibration:
    """`own` has each attempt on one channel, after its candidates' shares."""
    from scipy.optimize import minimize

    shares = np.array([each for each, _ in own])
    features = np.concatenate([trial.features for _, trial in own])
    # A novel value's features: the confidence's weight is shared, and the last two are its own.
    novel_features = np.zeros((len(own), len(NAMES) + 2))
    novel_features[:, [1, -2, -1]] = [(t.features[0, 1], 1, t.complete) for _, t in own]
    origin = np.array([*start.vector(), start.novel, start.complete])
    known, literal = shares[:, 0] > 0, np.array([trial.literal for _, trial in own])
    as_said = literal[:, 0] > 0
    listed, unlisted = (1 - NOVEL) * known, np.where(known, NOVEL, 1.0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.minimum(features @ weights[:-2], MAX_SCORE)).reshape(shares.shape)
        novel, masses = np.exp(novel_features @ weights), (1 - NOVEL) * shares * odds
        said = literal * odds  # the true value is novel only when it is taken out
        rivals = 1 + NOVEL * (novel + said[:, 1:].sum(axis=1)) + masses[:, 1:].sum(axis=1)
        total, without = rivals + masses[:, 0], rivals + NOVEL * said[:, 0]
        own = np.where(as_said, said[:, 0], 1 + novel)
        value = listed @ np.log(total / (1 + odds[:, 0])) + unlisted @ np.log(without / own)

        both = listed / total + unlisted / without
        slopes = (masses + NOVEL * said) * both[:, None]
        slopes[:, 0] = listed * (masses[:, 0] / total - odds[:, 0] / (1 + odds[:, 0]))
        slopes[:, 0] += unlisted * (NOVEL * said[:, 0] / without - as_said)
        gradient = (novel * (NOVEL * both - unlisted * ~as_said / own)) @ novel_features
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
    """The chance of erring afresh under which the true values are likeliest."""
    choices = np.linspace(0, MOST_REPEAT, 17)
    ratios = [_log_ratios(example, channels, choices) for example in examples if example.shares[0]]
    return round(float(choices[np.sum(ratios, axis=0).argmax()]), 2)
