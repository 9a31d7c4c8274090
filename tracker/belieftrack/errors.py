"""What can go wrong with a user's input.

A message names the cause and the field, and never repeats a caller's words or a customer's data,
so it is safe to log.
"""


class BeliefTrackError(Exception):
    """A fault in the input or the set-up that the user can mend."""


class DomainError(BeliefTrackError):
    """The domain file or its directory cannot be used."""


class ModelError(BeliefTrackError):
    """A model cannot be read or fitted."""


class StateError(BeliefTrackError):
    """Stored dialog state cannot be read."""


class EventError(BeliefTrackError):
    """An event was refused. The dialog is as it was before."""


class LateEventError(EventError):
    """An event came after the timeout that took its place."""


def safe_cause(error: Exception) -> str:
    """What to tell of an error. Any but our own could quote a caller, so it is only named."""
    if isinstance(error, BeliefTrackError):
        return str(error)
    return f"Internal error: {type(error).__name__}"
