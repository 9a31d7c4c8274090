"""Fitting the network by gradient descent through whole calls.

At run time the network's input is its own output, so it is trained that way: each concept's chain
of updates is run forwards from "unstated", and the error of every turn is carried back along it.
"""

from typing import cast

import numpy as np
from numba import njit

from belieftrack.compiled import F, compiled
from belieftrack.concepts.hypotheses import FIRST, UNSTATED
from belieftrack.concepts.inputs import FLOOR, LOG_RANGE, expand
from belieftrack.concepts.network import (
    BIAS,
    ENTER,
    FEATURES,
    KEEP,
    OWN,
    POOLED,
    WIDTH,
    add,
    forward,
)
from belieftrack.concepts.packing import Indexes, Singles
from belieftrack.concepts.vocabulary import BELIEF, GRADED, IS_UNSTATED
from belieftrack.offline.concepts.updates import Updates
from belieftrack.offline.progress import Progress, quietly
from belieftrack.packed import Floats

BATCH, DECAY, CLIP = 32, 0.3, 5.0
DAMPING = 1e-3  # keeps rare features from taking full steps
TINY, SEED = 1e-9, 0


def _vectorised(function: F) -> F:
    """Sums may be reordered, which is faster. Only training can afford that."""
    return cast(F, njit(cache=True, fastmath=True, error_model="numpy")(function))


def new_weights(features: int) -> Singles:
    """Features that no call has stay at zero, and so do nothing."""
    weights, rng = np.zeros((FEATURES + features, WIDTH), np.float32), np.random.default_rng(SEED)
    weights[:BIAS] = rng.normal(0, WIDTH**-0.5, (BIAS, WIDTH))
    weights[KEEP:FEATURES] = rng.normal(0, 0.05, (2, WIDTH))
    for feature in (BELIEF, BELIEF + GRADED, *range(IS_UNSTATED, IS_UNSTATED + FIRST + 1)):
        weights[FEATURES + feature] = rng.normal(0, 0.3, WIDTH)
    return weights


