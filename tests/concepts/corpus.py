"""DSTC2 for tests."""

import pytest

from benchmarks.concepts import corpus


def dstc2_folders():
    """The unpacked corpus and its import. Skips the test where the corpus is absent."""
    if not corpus.archive():
        pytest.skip(corpus.ABSENT)
    return corpus.folders()
