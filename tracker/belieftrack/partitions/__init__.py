"""Incremental partition recombination (Williams, 2010)."""

from collections.abc import Sequence

from msgspec import Struct

from belieftrack.domain import Domain
from belieftrack.evidence import Factor, Group, Marginals, Prompt
from belieftrack.messages import Listing, PartitionBelief


class PartitionsState(Struct, frozen=True, gc=False, array_like=True):
    pass


class Head(Struct, frozen=True, gc=False):
    listings: list[Listing]
    rows: list[int]
    unlisted: float
    partitions: list[PartitionBelief]
    marginals: Marginals


class PartitionTracker:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def warm_up(self) -> None:
        pass

    def update(
        self,
        state: PartitionsState | None,
        prompt: Prompt,
        groups: list[Group],
        factors: Sequence[Factor] = (),
    ) -> tuple[PartitionsState | None, Head]:
        return state, Head([], [], 0.0, [], {})
