"""Pairing system actions with results into turns.

Each half of a turn is settled by whichever comes first on its own topic: the real event or its
timeout. The two topics have no order between them, so nothing here depends on how they interleave.
"""

from msgspec import msgpack
from msgspec.structs import replace

from belieftrack.dialog.state import DialogState
from belieftrack.errors import EventError, LateEventError
from belieftrack.limits import MAX_MISSING_TURNS, MAX_WAITING_BYTES, MAX_WAITING_EVENTS
from belieftrack.messages import (
    AsrResult,
    DialogEnd,
    Half,
    SystemAct,
    SystemAction,
    TurnTimeout,
)

# An event that comes after yet more timeouts than these is taken for a repeat.
_TIMEOUTS_KEPT = 4 * MAX_MISSING_TURNS


def admit(
    state: DialogState, event: SystemAction | AsrResult | TurnTimeout | DialogEnd
) -> DialogState:
    """Put an event in its place. A repeat gives back the same state object."""
    if isinstance(event, DialogEnd):
        if state.turns is not None:
            return state
        _check_gap(state, event.turns, "turns")
        return replace(state, turns=event.turns)
    turn = event.turn
    if isinstance(event, TurnTimeout):
        if _settled(state, turn, event.missing):
            return state
        _check_gap(state, turn, "turn")
        timeouts = (*state.timeouts, (turn, event.missing))
        state = replace(state, timeouts=timeouts[-_TIMEOUTS_KEPT:])
        if event.missing == "system_action":
            return replace(state, actions={**state.actions, turn: []})
        silence = AsrResult(event.dialog_id, turn, status="no_input")
        return replace(state, results={**state.results, turn: silence})

    half: Half = "system_action" if isinstance(event, SystemAction) else "asr_result"
    if (turn, half) in state.timeouts:
        raise LateEventError(f"The {half} of turn {turn} came after its turn_timeout")
    if _settled(state, turn, half):
        return state
    if turn > state.applied:
        _check_gap(state, turn, "turn")
    crowded = turn > state.applied or state.actions or state.results
    if isinstance(event, SystemAction):
        state = replace(state, actions={**state.actions, turn: event.acts})
    else:
        state = replace(state, results={**state.results, turn: event})
    if crowded and not _next_is_whole(state):
        _check_room(state)
    return state


def take_turn(state: DialogState) -> tuple[DialogState, list[SystemAct], AsrResult] | None:
    """Remove the next turn and count it as applied, if both its halves are there."""
    if not _next_is_whole(state):
        return None
    turn, actions, results = state.applied, state.actions.copy(), state.results.copy()
    acts, result = actions.pop(turn, []), results.pop(turn)
    state = replace(state, applied=turn + 1, actions=actions, results=results)
    return state, acts if result.system is None else result.system, result


def turns_heard_of(state: DialogState) -> int:
    """How many turns the dialog is known to have. It is held up while fewer are applied."""
    return max(state.turns or 0, max(state.results) + 1 if state.results else state.applied)


def timeouts_due(state: DialogState, dialog_id: str) -> list[TurnTimeout]:
    """A timeout for each missing event that holds up a result, or the end of the call."""
    due = []
    for turn in range(state.applied, turns_heard_of(state)):
        result = state.results.get(turn)
        if turn not in state.actions and (result is None or result.system is None):
            due.append(TurnTimeout(dialog_id, turn, "system_action"))
        if result is None:
            due.append(TurnTimeout(dialog_id, turn, "asr_result"))
    return due


def _next_is_whole(state: DialogState) -> bool:
    result = state.results.get(state.applied)
    return result is not None and (result.system is not None or state.applied in state.actions)


def _check_gap(state: DialogState, turn: int, field: str) -> None:
    """Each missing turn costs two timeouts and a belief, so one event may not imply thousands."""
    missing = turn - state.applied - max(len(state.actions), len(state.results))
    if missing > MAX_MISSING_TURNS:
        raise EventError(
            f"{missing} earlier turns are missing, which is over the limit of "
            f"{MAX_MISSING_TURNS} - at `$.{field}`"
        )


def _check_room(state: DialogState) -> None:
    if (
        len(state.actions) + len(state.results) > MAX_WAITING_EVENTS
        or len(msgpack.encode((state.actions, state.results))) > MAX_WAITING_BYTES
    ):
        raise EventError(
            f"Turn {state.applied} is incomplete, and the events that wait for it are over the "
            f"limit of {MAX_WAITING_EVENTS} events or {MAX_WAITING_BYTES} bytes"
        )


def _settled(state: DialogState, turn: int, half: Half) -> bool:
    waiting = state.actions if half == "system_action" else state.results
    return turn < state.applied or turn in waiting
