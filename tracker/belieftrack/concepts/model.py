"""The concepts' part of a model file."""

from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from belieftrack.concepts.glm import Term
from belieftrack.concepts.lexicon import Lexicon
from belieftrack.concepts.mentions import Action
from belieftrack.concepts.network import FEATURES, WIDTH
from belieftrack.concepts.packing import Singles, unpack_weights
from belieftrack.concepts.vocabulary import Vocabulary
from belieftrack.domain import Slot

DEFAULT = Path(__file__).parent / "default.json"
Places = Annotated[int, Meta(ge=1, le=100)]


class Updater(Struct, frozen=True, tag_field="kind"):
    pass


class Heuristic(Updater, frozen=True, tag="heuristic"):
    """The paper's hand-written rule."""


class Glm(Updater, frozen=True, tag="glm"):
    """The paper's logits. A type of action that has none is left to the heuristic rule."""

    terms: dict[Action, list[Term]]


class Network(Updater, frozen=True, tag="network"):
    """`weights` has a row for each of the model's `features`, after the layers' own."""

    weights: bytes


class ConceptModel(Struct, frozen=True):
    """Each update keeps `m` hypotheses and takes up to `n` new ones."""

    updater: Heuristic | Glm | Network = Heuristic()
    m: Places = 3
    n: Places = 3
    features: list[str] = []  # in the order of the network's rows
    scales: dict[str, tuple[float, Annotated[float, Meta(gt=0)]]] = {}
    lexicon: Lexicon = Lexicon()
    open_slots: bool = True  # whether it follows them too; else they are read from the likelihood

    def __post_init__(self) -> None:
        self.network(Vocabulary(self.features))

    def followed(self, slots: dict[str, Slot]) -> dict[str, Slot]:
        alone = {name: slot for name, slot in slots.items() if not slot.column}
        return {name: slot for name, slot in alone.items() if slot.values or self.open_slots}

    def network(self, numbers: Vocabulary) -> Singles | None:
        """The network's weights, with the features' rows in the order of `numbers`."""
        if not isinstance(self.updater, Network):
            return None
        weights = np.zeros((FEATURES + len(numbers), WIDTH), np.float32)
        rows = [*range(FEATURES), *[FEATURES + numbers[name] for name in self.features]]
        weights[rows] = unpack_weights(self.updater.weights, len(rows), WIDTH)
        return weights


HEURISTIC = ConceptModel()


@cache
def default_model() -> ConceptModel:
    """Fitted on DSTC2 (Henderson et al., 2014) and simulation."""
    return msgspec.json.decode(DEFAULT.read_bytes(), type=ConceptModel)
