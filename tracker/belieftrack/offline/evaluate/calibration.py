"""Whether probabilities mean what they say, and what a threshold on them would do."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct


class Bin(Struct, frozen=True):
    """Answers of about the same probability: its mean, the share that were right, their number."""

    p: float
    right: float
    count: int


class Operating(Struct, frozen=True):
    """The result of accepting the first listing whenever it has at least this probability."""

    threshold: float
    identified: float  # of listed callers
    wrong_accepts: float  # of all calls


def reliability(p: Sequence[float], right: Sequence[bool], bins: int = 10) -> list[Bin]:
    """Bins of equal width, less the empty ones."""
    chances, hits = np.array(p, float), np.array(right, float)
    places = np.minimum((chances * bins).astype(int), bins - 1)
    members = (places == place for place in np.unique(places))
    return [Bin(float(chances[m].mean()), float(hits[m].mean()), int(m.sum())) for m in members]


def calibration_error(bins: Sequence[Bin]) -> float | None:
    """The expected calibration error: the mean gap between probability and accuracy."""
    total = sum(each.count for each in bins)
    return sum(abs(each.p - each.right) * each.count for each in bins) / total if total else None


def trade_off(p: Sequence[float], right: Sequence[bool], listed: int) -> list[Operating]:
    """A point for each distinct probability, from the strictest threshold down."""
    points, hits = {}, 0
    ranked = sorted(zip(p, right, strict=True), reverse=True)
    for accepted, (threshold, hit) in enumerate(ranked, 1):
        hits += hit
        points[threshold] = Operating(threshold, hits / max(listed, 1), (accepted - hits) / len(p))
    return [point for point in points.values() if point.threshold > 0]
