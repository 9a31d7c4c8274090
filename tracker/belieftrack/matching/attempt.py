"""What was heard for one slot in one turn."""

import math

from msgspec import Struct

from belieftrack.matching.graph import NOTHING, SOMETHING
from belieftrack.slot_types import Channel
from belieftrack.slot_types.spelling import Hint

USUAL_CONFIDENCE, LOW_CONFIDENCE = 0.8, 0.3


class Attempt(Struct, frozen=True, gc=False, array_like=True):
    """It is kept, so that it can be held against any value later."""

    channel: Channel
    views: list[str]  # the entries' lattices, by letters and perhaps by sound
    weights: list[float]  # one for each lattice
    confidence: float
    complete: bool  # whether it has the form of a whole value, be that a known one or not
    before: int = NOTHING  # what is due on each side of the value
    after: int = NOTHING
    strict: bool = False  # whether only a whole, clean match counts
    offset: float = 0.0  # on every score, where the caller may not have spoken of the slot at all
    hint: Hint | None = None
    text: str = ""  # of a phrase
    clear: str = ""  # the key that was spelled, if there is no doubt of any letter
    surprise: float = 0.0  # how rare the name is that the words say as they stand, in nats
    options: tuple[str, ...] = ()  # those that the caller was offered
    # For each symbol heard, the log of the chance that no other slot's value has it.
    free: list[float] = []
    scored: bool = False  # whether `weights` are the recogniser's own chances

    @property
    def is_half(self) -> bool:
        """Whether the value is the first or the last of two that share the words."""
        return {self.before, self.after} == {NOTHING, SOMETHING}

    @property
    def sureness(self) -> float:
        """The log odds of the recogniser's confidence, beside those of a usual one."""
        confidence = min(max(self.confidence, 0.05), 0.97)
        return math.log(confidence / (1 - confidence) * (1 - USUAL_CONFIDENCE) / USUAL_CONFIDENCE)

    @property
    def credit(self) -> float:
        """The share of a good score that counts. A recogniser makes whole words out of noise."""
        return min(self.confidence / LOW_CONFIDENCE, 1.0)
