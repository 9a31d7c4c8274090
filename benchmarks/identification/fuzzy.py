"""The baselines: RapidFuzz against every row, with similarities summed or made into ratios."""

import re

import numpy as np
from rapidfuzz import fuzz, process

from belieftrack.languages import Language
from benchmarks.identification.corpus import FOLDS
from benchmarks.identification.scores import Outcomes

ITEMS = 3  # postcode, name and date of birth come round in turn
UNLISTED, STEP = 0.05, 5  # the prior of a stranger; the width of a bin of similarity
_NOISE = re.compile(r"\b(?:the|of|rok|roku)\b|(?<=\d)(?:st|nd|rd|th)\b")


def squeeze(text):
    return re.sub(r"\W", "", text.lower())


class Scan:
    """Each row as a matcher's user would prepare it: no case or spaces, and dates in two forms."""

    def __init__(self, corpus, distinct=True):
        """With `distinct`, a value that many rows have is compared only once."""
        months = {}
        for word, month in Language.load(corpus.spec.language).months.items():
            months.setdefault(f"{month:02}", []).append(word)
        form = corpus.spec.language == "pl"  # a Polish date has its month in the genitive
        postcodes = [row["postcode"] for row in corpus.rows]
        names = [row["first"] + row["last"] for row in corpus.rows]
        columns, self.places = [postcodes, names, [row["dob"] for row in corpus.rows]], None
        if distinct:
            pairs = [np.unique(column, return_inverse=True) for column in columns]
            columns, self.places = [v.tolist() for v, _ in pairs], [at for _, at in pairs]
        dates = [date.split("-") for date in columns.pop()]
        in_words = [f"{int(d)}{months[m][form]}{y}" for y, m, d in dates]
        self.columns = [[list(map(squeeze, column))] for column in columns]
        self.columns.append([[d + m + y for y, m, d in dates], in_words])

    def similarities(self, result):
        """Each row's best similarity to any entry, from 0 to 100, or None for an empty list."""
        item = result.turn % ITEMS
        texts = [_NOISE.sub("", h.text) if item == 2 else h.text for h in result.nbest]
        if not (texts := list(dict.fromkeys(map(squeeze, texts)))):
            return None
        tables = [
            process.cdist(texts, column, scorer=fuzz.ratio, dtype=np.uint8)
            for column in self.columns[item]
        ]
        best = np.vstack(tables).max(axis=0)
        return best.take(self.places[item]) if self.places else best


def fit_ratios(corpus):
    """[fold, item, similarity] -> log of how much more often the true row has that similarity."""
    scan, rows = Scan(corpus), {row["id"]: place for place, row in enumerate(corpus.rows)}
    true, every = np.zeros((2, FOLDS, ITEMS, 100 // STEP + 1))
    for call in corpus.calls:
        for item, result in enumerate(call.turns[:ITEMS]):
            if (similarities := scan.similarities(result)) is not None:
                bins = similarities // STEP
                true[call.fold, item, bins[rows[call.label.listing]]] += 1
                every[call.fold, item] += np.bincount(bins, minlength=every.shape[2])
    true, every = (counts.sum(axis=0) - counts for counts in (true, every))
    every = (every + 1) / (every + 1).sum(axis=2, keepdims=True)
    true = (true + 5 * every) / (true + 5 * every).sum(axis=2, keepdims=True)
    return np.log(true / every).repeat(STEP, axis=2).astype(np.float32)


def outcomes(corpus, ratios, turns):
    """Those of summed similarities, and those of likelihood ratios."""
    scan, ids = Scan(corpus), [row["id"] for row in corpus.rows]
    callers = {call.label.listing for call in corpus.calls}
    others = np.array([listing not in callers for listing in ids])
    tables = np.zeros((2, 3, len(corpus.calls), turns))
    for number, call in enumerate(corpus.calls):
        summed, evidence = np.zeros((2, len(ids)), np.float32)
        for turn, result in enumerate(call.turns[:turns]):
            if (similarities := scan.similarities(result)) is not None:
                summed += similarities
                evidence += ratios[call.fold, turn % ITEMS].take(similarities)
            for system, (scores, top) in enumerate(
                ((summed, np.max), (evidence, _top_probability))
            ):
                right = ids[scores.argmax()] == call.label.listing
                tables[system, :, number, turn] = right, top(scores), top(scores[others])
    return [Outcomes(right > 0, listed, strangers) for right, listed, strangers in tables]


def _top_probability(evidence):
    best = float(evidence.max())
    stranger = UNLISTED / (1 - UNLISTED) * len(evidence) * np.exp(-best)
    return 1 / (np.exp(evidence - best).sum(dtype=np.float64) + stranger)
