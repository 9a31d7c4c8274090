"""One class for each type of slot."""

from belieftrack.slot_types.address import Address
from belieftrack.slot_types.base import Channel, Rules, SlotType, TypeName
from belieftrack.slot_types.date import Date
from belieftrack.slot_types.dictated import Code, Digits
from belieftrack.slot_types.email import Email
from belieftrack.slot_types.name import Name
from belieftrack.slot_types.number import Money, Number
from belieftrack.slot_types.phone import Phone
from belieftrack.slot_types.phrase import Phrase
from belieftrack.slot_types.time import Time

__all__ = ["TYPES", "Channel", "Rules", "SlotType", "TypeName"]

TYPES: dict[TypeName, type[SlotType]] = {
    kind.name: kind
    for kind in (Phrase, Name, Code, Digits, Date, Time, Number, Phone, Email, Address, Money)
}
