"""Folders of arrays, which one process writes and every process on the host maps.

A folder's name is a digest of all that went into it, so a stale one is never opened. It is written
under another name and then renamed, so a half-written one is never opened either.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
DAMAGED = (OSError, ValueError, EOFError, msgspec.DecodeError)


def code_version(*writers: str) -> str:
    """A format's version is a digest of the package's modules and folders that write it."""
    package = Path(__file__).parents[1]
    modules = [
        m for m in sorted(package.rglob("*.py")) if m.relative_to(package).parts[0] in writers
    ]
    return blake2b(b"".join(module.read_bytes() for module in modules)).hexdigest()


def digest(key: object) -> str:
    return blake2b(msgspec.json.encode(key), digest_size=16).hexdigest()


def read_or_write(entry: Path, read: Callable[[Path], T], write: Callable[[Path], None]) -> T:
    """Read the folder `entry`. If it is missing or damaged, one process writes it first."""
    with suppress(*DAMAGED):
        return read(entry)
    from filelock import FileLock

    with FileLock(entry.with_name("lock")):
        with suppress(*DAMAGED):
            return read(entry)
        draft = entry.with_name("draft")
        for leftover in (draft, entry):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir(0o700)
        try:
            write(draft)
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return read(entry)


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, array in arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(file, array)
            file.flush()
            os.fsync(file.fileno())


def map_arrays(folder: Path, names: Iterable[str]) -> list[NDArray[Any]]:
    # Plain arrays, since numpy's memmap class makes every slice slow.
    return [np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names]
