"""Slots, the domain file, and the directory with its index."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import msgspec

from belieftrack.domain.cache import open_directory
from belieftrack.domain.directory import Directory
from belieftrack.domain.sources import open_source
from belieftrack.domain.spec import DomainSpec, Slot, read_spec
from belieftrack.errors import DomainError
from belieftrack.languages import Language
from belieftrack.slot_types import TYPES, SlotType

__all__ = ["Directory", "Domain", "DomainSpec", "Slot", "change_stamp"]


@dataclass(frozen=True)
class Domain:
    """A domain file with its directory opened. Relative paths in it start from `folder`."""

    spec: DomainSpec
    directory: Directory | None = None
    folder: Path = Path()

    @classmethod
    def load(cls, path: str | Path) -> "Domain":
        """Read a domain file, and index its directory unless the index is cached."""
        spec, folder = read_spec(Path(path)), Path(path).resolve().parent
        try:
            types = cls(spec, None, folder).types  # a faulty slot is refused before any indexing
        except DomainError as error:
            raise DomainError(f"{path}: {error}") from None
        return cls(spec, open_directory(spec, types, folder) if spec.directory else None, folder)

    @cached_property
    def language(self) -> Language:
        return Language.load(self.spec.language, self.folder)

    @cached_property
    def types(self) -> dict[str, SlotType]:
        """Each slot's type."""
        language, types = self.language, {}
        for name, slot in self.spec.slots.items():
            try:
                types[name] = TYPES[slot.type](language, name, slot)
            except DomainError as error:
                raise DomainError(f"Slot `{name}`: {error}") from None
        return types

    @property
    def fingerprint(self) -> str:
        """Of the settings and the language file. Where the rows come from does not count."""
        directory = self.spec.directory
        settings = msgspec.structs.asdict(self.spec) | {
            "directory": directory and (directory.unlisted, directory.relatives, directory.stale)
        }
        content = msgspec.json.encode(settings) + _language_file(self.spec, self.folder)
        return blake2b(content, digest_size=4).hexdigest()


def change_stamp(path: str | Path) -> str:
    """Equal for as long as the domain file, its language file and its directory stay as they are.

    It costs a `stat` for a directory in a file, and one query for PostgreSQL.
    """
    spec, folder = read_spec(Path(path)), Path(path).resolve().parent
    digest = blake2b(repr(spec).encode() + _language_file(spec, folder))
    if spec.directory:
        with open_source(spec.directory, folder, spec.columns) as source:
            digest.update(source.stamp().encode())
    return digest.hexdigest()


def _language_file(spec: DomainSpec, folder: Path) -> bytes:
    return (folder / spec.language).read_bytes() if spec.language.endswith(".toml") else b""
