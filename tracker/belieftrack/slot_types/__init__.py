"""One class for each type of slot."""

from belieftrack.slot_types.base import Channel, SlotType, TypeName
from belieftrack.slot_types.date import Date
from belieftrack.slot_types.dictated import Code, Digits
from belieftrack.slot_types.number import Number
from belieftrack.slot_types.time import Time
from belieftrack.slot_types.worded import Name, Phrase

__all__ = ["TYPES", "Channel", "SlotType", "TypeName"]

TYPES: dict[TypeName, type[SlotType]] = {
    kind.name: kind for kind in (Phrase, Name, Code, Digits, Date, Time, Number)
}
