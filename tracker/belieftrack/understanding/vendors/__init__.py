"""Vendors' results to N-best lists."""

from belieftrack.errors import EventError
from belieftrack.messages import AsrResult


def read_vendor(result: AsrResult) -> AsrResult:
    raise EventError("Unknown vendor - at `$.vendor`")
