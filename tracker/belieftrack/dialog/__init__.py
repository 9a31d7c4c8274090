"""Pairing turns, dialog state and the step."""

from belieftrack.dialog.model import Model
from belieftrack.dialog.pairing import timeouts_due
from belieftrack.dialog.state import DialogState, decode_state, encode_state
from belieftrack.dialog.tracker import Tracker

__all__ = ["DialogState", "Model", "Tracker", "decode_state", "encode_state", "timeouts_due"]
