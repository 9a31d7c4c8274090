"""All that is kept of a dialog between events, and its stored form."""

from msgspec import Struct

from belieftrack.concepts import ConceptsState
from belieftrack.dialog.advice import AdviceState
from belieftrack.messages import AsrResult, Half, SystemAct
from belieftrack.partitions import PartitionsState
from belieftrack.stored import Format
from belieftrack.understanding.text import TextState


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


_FORMAT = Format("Dialog state", 1, DialogState)
encode_state, decode_state = _FORMAT.encode, _FORMAT.decode
