"""All that a dialog has heard of each slot, as one likelihood over the value that was meant.

For a slot, let v be the value that the caller meant. It need not be any row's.

    L(v)            P(all that was heard of the slot | v), pooled from every observation
    P(v | stranger) the column's frequencies, the slot's list, or its type's own model
    P(v | row)      mostly the row's value; rarely another, by a stale record, a slip or a lie

The partitions multiply each row by L of its values. A slot's concept is the posterior over v, and
its agreement sets L of the first listing's value against that of any other.
"""

from belieftrack.evidence.likelihood import Likelihood
from belieftrack.evidence.observations import Evidence, Observation, SlotEvidence
from belieftrack.evidence.turn import Group, Prompt, Shape, Turn

__all__ = [
    "Evidence",
    "Group",
    "Likelihood",
    "Observation",
    "Prompt",
    "Shape",
    "SlotEvidence",
    "Turn",
]
