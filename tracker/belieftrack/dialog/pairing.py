"""Pairing system actions with results into turns.

Each half of a turn is settled by whichever comes first on its own topic: the real event or its
timeout. The two topics have no order between them, so nothing here depends on how they interleave.
"""

from msgspec.structs import replace

from belieftrack.dialog.state import DialogState
from belieftrack.errors import LateEventError
from belieftrack.messages import (
    AsrResult,
    DialogEnd,
    Half,
    SystemAct,
    SystemAction,
    TurnTimeout,
)


def admit(
    state: DialogState, event: SystemAction | AsrResult | TurnTimeout | DialogEnd
) -> DialogState:
    """Put an event in its place. A repeat gives back the same state object."""
    if isinstance(event, DialogEnd):
        return state if state.turns is not None else replace(state, turns=event.turns)
    turn = event.turn
    if isinstance(event, TurnTimeout):
        if _settled(state, turn, event.missing):
            return state
        state = replace(state, timeouts=(*state.timeouts, (turn, event.missing)))
        if event.missing == "system_action":
            return replace(state, actions={**state.actions, turn: []})
        silence = AsrResult(event.dialog_id, turn, status="no_input")
        return replace(state, results={**state.results, turn: silence})

    half: Half = "system_action" if isinstance(event, SystemAction) else "asr_result"
    if (turn, half) in state.timeouts:
        raise LateEventError(f"The {half} of turn {turn} came after its turn_timeout")
    if _settled(state, turn, half):
        return state
    if isinstance(event, SystemAction):
        return replace(state, actions={**state.actions, turn: event.acts})
    return replace(state, results={**state.results, turn: event})


def take_turn(state: DialogState) -> tuple[DialogState, list[SystemAct], AsrResult] | None:
    """Remove the next turn and count it as applied, if both its halves are there."""
    turn = state.applied
    result = state.results.get(turn)
    if result is None or (result.system is None and turn not in state.actions):
        return None
    actions, results = state.actions.copy(), state.results.copy()
    acts = actions.pop(turn, [])
    del results[turn]
    state = replace(state, applied=turn + 1, actions=actions, results=results)
    return state, acts if result.system is None else result.system, result


def timeouts_due(state: DialogState, dialog_id: str) -> list[TurnTimeout]:
    """A timeout for each missing event that holds up a result, or the end of the call."""
    due = []
    for turn in range(state.applied, max(state.turns or 0, max(state.results, default=-1) + 1)):
        result = state.results.get(turn)
        if turn not in state.actions and (result is None or result.system is None):
            due.append(TurnTimeout(dialog_id, turn, "system_action"))
        if result is None:
            due.append(TurnTimeout(dialog_id, turn, "asr_result"))
    return due


def _settled(state: DialogState, turn: int, half: Half) -> bool:
    waiting = state.actions if half == "system_action" else state.results
    return turn < state.applied or turn in waiting
