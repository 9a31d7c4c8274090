"""Incremental partition recombination (Williams, 2010)."""

from belieftrack.partitions.head import Head
from belieftrack.partitions.objects import Partition
from belieftrack.partitions.state import PartitionsState
from belieftrack.partitions.tracker import Branch, PartitionTracker

__all__ = ["Branch", "Head", "Partition", "PartitionTracker", "PartitionsState"]
