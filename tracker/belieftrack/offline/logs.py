"""Events files: JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from belieftrack.errors import EventError
from belieftrack.messages import Event, decode_event, encode


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers from 1."""
    # Bytes that are not UTF-8 pass through, so that they spoil their own line only.
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield number, line.encode(errors="surrogateescape")


def read_events(path: Path) -> Iterator[Event]:
    """The file's events. A bad line raises `EventError` with its number."""
    for number, line in numbered_lines(path):
        try:
            yield decode_event(line)
        except EventError as error:
            raise EventError(f"{path}, line {number}: {error}") from None


def write_events(path: Path, events: Iterable[Event]) -> None:
    with path.open("wb") as file:
        file.writelines(encode(event) + b"\n" for event in events)
