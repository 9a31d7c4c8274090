"""The fitting routines against independent oracles."""

import numpy as np
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

from belieftrack.concepts import HEURISTIC
from belieftrack.concepts.network import FEATURES, KEEP, OWN, POOLED
from belieftrack.concepts.vocabulary import BELIEF, FIXED, GRADED, PARSED
from belieftrack.offline.concepts.descent import add_gradient, new_weights
from belieftrack.offline.concepts.fit import Lessons
from belieftrack.offline.concepts.practice import practice_calls
from belieftrack.offline.concepts.stepwise import Choices, MultinomialLogit, select_terms
from belieftrack.offline.concepts.updates import flatten

NAMES = ["constant", "useful", "noise", "partner", "context"]


def choices(count, scores):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(count, 3, len(NAMES)))
    table[:, :, 0], table[:, :, 4] = 1, table[:, :1, 4]
    chosen = np.eye(3)[(scores(table) + rng.gumbel(size=(count, 3))).argmax(axis=1)]
    return Choices(table.reshape(-1, len(NAMES)), chosen.ravel(), np.arange(count + 1) * 3)


def test_the_logit_is_statsmodels_conditional_logit():
    data = choices(200, lambda x: x[..., 1] - x[..., 3])
    design = data.table[:, 1:4]
    theirs = ConditionalLogit(data.chosen, design, groups=np.arange(600) // 3).fit(disp=False)
    assert MultinomialLogit(data, design).maximise(np.zeros(3)) == pytest.approx(
        theirs.params, abs=0.005
    )


def test_stepwise_selection_recovers_known_terms_and_no_others():
    data = choices(3_000, lambda x: 1.5 * x[..., 1] - x[..., 3] * x[..., 4])
    found = {
        (term.feature, term.times): term.weight for term in select_terms(data, NAMES, range(1, 5))
    }
    assert found == pytest.approx({("useful", ""): 1.5, ("partner", "context"): -1.0}, abs=0.1)


def test_perfect_separation_gives_finite_weights():
    first, *_ = select_terms(choices(200, lambda x: 1e9 * x[..., 1]), NAMES, range(1, 5))
    assert first.feature == "useful"
    assert 3 < first.weight < 100


def test_the_gradient_through_whole_calls_matches_finite_differences():
    updates = flatten(Lessons(*practice_calls(4), lexicon=False).roll_out(HEURISTIC))
    chains, rng = np.arange(len(updates.chain_starts) - 1), np.random.default_rng(0)
    weights = new_weights(len(FIXED))
    weights += rng.normal(0, 0.05, weights.shape)
    gradient = np.zeros_like(weights)
    add_gradient(weights, updates, chains, gradient)
    rows = [slice(OWN, POOLED), slice(POOLED, KEEP), slice(KEEP, FEATURES)]
    for block in [*rows, FEATURES + PARSED, FEATURES + BELIEF + GRADED]:
        step = np.zeros_like(weights)
        step[block] = 1e-3 * gradient[block] / np.linalg.norm(gradient[block])
        up, down = (
            add_gradient(w, updates, chains, step.copy()) for w in (weights + step, weights - step)
        )
        assert (up - down) / 2 == pytest.approx((step * gradient).sum(), rel=0.02)
