"""DSTC2, unpacked and imported once for all tests."""

import os
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from belieftrack.offline.dstc2 import import_dstc2


def dstc2_folders():
    """The unpacked corpus and its import. Skips the test where the corpus is absent."""
    archive = Path(os.environ.get("BELIEFTRACK_DATA", "")) / "dstc2" / "dstc2_traindev.tar.gz"
    if not archive.exists():
        pytest.skip("BELIEFTRACK_DATA does not hold dstc2/dstc2_traindev.tar.gz")
    folder = Path(_unpacked(archive).name)
    return folder / "source", folder / "imported"


@cache
def _unpacked(archive):
    folder = TemporaryDirectory()
    with tarfile.open(archive) as tar:
        tar.extractall(Path(folder.name, "source"), filter="data")
    import_dstc2(Path(folder.name, "source"), Path(folder.name, "imported"))
    return folder
