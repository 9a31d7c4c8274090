"""Taking down a whole new profile from EVI's calls, with no directory."""

from typing import NamedTuple

import numpy as np

from belieftrack import Tracker
from belieftrack.languages.symbols import plain
from belieftrack.offline.evaluate.calibration import calibration_error, reliability
from benchmarks.identification.corpus import LANGUAGES

ATTEMPTS = 3


class Captured(NamedTuple):
    slots: list[str]
    right: np.ndarray  # [call, attempt, slot]
    p: np.ndarray

    def whole(self):
        return self.right[:, -1].all(axis=1).mean()

    def calibration_errors(self):
        """For each slot, the mean over the attempts."""
        return [
            np.mean(
                [
                    calibration_error(reliability(self.p[:, n, at], self.right[:, n, at]))
                    for n in range(ATTEMPTS)
                ]
            )
            for at in range(len(self.slots))
        ]


def first_values(tracker, call):
    """After each round of questions, each slot's first value and its probability."""
    state, per_round = None, len(call.turns) // ATTEMPTS
    for number, turn in enumerate(call.turns, 1):
        state, [belief] = tracker.step(state, turn)
        if number % per_round == 0:
            leaders = [belief.concepts[slot].values[:1] for slot in call.label.values]
            yield [(each[0].value, each[0].p) if each else ("", 0.0) for each in leaders]


def capture(form, models):
    domain = form.domain()
    trackers = [Tracker(domain, model) for model in models]
    table = [list(first_values(trackers[call.fold], call)) for call in form.calls]
    right = [
        [
            [
                plain(v) == plain(true)
                for (v, _), true in zip(line, call.label.values.values(), strict=True)
            ]
            for line in lines
        ]
        for call, lines in zip(form.calls, table, strict=True)
    ]
    p = [[[p for _, p in line] for line in lines] for lines in table]
    return Captured(list(form.spec.slots), np.array(right), np.array(p))


def line(form, models):
    captured = capture(form, models)
    slots = zip(captured.right[:, -1].mean(axis=0), captured.calibration_errors(), strict=True)
    cells = [f"{right:.1%}, {error:.3f}" for right, error in slots]
    return [LANGUAGES[form.spec.language], f"{captured.whole():.1%}", *cells]
