"""The recogniser's list as a bag of weighted phrases."""

import re
from itertools import pairwise
from math import exp

from msgspec import Struct

from belieftrack.messages import AsrResult

ENTRIES, LENGTH = 10, 300  # no more of the list, or of an entry's characters, is read
FLATTEN = 3  # log scores make the lower entries look far less useful than they are
_WORD = re.compile(r"[^\W_]+")


class Words(Struct, frozen=True, gc=False):
    entries: list[tuple[str, float]] = []  # each text between spaces, and its share of the list
    phrases: dict[str, float] = {}  # the share of the list that has each word or pair of words
    confidence: float = 0.0  # the first entry's, where the recogniser gave one


def spaced(text: str) -> str:
    """Bare words between spaces, so that `in` finds whole words."""
    return f" {' '.join(_WORD.findall(text.casefold().replace(chr(39), '')))} "


def read_words(result: AsrResult) -> Words:
    nbest = result.nbest[:ENTRIES]
    scores = [entry.score for entry in nbest if entry.score is not None]
    confidence = scores[0] if scores else 0.0
    if scores and result.score_type == "log":
        confidence, best = exp(min(confidence, 0.0)), max(scores)
        scores = [exp((score - best) / FLATTEN) for score in scores]
    scores = [min(max(score, 0.0), 1.0) for score in scores]
    if len(scores) < len(nbest) or not any(scores):
        scores = [1 / rank for rank in range(1, len(nbest) + 1)]
    total = sum(scores)
    entries = [(spaced(e.text[:LENGTH]), s / total) for e, s in zip(nbest, scores, strict=True)]
    phrases: dict[str, float] = {}
    for text, share in entries:
        words = text.split()
        for phrase in dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))]):
            phrases[phrase] = phrases.get(phrase, 0.0) + share
    return Words(entries, phrases, min(max(confidence, 0.0), 1.0))
