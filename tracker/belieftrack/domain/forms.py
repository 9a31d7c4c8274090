"""A listing that answers to several values of a slot has a row for each combination of them.

Those rows follow each other, with the same id and an equal part of the listing's weight. So the
partitions need know nothing of them: a goal is a listing and the forms that its caller uses.
"""

from typing import NamedTuple

import numpy as np

from belieftrack.packed import Codes, Offsets

MAX_COMBINATIONS = 10_000


class Forms(NamedTuple):
    """A slot's distinct values, packed, and the listings' places among them."""

    values: bytes
    places: Codes  # each listing's first form
    owners: Codes  # the listing of each further form, in order
    further: Codes

    def counts(self) -> Offsets:
        return np.bincount(self.owners, minlength=len(self.places)) + 1


def combinations(slots: list[Forms]) -> Offsets:
    """For each listing, their number, or one more than the limit."""
    total = np.ones(len(slots[0].places), np.int64)
    for slot in [each for each in slots if len(each.owners)]:
        total = np.minimum(total * slot.counts(), MAX_COMBINATIONS + 1)
    return total


def spread(slots: list[Forms], listings: Codes, sizes: Offsets) -> list[Codes]:
    """Each slot's places in the rows. `listings` has each row's, and `sizes` each one's rows."""
    starts = np.flatnonzero(np.diff(listings, prepend=-1)).astype(np.int32)
    # A row's number within its listing has a digit for each slot.
    numbers = np.arange(len(listings), dtype=np.int32) - starts.repeat(sizes[listings[starts]])
    columns = []
    for slot in slots:
        places = slot.places[listings]
        if len(slot.owners):
            counts = slot.counts().astype(np.int32)
            numbers, digits = np.divmod(numbers, counts[listings])
            rows, firsts = np.flatnonzero(digits), np.cumsum(counts - 1) - counts
            places[rows] = slot.further[firsts[listings[rows]] + digits[rows]]
        columns.append(places)
    return columns
