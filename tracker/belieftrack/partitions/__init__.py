"""Incremental partition recombination (Williams, 2010)."""

from belieftrack.partitions.head import Head, Marginals
from belieftrack.partitions.objects import Partition
from belieftrack.partitions.state import PartitionsState
from belieftrack.partitions.tracker import Branch, PartitionTracker, Tree

__all__ = [
    "Branch",
    "Head",
    "Marginals",
    "Partition",
    "PartitionTracker",
    "PartitionsState",
    "Tree",
]
