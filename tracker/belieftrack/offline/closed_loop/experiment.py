"""The same callers and the same advice under three ways of tracking."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from belieftrack.concepts import HEURISTIC
from belieftrack.dialog import Tracker
from belieftrack.offline.closed_loop.calls import Ending, play_calls
from belieftrack.offline.closed_loop.line import LENGTH

ERROR_RATES = (0, 10, 20, 30, 40, 50, 60)
CONDITIONS = FIRST_ENTRY, CONTROL, LEARNED = "first entry only", "heuristic", "learned"


class Outcome(NamedTuple):
    condition: str
    wer: int  # in percent, as in the paper
    success: bool
    ending: Ending
    turns: int


def run_experiment(
    tracker: Tracker,
    dialogs: int,
    seed: int = 0,
    strangers: float = 0.0,
    error_rates: Sequence[int] = ERROR_RATES,
) -> Iterator[Outcome]:
    """`dialogs` calls for each condition and error rate. `tracker` is the learned condition."""
    by_rule = Tracker(tracker.domain, replace(tracker.model, concepts=HEURISTIC))
    settings = [(FIRST_ENTRY, by_rule, 1), (CONTROL, by_rule, LENGTH), (LEARNED, tracker, LENGTH)]
    for condition, player, entries in settings:
        for wer in error_rates:
            for call in play_calls(player, wer / 100, dialogs, seed, strangers, entries):
                yield Outcome(condition, wer, call.success, call.ending, call.turns)
