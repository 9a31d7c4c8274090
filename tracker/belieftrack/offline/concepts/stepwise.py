"""The paper's logits, fitted with statsmodels a term at a time until BIC stops falling."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from statsmodels.base.model import LikelihoodModel
from statsmodels.tools.sm_exceptions import ConvergenceWarning

from belieftrack.concepts.glm import CONSTANT, Term, tabulate
from belieftrack.concepts.packing import Indexes
from belieftrack.offline.concepts.updates import Update, starts
from belieftrack.packed import Floats

RIDGE = 0.01  # a faint prior on each weight, which keeps it finite where outcomes are separable
SHORTLIST, MAX_TERMS = 24, 60


class Choices(NamedTuple):
    """Updates as a table with a row for each outcome. `chosen` is 1 at the true ones."""

    table: Floats
    chosen: Floats
    bounds: Indexes

    @classmethod
    def of(cls, updates: Sequence[Update], features: int) -> "Choices":
        tables = [tabulate(np.array(u.initial), u.facts, features) for u in updates]
        bounds = starts(map(len, tables))
        chosen = np.zeros(bounds[-1])
        chosen[bounds[:-1] + np.array([update.truth for update in updates], np.intp)] = 1
        return cls(np.concatenate(tables), chosen, bounds)

    def only(self, kept: NDArray[np.bool_]) -> "Choices":
        sizes = np.diff(self.bounds)
        rows = np.repeat(kept, sizes)
        return Choices(self.table[rows], self.chosen[rows], starts(sizes[kept]))

    def sum(self, values: Floats) -> Floats:
        """Over each update's outcomes."""
        return np.add.reduceat(values, self.bounds[:-1])

    def spread(self, values: Floats) -> Floats:
        return np.repeat(values, np.diff(self.bounds), axis=0)

    def softmax(self, scores: Floats) -> Floats:
        odds = np.exp(scores - self.spread(np.maximum.reduceat(scores, self.bounds[:-1])))
        return np.asarray(odds / self.spread(self.sum(odds)))

    def information(self, design: Floats, p: Floats) -> Floats:
        weighted = design * p[:, None]
        means = self.sum(weighted)
        return np.asarray(design.T @ weighted - means.T @ means + RIDGE * np.eye(design.shape[1]))

    def design(self, terms: Sequence[tuple[int, int]]) -> Floats:
        features, times = np.array(terms, np.intp).reshape(-1, 2).T
        return np.asarray(self.table[:, features] * self.table[:, times])


class MultinomialLogit(LikelihoodModel):  # type: ignore[misc]
    """The likelihood of statsmodels' `ConditionalLogit`, without its Python loop over groups."""

    def __init__(self, choices: Choices, design: Floats) -> None:
        super().__init__(choices.chosen, design, hasconst=False)
        self.choices = choices

    def predict(self, params: Floats, *_: Any) -> Floats:
        return self.choices.softmax(self.exog @ params)

    def loglike(self, params: Floats) -> float:
        p = np.maximum(self.predict(params)[self.endog > 0], 1e-300)
        return float(np.log(p).sum() - RIDGE * params @ params / 2)

    def score(self, params: Floats) -> Floats:
        return np.asarray(self.exog.T @ (self.endog - self.predict(params)) - RIDGE * params)

    def hessian(self, params: Floats) -> Floats:
        return -self.choices.information(self.exog, self.predict(params))

    def maximise(self, start: Floats) -> Floats:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            options = {"min_method": "trust-exact", "gtol": 1e-6, "initial_trust_radius": 4.0}
            fit = self.fit(start, "minimize", disp=False, skip_hessian=True, **options)
        return np.asarray(fit.params)


def select_terms(choices: Choices, names: Sequence[str], allowed: Sequence[int]) -> list[Term]:
    """Add the term that promises most, for as long as it is worth its price under BIC."""
    table, firsts = choices.table, choices.table[choices.bounds[:-1]]
    varies = (table != choices.spread(firsts)).any(axis=0)
    own = [feature for feature in allowed if varies[feature]]
    shared = [CONSTANT, *[f for f in allowed if not varies[f] and firsts[:, f].any()]]
    of_outcome, of_update = table[:, own], firsts[:, shared]
    terms: list[tuple[int, int]] = []
    weights, price = np.zeros(0), np.log(len(firsts)) / 2
    p = choices.softmax(np.zeros(len(table)))
    likelihood = np.log(p[choices.chosen > 0]).sum()
    while len(terms) < MAX_TERMS:
        # Each term's score test as if it stood alone, and then, for the best, beside the others.
        residual, weighted = choices.chosen - p, of_outcome * p[:, None]
        slopes = choices.sum(of_outcome * residual[:, None]).T @ of_update
        variances = choices.sum(weighted * of_outcome) - choices.sum(weighted) ** 2
        promise = slopes**2 / (variances.T @ of_update**2 + RIDGE)
        best = np.argsort(-promise, axis=None, kind="stable")[: SHORTLIST + len(terms)]
        pairs = [(own[at // len(shared)], shared[at % len(shared)]) for at in best.tolist()]
        if not (shortlist := [pair for pair in pairs if pair not in terms][:SHORTLIST]):
            break
        design, held = choices.design(terms + shortlist), len(terms)
        information = choices.information(design, p)
        cross = information[:held, held:]
        explained = (cross * np.linalg.solve(information[:held, :held], cross)).sum(axis=0)
        gains = (residual @ design[:, held:]) ** 2 / (information.diagonal()[held:] - explained)
        term = shortlist[int(gains.argmax())]
        model = MultinomialLogit(choices, choices.design([*terms, term]))
        fitted = model.maximise(np.append(weights, 0.0))
        if model.loglike(fitted) - likelihood <= price:
            break
        terms.append(term)
        weights, likelihood, p = fitted, model.loglike(fitted), model.predict(fitted)
    return [
        Term(round(float(weight), 4), names[feature], names[times] if times != CONSTANT else "")
        for weight, (feature, times) in zip(weights, terms, strict=True)
    ]
