"""The Second Dialog State Tracking Challenge (Henderson, Thomson and Williams, 2014)."""

from belieftrack.offline.dstc2.convert import import_dstc2
from belieftrack.offline.dstc2.score import counted_goals, score_goals

__all__ = ["counted_goals", "import_dstc2", "score_goals"]
