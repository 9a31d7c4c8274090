"""The cache of indexes: a folder of arrays for each, which every process on the host maps.

An entry's name is a digest of all that went into it, so a stale one is never opened. It is written
under another name and then renamed, so a half-written one is never opened either.
"""

import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from platformdirs import user_cache_path

from belieftrack.domain.directory import Directory, fingerprint
from belieftrack.domain.index import Index
from belieftrack.domain.sources import Source, open_source
from belieftrack.domain.sources.files import file_stamp
from belieftrack.domain.spec import DomainSpec
from belieftrack.errors import DomainError

log = logging.getLogger(__name__)
_DAMAGED = (OSError, ValueError, EOFError, msgspec.DecodeError)


class _Manifest(Struct):
    origin: str
    stamp: str
    slots: list[str]
    fingerprint: str


def open_directory(spec: DomainSpec, folder: Path) -> Directory:
    """Map the index of the directory as it is now, building it first if no process has."""
    directory = spec.directory
    assert directory is not None
    root = Path(os.environ.get("BELIEFTRACK_CACHE_DIR") or user_cache_path("belieftrack"))
    with open_source(directory, folder, spec.columns) as source:
        stamp = source.stamp()
        slots = [
            (n, s.column, s.type, s.date_order, s.first_year) for n, s in spec.listed_slots.items()
        ]
        reading = msgspec.structs.replace(directory, source="", unlisted=0.0, password_file=None)
        key = msgspec.json.encode([_version(), source.origin, stamp, reading, slots])
        entry = root / "indexes" / blake2b(key, digest_size=16).hexdigest()
        with suppress(*_DAMAGED):
            return _map(entry)
        try:
            return _build_once(entry, source, stamp, spec)
        except OSError as error:
            raise DomainError(
                f"Cannot keep the directory's index in {root}: {error.strerror}; "
                "set BELIEFTRACK_CACHE_DIR to another folder"
            ) from None


@cache
def _version() -> str:
    """The format's version is a digest of the code that writes it."""
    modules = sorted(Path(__file__).parent.rglob("*.py"))
    return blake2b(b"".join(module.read_bytes() for module in modules)).hexdigest()


def _manifest(entry: Path) -> _Manifest:
    return msgspec.json.decode((entry / "manifest.json").read_bytes(), type=_Manifest)


def _map(entry: Path) -> Directory:
    manifest = _manifest(entry)
    # Plain arrays, since numpy's memmap class makes every slice slow.
    arrays = (np.asarray(np.load(entry / f"{name}.npy", mmap_mode="r")) for name in Index._fields)
    return Directory(manifest.slots, Index(*arrays), manifest.fingerprint, entry)


def _build_once(entry: Path, source: Source, stamp: str, spec: DomainSpec) -> Directory:
    from filelock import FileLock

    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.parent.chmod(0o700)  # it holds customers' data
    with FileLock(entry.parent / "lock"):
        with suppress(*_DAMAGED):
            return _map(entry)
        draft = entry.with_name("draft")
        for leftover in (draft, entry):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir(0o700)
        try:
            built = _build(source, spec, draft)
            _write(draft, built, _Manifest(source.origin, stamp, [*built.slots], built.fingerprint))
            draft.rename(entry)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _remove_stale(entry, source.origin, stamp)
        return _map(entry)


def _build(source: Source, spec: DomainSpec, scratch: Path) -> Directory:
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    from belieftrack.domain.cells import load_cells
    from belieftrack.domain.listings import index_listings

    log.info("Indexing %s", source.name)
    console, slots = Console(stderr=True), list(spec.listed_slots)
    columns = (*Progress.get_default_columns()[:2], TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Indexing the directory", total=len(slots) + 3)
        with load_cells(source, scratch) as (db, _):
            bar.advance(task)
            index = index_listings(db, spec, source.decimal, lambda: bar.advance(task))
        return Directory(slots, index, fingerprint(slots, index))


def _write(folder: Path, directory: Directory, manifest: _Manifest) -> None:
    (folder / "manifest.json").write_bytes(msgspec.json.encode(manifest))
    for name, array in directory.index._asdict().items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(file, array)
            file.flush()
            os.fsync(file.fileno())


def _remove_stale(kept: Path, origin: str, stamp: str) -> None:
    """Remove this source's earlier indexes, and those of files that have changed or gone.

    A process that has one mapped keeps its pages until it lets go of them.
    """
    for entry in kept.parent.iterdir():
        if entry == kept or not entry.is_dir():
            continue
        with suppress(*_DAMAGED):
            manifest = _manifest(entry)
            path = Path(manifest.origin)
            if manifest.origin == origin:
                current = stamp
            else:
                current = file_stamp(path) if path.is_absolute() else manifest.stamp
            if manifest.stamp == current:
                continue
        shutil.rmtree(entry, ignore_errors=True)
