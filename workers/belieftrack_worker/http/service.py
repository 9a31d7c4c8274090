"""A request's body to a response's body. Nothing is kept in between."""

import msgspec

from belieftrack import Belief, EventError, Tracker, decode_event, timeouts_due
from belieftrack_worker.http.messages import StepRequest, StepResponse
from belieftrack_worker.http.sealing import Seal

_requests = msgspec.json.Decoder(StepRequest)


def answer(tracker: Tracker, seal: Seal, body: bytes) -> StepResponse:
    """Apply all of the request's events, or raise `EventError` or `StateError`."""
    request = _decode(body)
    beliefs: list[Belief] = []
    state, dialog_id = None, ""
    for number, data in enumerate(request.events):
        try:
            event = decode_event(data)
            if number == 0:
                dialog_id = event.dialog_id
                state = seal.open(request.state, dialog_id) if request.state else None
            elif event.dialog_id != dialog_id:
                raise EventError("A request holds events of one dialog - at `$.dialog_id`")
            state, applied = tracker.step(state, event)
        except EventError as error:
            cause, _, field = str(error).partition(" - at `$")
            raise EventError(f"{cause} - at `$.events[{number}]{field or '`'}") from None
        beliefs += applied
    assert state is not None

    # As the end of the file is in `replay`, the end of the request is a timeout.
    timeouts = [] if request.wait else timeouts_due(state, dialog_id)
    for timeout in timeouts:
        state, applied = tracker.step(state, timeout)
        beliefs += applied
    return StepResponse(beliefs, seal.close(state, dialog_id), timeouts)


def _decode(body: bytes) -> StepRequest:
    try:
        return _requests.decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        # A misspelt `state` must not pass for a new dialog, and its name may be anything.
        if not isinstance(error, msgspec.DecodeError) or "unknown field" in str(error):
            raise EventError("Expected JSON with only `events`, `state` and `wait`") from None
        raise EventError(str(error)) from None
