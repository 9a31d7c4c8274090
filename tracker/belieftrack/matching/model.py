"""The weights that turn an alignment into a likelihood ratio."""

from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from belieftrack.matching.alignment import FEATURES
from belieftrack.matching.graph import CONFUSIONS
from belieftrack.packed import Floats
from belieftrack.slot_types import Channel

DEFAULTS = Path(__file__).parent / "default.json"
# Beside the alignments' features: whether the words are free of another slot's value, and how rare
# a name is. That is of the name heard, so far as this one agrees; of this one, if it was heard
# exactly; if besides the recogniser offered nothing else; and if it was plainly spelled.
OTHERS = ("bias", "confidence", "free", "surprise", "rarity", "lone", "clear")
NAMES = (*OTHERS, *FEATURES, *(f"sound_{name}" for name in FEATURES))
Weight = Annotated[float, Meta(ge=-100, le=100)]


class Calibration(Struct, frozen=True, omit_defaults=True, dict=True):
    """A value's likelihood, beside that of pure noise, is 1 + exp(weights . features)."""

    weights: dict[str, Weight]
    novel: Weight  # the same exponent, for a value that is not among the slot's
    complete: Weight  # what `novel` gains when the text has the form of a whole value
    repeat: Annotated[float, Meta(ge=0, le=1)]  # the chance that a further attempt errs afresh
    # The log odds of the new values that nobody proposed, against the best that was. A channel
    # without it was fitted for known values alone, as all those of format 1 were.
    unproposed: Weight | None = None
    repeat_new: Annotated[float, Meta(ge=0, le=1)] = 0.5  # as `repeat`, where no value is known
    confusions: dict[Annotated[int, Meta(gt=0, lt=CONFUSIONS)], Weight] = {}

    def __post_init__(self) -> None:
        if not set(self.weights) <= set(NAMES):
            raise ValueError("`weights` names a feature that this release does not have")

    @cached_property
    def vector(self) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in NAMES])

    @cached_property
    def table(self) -> NDArray[np.float32]:
        table = np.zeros(CONFUSIONS, np.float32)
        table[[*self.confusions]] = [*self.confusions.values()]
        return table


class TextModel(Struct, frozen=True):
    """A channel that is left out keeps the default."""

    channels: dict[Channel, Calibration]


@cache
def _defaults() -> dict[str, TextModel]:
    return msgspec.json.decode(DEFAULTS.read_bytes(), type=dict[str, TextModel])


def calibrations(
    language: str, model: TextModel | None = None, known: bool = True
) -> dict[Channel, Calibration]:
    """Every channel's: the model's own, or else the language's default, or else the general one."""
    layers = (_defaults()["*"], _defaults().get(language), model)
    return {
        name: each
        for layer in filter(None, layers)
        for name, each in layer.channels.items()
        if known or each.unproposed is not None
    }
