"""The events of a dialog. Turn n is what the system said and then what it heard."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from belieftrack.limits import MAX_DIALOG_ID_LENGTH, MAX_LIST_LENGTH, MAX_TEXT_LENGTH, MAX_TURNS
from belieftrack.messages.acts import SystemActs, UserActs, Value, Values

TurnNumber = Annotated[int, Meta(ge=0, lt=MAX_TURNS)]
Half = Literal["system_action", "asr_result"]
ScoreType = Literal["confidence", "probability", "log"]
Status = Literal["ok", "no_input", "no_match", "error"]


class Hypothesis(Struct, frozen=True, gc=False, omit_defaults=True):
    """One text from the recogniser."""

    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
    score: float | None = None


class Interpretation(Struct, frozen=True, gc=False):
    """One parse of the utterance, and the probability that the caller said it."""

    acts: UserActs
    p: Annotated[float, Meta(ge=0, le=1e6)]


class Context(Struct, frozen=True, gc=False, omit_defaults=True):
    """What the application knows from outside speech. Each field holds from its turn on.

    `now` is the caller's local time, for words such as "tomorrow". `caller_id` is the calling
    number. `known` has slots' values of which the application is sure. `claimed` is the id of the
    listing that the caller claims to be. An empty text takes an earlier one back.
    """

    now: Annotated[datetime, Meta(tz=True)] | None = None
    caller_id: Value | None = None
    known: Values = {}
    claimed: Value | None = None


class DialogEvent(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="type"):
    dialog_id: Annotated[str, Meta(min_length=1, max_length=MAX_DIALOG_ID_LENGTH)]


class SystemAction(DialogEvent, frozen=True, tag="system_action"):
    """What the system said."""

    turn: TurnNumber
    acts: SystemActs


class AsrResult(DialogEvent, frozen=True, tag="asr_result"):
    """What the system heard. `nbest` and `interpretations` are two views of one utterance."""

    turn: TurnNumber
    nbest: Annotated[list[Hypothesis], Meta(max_length=MAX_LIST_LENGTH)] = []
    score_type: ScoreType = "confidence"
    interpretations: Annotated[list[Interpretation], Meta(max_length=MAX_LIST_LENGTH)] = []
    vendor: str | None = None
    raw: Any = None
    system: SystemActs | None = None
    status: Status = "ok"
    input: Literal["speech", "dtmf"] = "speech"
    features: dict[str, float | bool] = {}
    final: bool = True
    context: Context | None = None


class TurnTimeout(DialogEvent, frozen=True, tag="turn_timeout"):
    """Takes the place of a half of a turn that did not come in time."""

    turn: TurnNumber
    missing: Half


class DialogEnd(DialogEvent, frozen=True, tag="dialog_end"):
    """The call is over. `turns` is the number of results that were sent."""

    turns: Annotated[int, Meta(ge=0, le=MAX_TURNS)] = 0


class Label(DialogEvent, frozen=True, tag="label"):
    """The truth for one turn or the whole call. A null `listing` is a caller who is in no row."""

    turn: TurnNumber | None = None
    listing: str | UnsetType | None = UNSET
    values: Values | None = None
    caller: str | None = None
    acts: UserActs | None = None


Event = SystemAction | AsrResult | TurnTimeout | DialogEnd | Label
