"""What the system and the caller can do in a turn."""

from typing import Annotated

from msgspec import Meta, Struct

from belieftrack.limits import MAX_ACTS, MAX_LIST_LENGTH, MAX_VALUE_LENGTH

Value = Annotated[str, Meta(max_length=MAX_VALUE_LENGTH)]
Values = Annotated[dict[str, Value], Meta(description="Values by slot name.")]


class Act(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="act"):
    pass


class Request(Act, frozen=True, tag="request"):
    """Asked for these slots. With none it is an open question.

    In advice, `more` means that the caller has not finished: keep listening.
    """

    slots: Annotated[list[str], Meta(max_length=MAX_ACTS)] = []
    spell: bool = False
    more: bool = False


class Confirm(Act, frozen=True, tag="confirm"):
    """Asked whether these values are right."""

    values: Values


class ImplicitConfirm(Act, frozen=True, tag="implicit_confirm"):
    """Repeated these values and moved on."""

    values: Values


class Mention(Act, frozen=True, tag="mention"):
    """The prompt happened to contain these values."""

    values: Values


class Choose(Act, frozen=True, tag="choose"):
    """Offered a choice between values of one slot."""

    slot: str
    options: Annotated[list[Value], Meta(max_length=MAX_LIST_LENGTH)]


class NoResult(Act, frozen=True, tag="no_result"):
    """Said that nothing matches these values."""

    values: Values = {}


class Restart(Act, frozen=True, tag="restart"):
    """Started over."""


class Inform(Act, frozen=True, tag="inform"):
    """Gave these values."""

    values: Values


class Deny(Act, frozen=True, tag="deny"):
    """Said that these values, taken together, are wrong."""

    values: Values


class Affirm(Act, frozen=True, tag="affirm"):
    """Said yes."""


class Negate(Act, frozen=True, tag="negate"):
    """Said no."""


class Other(Act, frozen=True, tag="other"):
    """Anything else. A model may learn from the name."""

    name: Value = ""


SystemAct = Request | Confirm | ImplicitConfirm | Mention | Choose | NoResult | Restart | Other
UserAct = Inform | Deny | Affirm | Negate | Other

SystemActs = Annotated[list[SystemAct], Meta(max_length=MAX_ACTS)]
UserActs = Annotated[list[UserAct], Meta(max_length=MAX_ACTS)]
