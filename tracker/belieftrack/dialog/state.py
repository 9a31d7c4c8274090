"""All that is kept of a dialog between events, and its stored form."""

from msgspec import Struct

from belieftrack.advice import AdviceState
from belieftrack.concepts import ConceptsState
from belieftrack.dialog.format_1 import Inherited, Tracks1
from belieftrack.evidence import Evidence
from belieftrack.evidence.background import Background
from belieftrack.messages import AsrResult, Half, SystemAct
from belieftrack.partitions import PartitionsState
from belieftrack.stored import Format


class Tracks(Struct, frozen=True, gc=False, array_like=True):
    """What the trackers have made of the turns so far."""

    evidence: Evidence = {}
    partitions: PartitionsState | None = None
    concepts: ConceptsState = {}
    questions: AdviceState = {}
    directory: str = ""  # its fingerprint at the last turn
    inherited: dict[str, Inherited] = {}  # from format 1, until the next turn
    background: Background = Background()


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


class _DialogState1(DialogState, frozen=True):
    tracks: Tracks1 = Tracks1(None, None, None, None, "")  # type: ignore[assignment]

    def migrate(self) -> DialogState:
        old, concepts = self.tracks, self.tracks.concepts or {}
        tracks = Tracks({}, old.tree(), concepts, old.questions(), old.directory, old.inherited())
        return DialogState(
            self.applied, self.actions, self.results, self.timeouts, self.turns, tracks
        )


_FORMAT = Format("Dialog state", 2, DialogState, {1: (_DialogState1, _DialogState1.migrate)})
encode_state, decode_state = _FORMAT.encode, _FORMAT.decode