def descend(
    weights: Singles,
    updates: Updates,
    dropout: Floats,
    epochs: int,
    rate: float,
    progress: Progress = quietly,
) -> Singles:
    """AdamW with a rate that falls to zero. `dropout` is each feature's chance to be hidden."""
    weights, rng = weights.copy(), np.random.default_rng(SEED)
    gradient, mean, square = (np.zeros_like(weights) for _ in range(3))
    chains = len(updates.chain_starts) - 1
    batches = max(chains // BATCH, 1)
    chances = dropout[updates.facts[1::3].astype(np.intp)]
    for epoch in progress(range(epochs), "Fitting the network"):
        facts = updates.facts.copy()
        facts[2::3] *= rng.random(len(chances)) >= chances
        shown = updates._replace(facts=facts)
        for number, batch in enumerate(np.array_split(rng.permutation(chains), batches)):
            step = epoch * batches + number + 1
            add_gradient(weights, shown, batch, gradient)
            left = 1 - step / (epochs * batches + 1)
            _adam(weights, gradient, mean, square, step, rate * left * min(step / 50, 1))
    return weights


@compiled
def add_gradient(weights: Singles, updates: Updates, chains: Indexes, gradient: Singles) -> float:
    """Add the gradient of these chains' negative log-likelihood, and give that."""
    rows, starts, loss = updates.row_starts, updates.fact_starts, 0.0
    for chain in chains:
        begin, end = updates.chain_starts[chain], updates.chain_starts[chain + 1]
        base, size = rows[begin], rows[end] - rows[begin]
        layers = np.zeros((2, size + end - begin, WIDTH), np.float32)
        terms, totals = np.empty((size, 2)), np.zeros(end - begin)
        before, after, pull = np.zeros(size), np.empty(size), np.zeros(size)
        heirs, truths = updates.heirs[base : base + size], updates.truths[base : base + size]
        before[UNSTATED] = 1.0
        inputs = []
        for step in range(end - begin):
            low, high = rows[begin + step] - base, rows[begin + step + 1] - base
            facts = updates.facts[starts[begin + step] : starts[begin + step + 1]]
            inputs.append(expand(before[low:high], facts))
            own = slice(low + step, high + step + 1)
            forward(weights, inputs[step], layers[0][own], layers[1][own], terms[low:high])
            for row in range(low, high):
                after[row] = before[row] * terms[row, 0] + terms[row, 1]
                totals[step] += after[row]
            for row in range(low, high):
                after[row] /= totals[step]
                loss -= truths[row] * np.log(after[row] + TINY)
                if high < size:
                    before[high + heirs[row]] += after[row]
        # `pull` is the loss's derivative by each belief after an update, and then by that before.
        for step in range(end - begin - 1, -1, -1):
            low, high = rows[begin + step] - base, rows[begin + step + 1] - base
            average = 0.0
            for row in range(low, high):
                pull[row] = pull[high + heirs[row]] if high < size else 0.0
                pull[row] -= truths[row] / (after[row] + TINY)
                average += pull[row] * after[row]
            for row in range(low, high):
                share = (pull[row] - average) / totals[step]
                pull[row] = share * terms[row, 0]
                terms[row, 0] *= share * before[row]
                terms[row, 1] *= share
            own = slice(low + step, high + step + 1)
            _backward(
                weights,
                before[low:high],
                inputs[step],
                layers[0][own],
                layers[1][own],
                terms[low:high],
                pull[low:high],
                gradient,
            )
    return loss


@_vectorised
def _dot(left: Singles, row: int, right: Singles, line: int) -> np.float32:
    total = np.float32(0)
    for unit in range(WIDTH):
        total += left[row, unit] * right[line, unit]
    return total


@compiled
def _backward(
    weights: Singles,
    belief: Floats,
    inputs: Floats,
    first: Singles,
    second: Singles,
    by_term: Floats,
    by_belief: Floats,
    gradient: Singles,
) -> None:
    """The reverse of `forward`, from the derivatives by each outcome's keep and enter."""
    count = len(belief)
    by_first, by_second = np.zeros_like(first), np.zeros_like(second)
    for row in range(count):
        keep, enter = np.float32(by_term[row, 0]), np.float32(by_term[row, 1])
        for unit in range(WIDTH):
            if second[row, unit] > 0:
                gradient[KEEP, unit] += keep * second[row, unit]
                gradient[ENTER, unit] += enter * second[row, unit]
                by_second[row, unit] = keep * weights[KEEP, unit] + enter * weights[ENTER, unit]
        add(by_second, count, by_second, row, 1.0)
        for unit in range(WIDTH):
            if first[row, unit] > 0:
                add(gradient, OWN + unit, by_second, row, first[row, unit])
                by_first[row, unit] = _dot(by_second, row, weights, OWN + unit)
    add(gradient, BIAS, by_second, count, 1.0)
    for unit in range(WIDTH):
        if first[count, unit] > 0:
            add(gradient, POOLED + unit, by_second, count, first[count, unit])
            row = 0
            while first[row, unit] != first[count, unit]:
                row += 1
            by_first[row, unit] += _dot(by_second, count, weights, POOLED + unit)
    plain, logged = FEATURES + BELIEF, FEATURES + BELIEF + GRADED
    for row in range(count):
        add(by_first, count, by_first, row, 1.0)
        by_belief[row] += _dot(by_first, row, weights, plain)
        by_belief[row] += _dot(by_first, row, weights, logged) / (belief[row] + FLOOR) / LOG_RANGE
    for at in range(len(inputs)):
        add(gradient, FEATURES + int(inputs[at, 1]), by_first, int(inputs[at, 0]), inputs[at, 2])


@_vectorised
def _adam(
    weights: Singles, gradient: Singles, mean: Singles, square: Singles, step: int, rate: float
) -> None:
    """One step, which also clears the gradient."""
    w, g, m, v = weights.ravel(), gradient.ravel(), mean.ravel(), square.ravel()
    norm = np.float32(0)
    for i in range(len(g)):
        norm += g[i] * g[i]
    scale = np.float32(min(1 / BATCH, CLIP / (np.sqrt(norm) + TINY)))
    stride = np.float32(rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
    shrink, tiny = np.float32(1 - rate * DECAY), np.float32(1e-20)
    for i in range(len(w)):
        pull = g[i] * scale + tiny
        m[i] += np.float32(0.1) * (pull - m[i])
        v[i] += np.float32(0.001) * (pull * pull + tiny - v[i])
        w[i] = w[i] * shrink - stride * m[i] / (np.sqrt(v[i]) + np.float32(DAMPING))
        g[i] = 0
