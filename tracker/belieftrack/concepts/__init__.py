"""k hypotheses + other, for each slot (Bohus and Rudnicky, 2006)."""

from msgspec import Struct

from belieftrack.domain import Domain
from belieftrack.evidence import Marginals, Turn
from belieftrack.messages import ConceptBelief

ConceptsState = dict[str, ConceptBelief]


class ConceptModel(Struct, frozen=True):
    pass


class ConceptTracker:
    def __init__(self, domain: Domain, model: ConceptModel | None) -> None:
        self.domain = domain

    def update(
        self, state: ConceptsState | None, turn: Turn, marginals: Marginals
    ) -> tuple[ConceptsState, dict[str, ConceptBelief]]:
        return {}, {}
