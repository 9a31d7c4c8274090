"""Calibrated beliefs about who is calling and what they want, from noisy speech recognition."""

from belieftrack.dialog import DialogState, Model, Tracker, decode_state, encode_state, timeouts_due
from belieftrack.domain import Directory, Domain
from belieftrack.errors import BeliefTrackError, EventError
from belieftrack.messages import Belief, Event, decode_event, encode
from belieftrack.offline.replay import replay

__all__ = [
    "Belief",
    "BeliefTrackError",
    "DialogState",
    "Directory",
    "Domain",
    "Event",
    "EventError",
    "Model",
    "Tracker",
    "decode_event",
    "decode_state",
    "encode",
    "encode_state",
    "replay",
    "timeouts_due",
]
