"""What the tracker publishes. Lists come most probable first and show the head only."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from belieftrack.messages.acts import Act, Confirm, Request, Values

Probability = Annotated[float, Meta(ge=0, le=1)]
Signal = Literal["agent", "repeat", "wait", "lacks", "for_other"]
Agreement = Literal["same", "differs", "unclear"]


class Listing(Struct, frozen=True, gc=False):
    """A row of the directory, and the probability that it is the caller's."""

    id: str
    p: Probability


class PartitionBelief(Struct, frozen=True, gc=False, omit_defaults=True):
    """The goals that have all of `equals` and none of `excludes`.

    `excludes_together` holds combinations that were split off as one, such as a full name.
    `blank` names the slots whose cell is empty in every row of the partition.
    """

    p: Probability
    equals: Values
    excludes: dict[str, list[str]]
    excludes_together: list[Values] = []
    blank: list[str] = []


class ValueBelief(Struct, frozen=True, gc=False):
    value: str
    p: Probability


class ConceptBelief(Struct, frozen=True, gc=False):
    """One slot. `values`, `other` (stated, but none of these) and `unstated` sum to 1."""

    values: list[ValueBelief]
    other: Probability
    unstated: Probability


class GiveUp(Act, frozen=True, tag="give_up"):
    """More questions will not help.

    The caller is `unlisted`, the leading rows are `duplicates`, the questions are `exhausted`, or
    the caller asked for an `agent`. Under `[verify]`, all but the last are `unverified`.
    """

    reason: Literal["unlisted", "duplicates", "exhausted", "agent", "unverified"] | None = None


class Accept(Act, frozen=True, tag="accept"):
    """Act on this listing or these values without a confirmation.

    `then` is the advice on the stand-alone slots, when the listing is sure before they are.
    `verified` has the slots of `[verify]` that agreed.
    """

    listing: str | None = None
    values: Values = {}
    then: Request | Confirm | GiveUp | None = None
    verified: list[str] = []


Advice = Request | Confirm | Accept | GiveUp


class Belief(Struct, frozen=True, gc=False, omit_defaults=True):
    """A full snapshot after one turn. `version` counts the turns applied.

    `agreement` sets each directory slot that the caller has given beside the first listing's value.
    `signals` are what the caller asked for in this turn.
    `hints` are phrases for the recogniser. They hold stored details: never say them to the caller.
    """

    dialog_id: str
    turn: int
    version: int
    listings: list[Listing]
    unlisted: Probability
    partitions: list[PartitionBelief]
    concepts: dict[str, ConceptBelief]
    advice: Advice | None = None
    hints: list[str] = []
    agreement: dict[str, Agreement] = {}
    signals: list[Signal] = []
