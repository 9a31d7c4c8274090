"""A dialog's entry in the table: its state, and what the worker needs to know about it."""

from msgspec import Struct

from belieftrack.stored import Format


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


_FORMAT = Format("A stored dialog", 1, Record)
encode_record, decode_record = _FORMAT.encode, _FORMAT.decode
