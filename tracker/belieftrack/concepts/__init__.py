"""k hypotheses + other, for each slot (Bohus and Rudnicky, 2006)."""

from belieftrack.concepts.hypotheses import ConceptsState
from belieftrack.concepts.model import HEURISTIC, ConceptModel
from belieftrack.concepts.tracker import ConceptTracker

__all__ = ["HEURISTIC", "ConceptModel", "ConceptTracker", "ConceptsState"]
