"""Opening the directory that a domain file names."""

import csv
from pathlib import Path

from belieftrack.domain.directory import Directory
from belieftrack.domain.spec import DomainSpec


def open_directory(spec: DomainSpec, folder: Path) -> Directory:
    source = spec.directory
    assert source is not None
    with (folder / source.source).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return Directory.from_columns(
        {name: [row[slot.column] for row in rows] for name, slot in spec.listed_slots.items()},
        [row[source.id] for row in rows] if source.id else None,
        [float(row[source.weight]) for row in rows] if source.weight else None,
    )
