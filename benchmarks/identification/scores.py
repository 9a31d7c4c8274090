"""How a system's first listings are scored."""

from typing import NamedTuple

import numpy as np

STRANGERS_ACCEPTED = 0.01
STRANGER_SHARE = 0.05
BINS = 10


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


def reliability(outcomes):
    """For each bin that has calls: their share, their mean probability, and how many are right."""
    p = np.concatenate([outcomes.listed, outcomes.strangers])
    right = np.concatenate([outcomes.right, np.zeros(len(outcomes.strangers))])
    weights = np.repeat([1 - STRANGER_SHARE, STRANGER_SHARE], len(outcomes.listed))
    bins = np.minimum((p * BINS).astype(int), BINS - 1)
    mass, said, hits = (np.bincount(bins, weights * each, BINS) for each in (1, p, right))
    used = mass > 0
    return mass[used] / mass.sum(), said[used] / mass[used], hits[used] / mass[used]


def calibration_error(outcomes):
    shares, said, right = reliability(outcomes)
    return shares @ np.abs(said - right)
