"""The weights under which the true values are likeliest among their rivals."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from belieftrack.evidence import Likelihood
from belieftrack.evidence.combining import pool
from belieftrack.matching import Matcher, TextModel
from belieftrack.matching.matcher import MAX_SCORE
from belieftrack.matching.model import NAMES, Calibration
from belieftrack.offline.text.examples import Example, Trial, trial_of
from belieftrack.packed import Floats
from belieftrack.slot_types import Channel

LEAST_EXAMPLES = 30  # a channel with fewer keeps its default
LEAST_SEEN = 3  # a confusion that fewer true values had gets no weight of its own
PULL, CONFUSION_PULL = 4.0, 0.7  # towards the starting weights, in examples' worth
ROUNDS = 2  # what is learned of confusions changes the alignments and the proposals
# Labels hold few strangers, so they flatter the worth of a further attempt. They also hold few
# attempts that disagree, which is where it has most.
LEAST_REPEAT, MOST_REPEAT = 0.3, 0.8
CONTRADICTED = -1.0  # a log likelihood ratio
# An error never counts for a value, nor agreement against it, whatever a sample suggests. And clear
# spelling must win even where a corpus has no rare name to show it.
_BOUNDS = {
    "bias": (-20.0, 20.0),
    "clear": (0.5, 1.0),
    "free": (1.0, 1.0),
    "rarity": (0.0, 0.3),
    "lone": (0.0, 0.7),
    "surprise": (0.0, 1.0),
} | dict.fromkeys(("confidence", "information", "exact", "sole", "rank", "support"), (0.0, 20.0))
_USUAL_UNPROPOSED = -3.0

Channels = dict[Channel, Calibration]


def fit(examples: list[Example], start: Channels, kept: Sequence[str] = ()) -> TextModel | None:
    """Refit each channel that has enough examples, staying near `start` where they say little.

    The features that are `kept` stay as `start` has them.
    """
    examples, fitted = _credible(examples, start), Channels()
    for _ in range(ROUNDS):
        matchers = {known: Matcher(known, start | fitted) for known in {e.known for e in examples}}
        for channel, calibration in start.items():
            own = [(e, heard) for e in examples for heard in e.heard if heard.channel == channel]
            if len(own) >= LEAST_EXAMPLES:
                trials = [trial_of(each, heard, matchers[each.known]) for each, heard in own]
                fitted[channel] = _fit_weights(trials, calibration, channel, kept)
    for channel in fitted:
        alike = (e._replace(heard=[h for h in e.heard if h.channel == channel]) for e in examples)
        repeated = [each for each in alike if each.heard[1:]]
        for name, is_known in (("repeat", True), ("repeat_new", False)):
            if (
                len(some := [e for e in repeated if bool(e.known.size) == is_known])
                >= LEAST_EXAMPLES
            ):
                share = _fit_repeat(some, start | fitted, MOST_REPEAT if is_known else 0.95)
                fitted[channel] = replace(fitted[channel], **{name: share})
    return TextModel(fitted) if fitted else None


def _credible(examples: list[Example], channels: Channels) -> list[Example]:
    """Leave out calls whose label two slots contradict: someone else's details were given.

    Kept in, they would teach that a clearly heard value is often no evidence at all.
    """
    against: Counter[str] = Counter()
    for example in examples:
        against[example.dialog_id] += _log_ratios(example, channels, [0.5])[0] < CONTRADICTED
    return [example for example in examples if against[example.dialog_id] < 2]


def _log_ratios(example: Example, channels: Channels, repeats: list[float]) -> list[float]:
    """How much likelier the attempts make the true value, under each share for repeats."""
    known, matcher = example.known, Matcher(example.known, channels)
    named = [*chain(*(each.likelihood.named for each in example.heard))]
    keys = dict(zip(known.type.keys(named).split("\n"), named, strict=False))
    true = example.true if known.size else keys.get(known.type.key(example.true))
    values = [*dict.fromkeys(filter(None, [true, *named]))]
    heard = []
    for each in example.heard:
        assert each.attempt is not None
        matches = matcher.match(each.attempt, values)
        priors, novel = known.priors(matches.values)
        best = max((priors * np.exp(matches.scores))[novel], default=0.0)
        likelihood = Likelihood(
            matches.ratios(), novel=1 + np.exp(matcher.novel(each.attempt, best))
        )
        heard.append(replace(each, likelihood=likelihood, change=0.0))
    pooled = [pool([replace(each, echo=1 - repeat) for each in heard], known) for repeat in repeats]
    # A new value that nobody proposed has the ratio of all such.
    return [
        np.log((each.ratio(true) if true else each.novel) / each.posterior(known)[0])
        for each in pooled
    ]


def _fit_repeat(examples: list[Example], channels: Channels, most: float) -> float:
    """The chance of erring afresh under which the true values are likeliest."""
    choices = np.linspace(LEAST_REPEAT, most, 8).round(2).tolist()
    ratios = [_log_ratios(example, channels, choices) for example in examples]
    return float(choices[np.sum(ratios, axis=0).argmax()])


def _fit_weights(
    trials: list[Trial], start: Calibration, channel: Channel, kept: Sequence[str]
) -> Calibration:
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    features = np.concatenate([trial.features for trial in trials])
    features = np.pad(features, ((0, 0), (0, len(NAMES) - features.shape[1])))
    used = np.concatenate([trial.confusions for trial in trials])
    offsets = np.cumsum([0, *(len(trial.features) for trial in trials)])
    contests = [
        (t.attempt, at, c)
        for t, at in zip(trials, offsets, strict=False)
        for c in t.contests
        if len(c.rows)
    ]
    truths = np.unique([at + contest.rows[0] for _, at, contest in contests if contest.has_true])
    seen = np.flatnonzero(np.bincount(used[truths.astype(int)].ravel()) >= LEAST_SEEN)
    places = np.union1d(seen[seen > 0], [*start.confusions]).astype(np.int64)
    lines, columns = np.nonzero(np.isin(used, places))
    counts = csr_array(
        (np.ones(len(lines)), (lines, np.searchsorted(places, used[lines, columns]))),
        shape=(len(used), len(places)),
    )

    rows = np.concatenate([at + contest.rows for _, at, contest in contests])
    priors, novel = (
        np.concatenate([getattr(c, name) for *_, c in contests]) for name in ("priors", "novel")
    )
    weight, has_true, novel_prior = np.array(
        [(c.weight, c.has_true, c.novel_prior) for *_, c in contests]
    ).T
    sizes = [len(contest.rows) for *_, contest in contests]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    sureness, complete, free = np.array(
        [(a.sureness, a.complete, max(a.free, default=0.0)) for a, *_ in contests]
    ).T
    dense = len(NAMES)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights[:dense].astype(np.float32) + counts @ weights[dense + 3 :]
        masses = priors * np.exp(np.minimum(scores[rows], MAX_SCORE))
        base, whole, unproposed = weights[dense : dense + 3]
        unnamed = novel_prior * np.exp(base + whole * complete + weights[1] * sureness + free)
        best = np.maximum.reduceat(masses * novel, firsts)
        near = np.exp(unproposed - sureness) * best
        total = 1 + np.add.reduceat(masses, firsts) + unnamed + near
        own = np.where(has_true, priors[firsts] + masses[firsts], novel_prior + unnamed + near)

        on_rest = weight * (1 / total - (1 - has_true) / own)
        slopes = masses * (weight / total)[owner]
        slopes[firsts] -= weight * has_true * masses[firsts] / own
        is_best = (masses * novel == best[owner]).astype(float)
        slopes += is_best * (on_rest * near / np.add.reduceat(is_best, firsts))[owner]
        by_row = np.bincount(rows, slopes, len(scores))
        rest = [on_rest @ unnamed, on_rest * unnamed @ complete, on_rest @ near]
        gradient = np.concatenate([by_row.astype(np.float32) @ features, rest, by_row @ counts])
        gradient[1] += on_rest * unnamed @ sureness
        gap = weights - origin
        return weight @ np.log(total / own) + pulls * gap @ gap / 2, gradient + pulls * gap

    unproposed = _USUAL_UNPROPOSED if start.unproposed is None else start.unproposed
    origin = np.array(
        [*start.vector, start.novel, start.complete, unproposed, *start.table[places]]
    )
    pulls = np.repeat([PULL, CONFUSION_PULL], [dense + 3, len(places)])
    bounds = [_BOUNDS.get(name.removeprefix("sound_"), (-20, 0)) for name in NAMES]
    if channel not in ("name", "phrase", "spelled"):
        # Or else what is fitted on short values would be wrong for long ones.
        bounds[NAMES.index("information")] = (1, 1)
    for name in kept:
        bounds[NAMES.index(name)] = (start.weights.get(name, 0.0),) * 2
    bounds += [(-20, 20), (0, 20), (-20, 0), *[(-4, 4)] * len(places)]
    best = minimize(
        loss, origin, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 120}
    ).x
    named = {name: w for name, w in zip(NAMES, best.round(3).tolist(), strict=False) if w}
    base, whole, unproposed = best[dense : dense + 3].round(3).tolist()
    confusions = dict(zip(places.tolist(), best[dense + 3 :].round(1).tolist(), strict=True))
    confusions = {place: weight for place, weight in confusions.items() if weight}
    return replace(
        start,
        weights=named,
        novel=base,
        complete=whole,
        unproposed=unproposed,
        confusions=confusions,
    )
