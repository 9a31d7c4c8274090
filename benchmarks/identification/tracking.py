"""The tracker on EVI, with each call scored by a model that never saw its speaker."""

import numpy as np

from belieftrack import Model, Tracker
from belieftrack.offline.text import fit
from benchmarks.identification.corpus import FOLDS
from benchmarks.identification.defaults import examples_of, starting_point
from benchmarks.identification.scores import Outcomes


def fit_folds(corpus):
    """A model for each fold. They start from the hand-set weights, not from the fitted default."""
    examples = examples_of(corpus)
    folds = {call.label.dialog_id: call.fold for call in corpus.calls}
    return [
        Model(text=fit([e for e in examples if folds[e.dialog_id] != fold], starting_point()))
        for fold in range(FOLDS)
    ]


def first_listings(tracker, call, turns):
    state = None
    for turn in call.turns[:turns]:
        state, [belief] = tracker.step(state, turn)
        yield belief.listings[0]


def outcomes(corpus, models, turns):
    tables = []
    for directory in (corpus, corpus.without_callers()):
        domain = directory.domain()
        trackers = [Tracker(domain, model) for model in models]
        tables.append([list(first_listings(trackers[c.fold], c, turns)) for c in corpus.calls])
    right = [
        [first.id == call.label.listing for first in line]
        for call, line in zip(corpus.calls, tables[0], strict=True)
    ]
    p = [[[first.p for first in line] for line in table] for table in tables]
    return Outcomes(np.array(right), *np.array(p))
