"""Indexes of text, kept beside the directory's own and mapped by every process on the host."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock

from belieftrack.understanding.text.grams import Grams

_DAMAGED = (OSError, ValueError, EOFError)
_WRITERS = ("grams", "language", "lattice", "lexicon", "quantities", "words")


def cached(folder: Path, key: object, build: Callable[[], Grams]) -> Grams:
    """The index that `key` describes. Where the folder cannot take it, it stays in memory."""
    digest = blake2b(msgspec.json.encode([_version(), key]), digest_size=16).hexdigest()
    entry, draft = folder / f"text-{digest}", folder / "text-draft"
    with suppress(*_DAMAGED):
        return _map(entry)
    with suppress(OSError), FileLock(folder / "text-lock"):
        with suppress(*_DAMAGED):
            return _map(entry)
        for leftover in (draft, entry):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        for name, array in build()._asdict().items():
            with (draft / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
        return _map(draft.rename(entry))
    return build()


@cache
def _version() -> str:
    """The format's version is a digest of the code that writes it."""
    code = b"".join(Path(__file__).with_stem(name).read_bytes() for name in _WRITERS)
    return blake2b(code).hexdigest()


def _map(entry: Path) -> Grams:
    return Grams(
        *(np.asarray(np.load(entry / f"{name}.npy", mmap_mode="r")) for name in Grams._fields)
    )
