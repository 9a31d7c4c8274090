"""Events files: JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from belieftrack.errors import EventError, safe_cause
from belieftrack.messages import Event, decode_event, encode


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers from 1."""
    # Bytes that are not UTF-8 pass through, so that they spoil their own line only.
    with path.open(buffering=1 << 20, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield number, line.encode(errors="surrogateescape")


def report_line(path: Path, number: int, line: bytes, error: Exception) -> str:
    """Where a line was refused, and why."""
    whole = line.lstrip().startswith(b"{") and line.rstrip().endswith(b"}")
    hint = "" if whole else ". Each line must be one whole event, as `jq -c` writes them"
    return f"{path}, line {number}: {safe_cause(error)}{hint}"


def read_events(path: Path) -> Iterator[Event]:
    """The file's events. A bad line raises `EventError` with its number."""
    for number, line in numbered_lines(path):
        try:
            yield decode_event(line)
        except EventError as error:
            raise EventError(report_line(path, number, line, error)) from None


def write_events(path: Path, events: Iterable[Event]) -> None:
    with path.open("wb") as file:
        file.writelines(encode(event) + b"\n" for event in events)
