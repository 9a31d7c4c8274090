"""The recogniser's list as a bag of weighted phrases."""

import re
from itertools import pairwise
from math import exp

from msgspec import Struct

from belieftrack.messages import AsrResult
from belieftrack.nbest import weigh

ENTRIES, LENGTH = 10, 300  # no more of the list, or of an entry's characters, is read
FLATTEN = 3  # log scores make the lower entries look far less useful than they are
_WORD = re.compile(r"[^\W_]+")


class Phrases(Struct, frozen=True, gc=False):
    entries: list[tuple[str, float]] = []  # each text between spaces, and its share of the list
    phrases: dict[str, float] = {}  # the share of the list that has each word or pair of words
    confidence: float = 0.0  # the first entry's, where the recogniser gave one


def spaced(text: str) -> str:
    """Bare words between spaces, so that `in` finds whole words."""
    return f" {' '.join(_WORD.findall(text.casefold().replace(chr(39), '')))} "


def read_phrases(result: AsrResult) -> Phrases:
    nbest = result.nbest[:ENTRIES]
    scores = [entry.score for entry in nbest]
    confidence = (scores[0] if scores else None) or 0.0
    if result.score_type == "log" and scores and scores[0] is not None:
        confidence = exp(min(confidence, 0.0))
        scores = [score and score / FLATTEN for score in scores]
    weights = weigh(scores, result.score_type)
    total = sum(weights)
    entries = [(spaced(e.text[:LENGTH]), w / total) for e, w in zip(nbest, weights, strict=True)]
    phrases: dict[str, float] = {}
    for text, share in entries:
        words = text.split()
        for phrase in dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))]):
            phrases[phrase] = phrases.get(phrase, 0.0) + share
    return Phrases(entries, phrases, min(max(confidence, 0.0), 1.0))
