"""The one rule by which observations are pooled.

Channels err apart, so between them likelihoods multiply. Within one, an attempt may only repeat the
last one's error. So whatever two attempts both hold against a value is counted twice only with the
chance that the second erred afresh. Two views of one utterance are the case in which it never did.

The work is done on *gains*: log likelihood ratios against a value of which nothing was heard.
"""

from functools import reduce
from itertools import chain, groupby
from math import log, log1p

import numpy as np

from belieftrack.evidence.likelihood import Likelihood
from belieftrack.evidence.observations import Observation
from belieftrack.matching.values import SlotValues
from belieftrack.packed import Floats

# A line of gains has the known values that are not named, the novel ones, and then the named.
UNNAMED, NOVEL, NAMED = range(3)
_BEHIND = 3.0
_MOST_GAIN = 300.0  # so that ratios stay finite


def combine(earlier: Floats, later: Floats, echo: float | Floats) -> Floats:
    """The gains under both of two lines, of which the later repeats errors with chance `echo`."""
    common = np.minimum(earlier, later)
    against_both = np.minimum(earlier.max() - earlier, later.max() - later)
    # Attempts that favour different values share no error, however much each holds against a third.
    # Nor do those that only agree on its being some new value.
    favoured = max(common[NAMED:].max(initial=0.0), common.item(UNNAMED))
    shared = np.minimum(against_both, np.maximum(favoured - common, 0.0))
    both: Floats = earlier + later + np.log1p(echo * np.expm1(shared))
    return both


def pool(observations: list[Observation], known: SlotValues) -> Likelihood:
    if len(observations) == 1:
        return observations[0].likelihood
    values = list(dict.fromkeys(chain(*(each.likelihood.named for each in observations))))
    total, channels, lines = np.zeros(NAMED + len(values)), dict[str, Floats](), []
    for _, group in groupby(
        observations, lambda each: (each.turn, each.gives_value or each.channel)
    ):
        views = list(group)
        each_view = [_line(each.likelihood, values) for each in views]
        lines.append(line := reduce(lambda one, other: _level(combine(one, other, 1.0)), each_view))
        channel, step = views[-1].channel, line
        if channel in channels:
            echo = _echoes(views[-1], channels[channel], line, values, known)
            step = combine(channels[channel], line, echo) - channels[channel]
        channels[channel] = _level(channels.get(channel, 0.0) + step)
        if change := max(each.change for each in views):
            # A new value is drawn from the prior, and only this turn bears on it.
            afresh = log(change * _likelihood(total, values).posterior(known)[0]) + line
            step = np.logaddexp(log1p(-change) + step, afresh - total)
        total = _level(total + step)
        if change:  # an attempt cannot repeat what has been given up
            channels = {name: np.minimum(each, total.clip(0)) for name, each in channels.items()}
    # The novel values that fit one attempt fit another only so far as some named value does.
    apart = np.array(lines)
    together = (total - apart.max(axis=0))[NAMED:].max(initial=0.0)
    total[NOVEL] = min(total[NOVEL], np.logaddexp.reduce(apart[:, NOVEL]) + together)
    return _likelihood(total, values)


def _echoes(
    view: Observation, earlier: Floats, later: Floats, values: list[str], known: SlotValues
) -> float | Floats:
    """For each value, the chance that text which errs on it does so as it did before."""
    if not (view.attempt and view.echo and values):
        return view.echo
    echoes, leader = np.full(len(later), view.echo), (earlier + later)[NAMED:].argmax()
    if view.channel == known.type.name and known.type.by_sound:
        # However often a name is said, it tells no more of how it is spelled.
        name, alike = values[leader], known.type.sound_alike
        echoes[NAMED:][[value != name and alike(value, name) for value in values]] = 1.0
    if not known.size and later[NAMED + leader] < later.max() - _BEHIND:
        # What only half fits the leader fits the values that are near to it just as well.
        echoes[NOVEL] = 1.0
    return echoes


def _line(likelihood: Likelihood, values: list[str]) -> Floats:
    floor, named = likelihood.floor, likelihood.named
    line = np.array([floor, likelihood.novel * floor, *[named.get(v, floor) for v in values]])
    gains: Floats = np.log(line / floor)
    return gains


def _likelihood(line: Floats, values: list[str]) -> Likelihood:
    _, novel, *named = np.exp(line).tolist()
    return Likelihood(dict(zip(values, named, strict=True)), 1.0, novel)


def _level(line: Floats) -> Floats:
    level: Floats = np.maximum(line - line.item(UNNAMED), -_MOST_GAIN)
    if (excess := level.max() - _MOST_GAIN) > 0:
        level -= level.clip(0, excess)  # the leaders keep their distances
    return level
