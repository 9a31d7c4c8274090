"""What to do next."""

from msgspec import Struct

from belieftrack.domain import Domain
from belieftrack.evidence import Turn
from belieftrack.messages import Advice, ConceptBelief
from belieftrack.partitions import Head


class AdviceState(Struct, frozen=True, gc=False, array_like=True):
    pass


class Advisor:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def advise(
        self, state: AdviceState | None, turn: Turn, head: Head, concepts: dict[str, ConceptBelief]
    ) -> tuple[AdviceState | None, Advice | None]:
        return state, None
