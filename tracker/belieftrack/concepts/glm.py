"""The paper's model: a multinomial logit over the outcomes, one for each type of system action.

A term is a feature of an outcome, alone or times a second feature. Hypotheses share their weights.
"""

import numpy as np
from msgspec import Struct

from belieftrack.concepts.inputs import expand
from belieftrack.concepts.vocabulary import UNKNOWN, Vocabulary
from belieftrack.packed import Floats

CONSTANT = UNKNOWN  # no input has that number, so its column is free to hold ones


class Term(Struct, frozen=True, omit_defaults=True):
    weight: float
    feature: str
    times: str = ""


def tabulate(belief: Floats, facts: Floats, features: int) -> Floats:
    """Every feature's value for each outcome."""
    rows, columns, values = expand(belief, facts).T
    table = np.zeros((len(belief) + 1, features))
    np.add.at(table, (rows.astype(np.intp), columns.astype(np.intp)), values)
    table[-1, CONSTANT] = 1.0
    return np.asarray(table[:-1] + table[-1])


class Logit:
    def __init__(self, terms: list[Term], numbers: Vocabulary) -> None:
        self._size = len(numbers)
        self._weights = np.array([term.weight for term in terms])
        self._features = np.array([numbers[term.feature] for term in terms], np.intp)
        self._times = np.array([numbers[term.times] for term in terms], np.intp)

    def predict(self, belief: list[float], facts: list[float]) -> list[float]:
        table = tabulate(np.array(belief), np.array(facts, float), self._size)
        scores = (table[:, self._features] * table[:, self._times] * self._weights).sum(axis=1)
        odds = np.exp(scores - scores.max())
        return list(map(float, odds / odds.sum()))
