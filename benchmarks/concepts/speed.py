"""What untouched concepts cost: the same calls on four slots, in domains of 4 and of 29."""

import numpy as np

from belieftrack import Domain, Tracker
from belieftrack.domain import DomainSpec, Slot
from belieftrack.offline.simulate import Noise, Script
from benchmarks.turn_time import calls, time_replay

DIALOGS, ROUNDS, VALUES = 300, 7, 200


def tracker_of(concepts):
    slots = {
        f"slot{slot}": Slot(values=[f"value {slot} {value}" for value in range(VALUES)])
        for slot in range(concepts)
    }
    return Tracker(Domain(DomainSpec(slots)))


def measure():
    small, large = tracker_of(4), tracker_of(29)
    rows = [["parses a turn", "4 concepts", "29 concepts", "ratio"]]
    for length in (1, 10, 100):
        events = calls(small, DIALOGS, Noise(length=length), Script())
        rounds = [
            [np.median(time_replay(t, events)) for t in (small, large)] for _ in range(ROUNDS)
        ]
        few, many = np.median(rounds, axis=0)
        rows.append([str(length), f"{few:.1f}", f"{many:.1f}", f"{many / few:.2f}"])
    return rows
