"""DSTC2, unpacked and imported once for each process."""

import os
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from belieftrack import Domain
from belieftrack.offline.concepts.calls import read_calls
from belieftrack.offline.dstc2 import import_dstc2
from belieftrack.offline.logs import read_events

ABSENT = "BELIEFTRACK_DATA does not hold dstc2/dstc2_traindev.tar.gz"


def archive():
    path = Path(os.environ.get("BELIEFTRACK_DATA", "")) / "dstc2" / "dstc2_traindev.tar.gz"
    return path if path.exists() else None


def folders():
    """The unpacked corpus, and its import."""
    folder = Path(_unpacked().name)
    return folder / "source", folder / "imported"


def domain():
    return Domain.load(folders()[1] / "domain.toml")


def events(split):
    return list(read_events(folders()[1] / f"{split}.jsonl"))


@cache
def calls(split):
    return read_calls(domain(), events(split))


@cache
def _unpacked():
    folder = TemporaryDirectory()
    with tarfile.open(archive()) as tar:
        tar.extractall(Path(folder.name, "source"), filter="data")
    import_dstc2(Path(folder.name, "source"), Path(folder.name, "imported"))
    return folder
