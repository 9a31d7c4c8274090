"""What a recogniser's scores say of the entries on its list."""

import math
from collections.abc import Sequence

from belieftrack.messages.events import ScoreType


def weigh(scores: Sequence[float | None], score_type: ScoreType) -> list[float]:
    """Each entry's weight, from 0 to 1. Rank stands in for scores that are missing or all 0."""
    by_rank = [1 / rank for rank in range(1, len(scores) + 1)]
    if score_type == "confidence":
        # Not a distribution, and 0 may mean unset: it can lower an entry but not reorder the list.
        if not (scores and (first := scores[0]) and 0 < first <= 1):
            return by_rank
        return [
            weight * (score / first) if score and 0 < score < first else weight
            for weight, score in zip(by_rank, scores, strict=True)
        ]
    given = [score for score in scores if score is not None and math.isfinite(score)]
    if not given or len(given) < len(scores):
        return by_rank
    if score_type == "log":
        best = max(given)
        return [math.exp(score - best) for score in given]
    weights = [min(max(score, 0.0), 1.0) for score in given]
    return weights if any(weights) else by_rank
