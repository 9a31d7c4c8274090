"""The weights that turn an alignment into a likelihood ratio."""

from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from belieftrack.matching.alignment import FEATURES
from belieftrack.packed import Floats
from belieftrack.slot_types import Channel

DEFAULTS = Path(__file__).parent / "default.json"
NAMES = ("bias", "confidence", *FEATURES, *(f"sound_{name}" for name in FEATURES))
Weight = Annotated[float, Meta(ge=-100, le=100)]


class Calibration(Struct, frozen=True):
    """A value's likelihood, beside that of pure noise, is 1 + exp(weights . features)."""

    weights: dict[str, Weight]
    novel: Weight  # the same exponent, for a value that is not among the slot's
    complete: Weight  # what `novel` gains when the text has the form of a whole value
    repeat: Annotated[float, Meta(ge=0, le=1)]  # the chance that a further attempt errs afresh

    def __post_init__(self) -> None:
        if not set(self.weights) <= set(NAMES):
            raise ValueError("`weights` names a feature that this release does not have")

    def vector(self) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in NAMES])


class TextModel(Struct, frozen=True):
    """A channel that is left out keeps the default."""

    channels: dict[Channel, Calibration]


@cache
def _defaults() -> dict[str, TextModel]:
    return msgspec.json.decode(DEFAULTS.read_bytes(), type=dict[str, TextModel])


def calibrations(language: str, model: TextModel | None = None) -> dict[Channel, Calibration]:
    """Every channel's: the model's own, or else the language's default, or else the general one."""
    layers = (_defaults()["*"], _defaults().get(language), model)
    return {name: each for layer in layers if layer for name, each in layer.channels.items()}
