"""Faust, mended so that it loses nothing and pays its costs once a batch.

Everything that reaches into Faust, mode or aiokafka is in this package. docs/guarantees.md lists
each fault of stock Faust beside its remedy.
"""

from belieftrack_worker.remedies.app import App, Stream
from belieftrack_worker.remedies.table import TablePartition, is_damage
from belieftrack_worker.remedies.tasks import first_of
from belieftrack_worker.remedies.tenure import DeposedError, Tenure
from belieftrack_worker.remedies.transport import Outgoing

__all__ = [
    "App",
    "DeposedError",
    "Outgoing",
    "Stream",
    "TablePartition",
    "Tenure",
    "first_of",
    "is_damage",
]
