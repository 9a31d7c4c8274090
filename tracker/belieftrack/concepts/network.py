"""A small network with the shape of a Bayes filter.

Each outcome's facts pass through one layer, the outcomes are pooled so that each sees its rivals,
and a second layer gives every outcome two numbers:

    new belief  ∝  old belief · exp(keep)  +  exp(enter)

`keep` weighs the turn as evidence on what was believed, and `enter` is the chance that the caller
has only now given the value. All hypotheses share the weights, so any m and n will do.
"""

from math import exp

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.concepts.hypotheses import UNSTATED
from belieftrack.concepts.inputs import expand
from belieftrack.concepts.packing import Singles
from belieftrack.packed import Floats

# The weights are one matrix of WIDTH columns: these blocks of rows, then a row for each feature.
WIDTH = 64
OWN, POOLED = 0, WIDTH
BIAS, KEEP, ENTER, FEATURES = range(2 * WIDTH, 2 * WIDTH + 4)
LIMIT = 30.0


@inlined
def add(target: Singles, row: int, source: Singles, line: int, factor: float | np.float32) -> None:
    """target[row] += factor * source[line]"""
    scale = np.float32(factor)
    for unit in range(WIDTH):
        target[row, unit] += scale * source[line, unit]


@compiled
def forward(
    weights: Singles, inputs: Floats, first: Singles, second: Singles, terms: Floats
) -> None:
    """Fill both layers, which come as zeros, and each outcome's exp(keep) and exp(enter).

    A layer has a row for each outcome, and a last one, where SHARED points, for what they share.
    """
    count = len(terms)
    for at in range(len(inputs)):
        add(first, int(inputs[at, 0]), weights, FEATURES + int(inputs[at, 1]), inputs[at, 2])
    for row in range(count):
        add(first, row, first, count, 1.0)
    add(second, count, weights, BIAS, 1.0)
    for unit in range(WIDTH):
        pooled = np.float32(0)
        for row in range(count):
            pooled = max(pooled, first[row, unit])
        first[count, unit] = pooled
        if pooled > 0:
            add(second, count, weights, POOLED + unit, pooled)
    for row in range(count):
        add(second, row, second, count, 1.0)
        for unit in range(WIDTH):
            if first[row, unit] > 0:
                add(second, row, weights, OWN + unit, first[row, unit])
        keep = enter = np.float32(0)
        for unit in range(WIDTH):
            active = max(second[row, unit], np.float32(0))
            keep += active * weights[KEEP, unit]
            enter += active * weights[ENTER, unit]
        terms[row, 0] = exp(min(max(float(keep), -LIMIT), LIMIT))
        terms[row, 1] = 0.0 if row == UNSTATED else exp(min(max(float(enter), -LIMIT), LIMIT))


@compiled
def predict(weights: Singles, packed: bytes, count: int) -> Floats:
    """The new belief. `packed` holds `count` initial beliefs and then the facts."""
    numbers = np.frombuffer(packed, np.float64)
    layers, terms = np.zeros((2, count + 1, WIDTH), np.float32), np.empty((count, 2))
    forward(weights, expand(numbers[:count], numbers[count:]), layers[0], layers[1], terms)
    belief, total = np.empty(count), 0.0
    for row in range(count):
        belief[row] = numbers[row] * terms[row, 0] + terms[row, 1]
        total += belief[row]
    for row in range(count):
        belief[row] /= total
    return belief
