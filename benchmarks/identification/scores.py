"""How a system's first listings are scored."""

from typing import NamedTuple

import numpy as np

from belieftrack.offline.evaluate.calibration import reliability

STRANGERS_ACCEPTED = 0.01
LISTED_TO_STRANGER = 19


class Outcomes(NamedTuple):
    """A line for each call and a column for each turn."""

    right: np.ndarray  # whether the first listing is the caller's
    listed: np.ndarray  # its probability, or a matcher's score
    strangers: np.ndarray  # the same when no caller is in the directory

    def after(self, turns, calls=slice(None)):
        return Outcomes(*(table[calls, turns - 1] for table in self))


def safely_identified(outcomes):
    """The share of callers who are first, and above a threshold that 1% of strangers exceed."""
    allowed = int(STRANGERS_ACCEPTED * len(outcomes.strangers))
    threshold = np.sort(outcomes.strangers)[-1 - allowed]
    return np.mean(outcomes.right & (outcomes.listed > threshold))


def reliability_bins(outcomes):
    """Of first listings. Each call counts 19 times as listed and once as a stranger."""
    p = [*outcomes.listed.repeat(LISTED_TO_STRANGER), *outcomes.strangers]
    right = [*outcomes.right.repeat(LISTED_TO_STRANGER), *[False] * len(outcomes.strangers)]
    return reliability(p, right)
