"""Indexes of text, kept beside the directory's own."""

from collections.abc import Callable
from pathlib import Path

from belieftrack.domain.store import code_version, digest, map_arrays, read_or_write, save_arrays
from belieftrack.matching.grams import Grams

_VERSION = code_version("languages", "slot_types", "matching")


def cached(folder: Path, key: object, build: Callable[[], Grams]) -> Grams:
    """The index that `key` describes. Where the folder cannot take it, it stays in memory."""
    try:
        return read_or_write(
            folder / f"text-{digest([_VERSION, key])}",
            lambda entry: Grams(*map_arrays(entry, Grams._fields)),
            lambda draft: save_arrays(draft, build()._asdict()),
        )
    except OSError:
        return build()
