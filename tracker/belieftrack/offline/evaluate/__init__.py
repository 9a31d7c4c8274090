"""Scoring a tracker and its baselines on labelled events. Nothing here draws."""

from belieftrack.offline.evaluate.calibration import Bin, Operating, calibration_error, reliability
from belieftrack.offline.evaluate.calls import Outcome
from belieftrack.offline.evaluate.report import BASELINES, Evaluation, evaluate
from belieftrack.offline.evaluate.scores import Scores

__all__ = [
    "BASELINES",
    "Bin",
    "Evaluation",
    "Operating",
    "Outcome",
    "Scores",
    "calibration_error",
    "evaluate",
    "reliability",
]
