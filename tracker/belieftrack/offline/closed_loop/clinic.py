"""Calls to a simulated clinic, in raw text."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from belieftrack.dialog import Tracker
from belieftrack.offline.closed_loop.calls import Call, play
from belieftrack.offline.simulate import (
    CLINIC_NOISE,
    KINDS,
    ClinicCallers,
    Noise,
    Patient,
    Recogniser,
    Voice,
)


def play_clinic(
    tracker: Tracker, patients: list[Patient], kind: str, seed: int = 0, noise: Noise = CLINIC_NOISE
) -> Iterator[Call]:
    """Calls without end by one of the `KINDS`. A seed gives the same callers under any tracker."""
    callers = ClinicCallers(patients, kind, seed)
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    recogniser = Recogniser(tracker.domain, rng, noise)
    return (
        play(tracker, caller, Voice(caller, recogniser).hear, f"call-{seed}-{number}-{kind}")
        for number, caller in zip(count(), callers)
    )
