"""All that is kept of a dialog between events, and its stored form."""

import msgspec
from msgspec import Struct

from belieftrack.concepts import ConceptsState
from belieftrack.dialog.advice import AdviceState
from belieftrack.errors import StateError
from belieftrack.messages import AsrResult, Half, SystemAct
from belieftrack.partitions import PartitionsState
from belieftrack.understanding.text import TextState

FORMAT = 1


class Tracks(Struct, frozen=True, gc=False, array_like=True):
    """What the trackers have made of the turns so far."""

    partitions: PartitionsState | None = None
    concepts: ConceptsState | None = None
    advice: AdviceState | None = None
    text: TextState | None = None
    directory: str = ""  # its fingerprint at the last turn


class DialogState(Struct, frozen=True, gc=False, array_like=True):
    """Immutable, so a refused event leaves the dialog as it was."""

    applied: int = 0  # the number of turns applied, and so the number of the next
    actions: dict[int, list[SystemAct]] = {}  # waiting halves, by turn
    results: dict[int, AsrResult] = {}
    timeouts: tuple[tuple[int, Half], ...] = ()
    turns: int | None = None  # from `dialog_end`
    tracks: Tracks = Tracks()

    @property
    def closed(self) -> bool:
        """Whether the call has ended and all its turns are applied."""
        return self.turns is not None and self.applied >= self.turns and not self.results


_HEADER = bytes([FORMAT])
_encoder, _decoder = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(DialogState)


def encode_state(state: DialogState) -> bytes:
    return _HEADER + _encoder.encode(state)


def decode_state(data: bytes) -> DialogState:
    if data[:1] != _HEADER:
        raise StateError(f"Dialog state is not in format {FORMAT}; did a later release write it?")
    try:
        return _decoder.decode(memoryview(data)[1:])
    except (msgspec.DecodeError, UnicodeError):
        raise StateError("Dialog state is damaged") from None
