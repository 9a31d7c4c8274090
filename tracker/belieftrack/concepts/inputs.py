"""Facts and the initial belief, as the numbers that a model weighs."""

from math import log1p

import numpy as np

from belieftrack.compiled import compiled, inlined
from belieftrack.concepts.hypotheses import FIRST
from belieftrack.concepts.vocabulary import BELIEF, GRADED, IS_UNSTATED, UNKNOWN
from belieftrack.packed import Floats

FLOOR = 1e-3  # the logarithmic scale flattens out below this
LOG_RANGE = log1p(1 / FLOOR)


@compiled
def expand(belief: Floats, facts: Floats) -> Floats:
    """A line of (outcome, feature, value) for every input that is not zero."""
    inputs, count = np.empty((3 * len(belief) + 2 * len(facts) // 3, 3)), 0
    for row in range(len(belief)):
        count = _put(inputs, count, row, IS_UNSTATED + min(row, FIRST), 1.0)
        count = _put(inputs, count, row, BELIEF, belief[row])
    for at in range(0, len(facts), 3):
        count = _put(inputs, count, facts[at], facts[at + 1], facts[at + 2])
    return inputs[:count]


@inlined
def _put(inputs: Floats, at: int, row: float, feature: float, value: float) -> int:
    if feature == UNKNOWN or value == 0:
        return at
    inputs[at, 0], inputs[at, 1], inputs[at, 2] = row, feature, value
    if feature > GRADED:
        return at + 1
    # The scale runs from 0 to 1, so that an absent fact is a zero on it too.
    logged = log1p(value / FLOOR) / LOG_RANGE
    inputs[at + 1, 0], inputs[at + 1, 1], inputs[at + 1, 2] = row, feature + GRADED, logged
    return at + 2
