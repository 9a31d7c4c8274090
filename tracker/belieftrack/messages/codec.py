"""Messages to and from JSON."""

import re

import msgspec

from belieftrack.errors import EventError
from belieftrack.limits import MAX_EVENT_BYTES
from belieftrack.messages.beliefs import Belief
from belieftrack.messages.events import Event

_events: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_beliefs = msgspec.json.Decoder(Belief)
_QUOTED_VALUE = re.compile(r"(Invalid (?:enum )?value) .*(?= - at `\$)", re.DOTALL)

encode = msgspec.json.Encoder().encode


def decode_event(data: bytes | str) -> Event:
    """Parse and validate one event, or raise `EventError` naming the field."""
    if len(data) > MAX_EVENT_BYTES:
        raise EventError(f"Event of {len(data)} bytes is over the limit of {MAX_EVENT_BYTES}")
    try:
        return _events.decode(data)
    except msgspec.DecodeError as error:
        # msgspec quotes an unknown tag or enum value, which could be anything a caller said.
        raise EventError(_QUOTED_VALUE.sub(r"\1", str(error))) from None
    except UnicodeError:
        raise EventError("Event is not valid UTF-8") from None
    except RecursionError:
        raise EventError("Event is nested too deeply") from None


def decode_belief(data: bytes | str) -> Belief:
    return _beliefs.decode(data)
