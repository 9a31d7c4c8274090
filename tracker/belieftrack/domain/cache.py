"""The cache of directories' indexes, each built once and mapped by every process on the host."""

import logging
import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from belieftrack.domain.directory import Directory, fingerprint
from belieftrack.domain.index import Index
from belieftrack.domain.sources import Source, open_source
from belieftrack.domain.sources.files import file_stamp
from belieftrack.domain.spec import DomainSpec
from belieftrack.domain.store import (
    DAMAGED,
    code_version,
    digest,
    map_arrays,
    read_or_write,
    save_arrays,
)
from belieftrack.errors import DomainError
from belieftrack.slot_types.base import ShortForms, SlotType

log = logging.getLogger(__name__)
_VERSION = code_version("packed.py", "domain", "slot_types")
_Short = dict[str, ShortForms | None]


class _Manifest(Struct):
    origin: str
    stamp: str
    slots: list[str]
    fingerprint: str


def open_directory(spec: DomainSpec, types: dict[str, SlotType], folder: Path) -> Directory:
    """Map the index of the directory as it is now, building it first if no process has."""
    directory = spec.directory
    assert directory is not None
    root = Path(os.environ.get("BELIEFTRACK_CACHE_DIR") or user_cache_path("belieftrack"))
    with open_source(directory, folder, spec.columns) as source:
        stamp = source.stamp()
        short = {name: types[name].short_forms() for name in spec.listed_slots}
        slots = [
            (name, s.all_columns, s.separator, short[name], s.type, s.date_order, s.first_year)
            for name, s in spec.listed_slots.items()
        ]
        reading = msgspec.structs.replace(
            directory, source="", unlisted=0.0, relatives=0.0, stale=None, password_file=None
        )
        entry = root / "indexes" / digest([_VERSION, source.origin, stamp, reading, slots])
        try:
            entry.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds customers' data
            return read_or_write(entry, _map, partial(_write, source, stamp, spec, short))
        except OSError as error:
            raise DomainError(
                f"Cannot keep the directory's index in {root}: {error.strerror}; "
                "set BELIEFTRACK_CACHE_DIR to another folder"
            ) from None


def _manifest(entry: Path) -> _Manifest:
    return msgspec.json.decode((entry / "manifest.json").read_bytes(), type=_Manifest)


def _map(entry: Path) -> Directory:
    manifest = _manifest(entry)
    index = Index(*map_arrays(entry, Index._fields))
    return Directory(manifest.slots, index, manifest.fingerprint, entry)


def _write(source: Source, stamp: str, spec: DomainSpec, short: _Short, draft: Path) -> None:
    built = _build(source, spec, short, draft)
    manifest = _Manifest(source.origin, stamp, [*built.slots], built.fingerprint)
    (draft / "manifest.json").write_bytes(msgspec.json.encode(manifest))
    save_arrays(draft, built.index._asdict())
    _remove_stale(draft, source.origin, stamp)


def _build(source: Source, spec: DomainSpec, short: _Short, scratch: Path) -> Directory:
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
            index = index_listings(db, spec, short, source.decimal, lambda: bar.advance(task))
        return Directory(slots, index, fingerprint(slots, index))


def _remove_stale(kept: Path, origin: str, stamp: str) -> None:
    """Remove this source's earlier indexes, and those of files that have changed or gone.

    A process that has one mapped keeps its pages until it lets go of them.
    """
    for entry in kept.parent.iterdir():
        if entry == kept or not entry.is_dir():
            continue
        with suppress(*DAMAGED):
            manifest = _manifest(entry)
            path = Path(manifest.origin)
            if manifest.origin == origin:
                current = stamp
            else:
                current = file_stamp(path) if path.is_absolute() else manifest.stamp
            if manifest.stamp == current:
                continue
        shutil.rmtree(entry, ignore_errors=True)
