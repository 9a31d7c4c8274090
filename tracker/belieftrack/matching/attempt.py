"""What was heard for one slot in one turn."""

import math
from typing import NamedTuple

from msgspec import Struct

from belieftrack.languages.language import plain
from belieftrack.slot_types import Channel

USUAL_CONFIDENCE, LOW_CONFIDENCE = 0.8, 0.3


class Hint(NamedTuple):
    """A remark on spelling: the value has `wanted` and lacks `unwanted`."""

    wanted: str = ""
    unwanted: str = ""

    def allows(self, value: str) -> bool:
        letters = plain(value)
        return self.wanted in letters and not (self.unwanted and self.unwanted in letters)


class Attempt(Struct, frozen=True, gc=False, array_like=True):
    """It is kept, so that it can be held against any value later."""

    channel: Channel
    views: list[bytes]  # the entries' lattices, by letters and perhaps by sound
    weights: list[float]  # one for each lattice
    confidence: float
    complete: bool  # whether it has the form of a whole value, be that a known one or not
    before: int  # what is due on each side of the value
    after: int
    chance: float  # that the caller spoke of this slot at all; 1 if it was asked for
    strict: bool  # whether only a whole, clean match counts
    hint: Hint | None

    @property
    def sureness(self) -> float:
        """The log odds of the recogniser's confidence, beside those of a usual one."""
        confidence = min(max(self.confidence, 0.05), 0.97)
        return math.log(confidence / (1 - confidence) * (1 - USUAL_CONFIDENCE) / USUAL_CONFIDENCE)

    @property
    def credit(self) -> float:
        """The share of a good score that counts. A recogniser makes whole words out of noise."""
        return min(self.confidence / LOW_CONFIDENCE, 1.0)
