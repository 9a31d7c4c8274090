"""The concepts' part of a model file."""

from typing import Annotated

from msgspec import Meta, Struct

Places = Annotated[int, Meta(ge=1, le=100)]


class ConceptModel(Struct, frozen=True):
    """Each update keeps `m` hypotheses and takes up to `n` new ones."""

    m: Places = 3
    n: Places = 3


HEURISTIC = ConceptModel()
