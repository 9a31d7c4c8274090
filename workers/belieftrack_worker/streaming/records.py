"""A dialog's entry in the table: its state, and what the worker needs to know about it."""

import msgspec
from msgspec import Struct

from belieftrack.errors import StateError

FORMAT = 1


class Unsent(Struct, frozen=True, gc=False, array_like=True):
    """A belief with its headers. It is stored before it is sent, so a repeat is the same."""

    belief: bytes
    directory: bytes
    model: bytes
    event_time_ms: int
    step_us: int

    def headers(self) -> list[tuple[str, bytes]]:
        return [
            ("directory", self.directory),
            ("model", self.model),
            ("event_time_ms", b"%d" % self.event_time_ms),
            ("step_us", b"%d" % self.step_us),
        ]


class Record(Struct, frozen=True, gc=False, array_like=True):
    touched: float  # when it last changed, in Unix time
    live: bool = False
    waiting: bool = False
    input: int = 0  # where the event that last changed it was: its topic and its offset
    offset: int = -1
    state: bytes = b""
    unsent: list[Unsent] = []  # sent for certain only once that event is committed


_HEADER = bytes([FORMAT])
_encoder, _decoder = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(Record)


def encode_record(record: Record) -> bytes:
    return _HEADER + _encoder.encode(record)


def decode_record(data: bytes) -> Record:
    if data[:1] != _HEADER:
        raise StateError(
            f"A stored dialog is not in format {FORMAT}; did a later release write it?"
        )
    try:
        return _decoder.decode(memoryview(data)[1:])
    except msgspec.DecodeError:
        raise StateError("A stored dialog is damaged") from None
