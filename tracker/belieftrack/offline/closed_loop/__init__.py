"""Whole dialogs in closed loop: simulated callers answer whatever the advice asks."""

from belieftrack.offline.closed_loop.calls import Call, opening, play_calls
from belieftrack.offline.closed_loop.clinic import play_clinic
from belieftrack.offline.closed_loop.experiment import (
    CONDITIONS,
    ERROR_RATES,
    Outcome,
    run_experiment,
)
from belieftrack.offline.closed_loop.rooms import write_room_domain

__all__ = [
    "CONDITIONS",
    "ERROR_RATES",
    "Call",
    "Outcome",
    "opening",
    "play_calls",
    "play_clinic",
    "run_experiment",
    "write_room_domain",
]
