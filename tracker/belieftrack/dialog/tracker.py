"""The step: (dialog state, event) -> (dialog state, beliefs)."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from belieftrack.concepts import ConceptTracker
from belieftrack.dialog.advice import Advisor
from belieftrack.dialog.joint import JointTracker
from belieftrack.dialog.model import Model
from belieftrack.dialog.pairing import admit, take_turn
from belieftrack.dialog.state import DialogState, Tracks
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.evidence import Prompt, Turn
from belieftrack.messages import AsrResult, Belief, Event, Label, SystemAct, SystemAction
from belieftrack.partitions import Branch, Head
from belieftrack.understanding.parses import group_interpretations
from belieftrack.understanding.prompts import read_prompt
from belieftrack.understanding.text import Reading, TextReader
from belieftrack.understanding.vendors import read_vendor

_NEW_DIALOG, _NO_PROMPT = DialogState(), Prompt([])


class Tracker:
    """Turns events into beliefs. It holds nothing of any dialog, so one serves all calls."""

    def __init__(
        self,
        domain: Domain,
        model: Model | None = None,
        observe: Callable[[Turn, Head], None] | None = None,
    ) -> None:
        """`observe` is shown each turn that is applied, with the partitions' head after it."""
        self.domain = domain
        self.model = model or Model()
        self._slots = domain.spec.slots
        self.reader = TextReader(domain, self.model.text)
        self._joint = JointTracker(domain, self.reader)
        self._observe = observe
        self._fingerprint = domain.directory.fingerprint if domain.directory else ""
        self._concepts = ConceptTracker(domain, self.model.concepts)
        self._advisor = Advisor(domain)

    @classmethod
    def load(cls, domain: str | Path, model: str | Path | None = None) -> "Tracker":
        """Open a domain file and a model file, and have all code compiled before any call."""
        tracker = cls(Domain.load(domain), Model.load(model) if model else None)
        tracker.warm_up()
        return tracker

    def warm_up(self) -> None:
        """Run every compiled function once, so that no caller waits for numba."""
        for part in (self.reader, self._joint, self._concepts):
            part.warm_up()

    def step(self, state: DialogState | None, event: Event) -> tuple[DialogState, list[Belief]]:
        """Apply one event to its dialog's state, which is None for a new dialog.

        There is a belief for each turn that the event completes. An event that changes nothing,
        such as a repeat, gives back the same state object. A refused one raises `EventError`.
        """
        before = state or _NEW_DIALOG
        if isinstance(event, AsrResult):
            event = read_vendor(event)
        if isinstance(event, Label) or (isinstance(event, AsrResult) and not event.final):
            return before, []
        state = admit(before, event)
        if state is before:
            return before, []

        # Read now, even if it has to wait, so that a fault is laid on the event that has it.
        turn = None
        if isinstance(event, SystemAction):
            read_prompt(event.acts, self._slots, "acts")
        elif isinstance(event, AsrResult):
            turn = self._read(self._stored_prompt(state.actions.get(event.turn, [])), event)

        beliefs = []
        while taken := take_turn(state):
            state, acts, result = taken
            if turn is None or turn.result is not result:
                turn = self._read_stored(self._stored_prompt(acts), result)
            tracks, belief = self._apply(state.tracks, turn)
            state = replace(state, tracks=tracks)
            beliefs.append(belief)
        return state, beliefs

    def tree(self, state: DialogState | None) -> list[Branch]:
        """Every partition of the dialog's latest belief, parents before their children."""
        tracks = (state or _NEW_DIALOG).tracks
        return self._joint.tree(tracks.partitions, tracks.text)

    def probabilities(self, state: DialogState | None, rows: Sequence[int]) -> list[float]:
        """The latest belief in these rows of the directory, whether or not they are in its head."""
        tracks = (state or _NEW_DIALOG).tracks
        return self._joint.probabilities(tracks.partitions, tracks.text, rows)

    def _stored_prompt(self, acts: list[SystemAct]) -> Prompt:
        """Acts that were sound on arrival may name a slot that a reload has since removed."""
        try:
            return read_prompt(acts, self._slots, "acts") if acts else _NO_PROMPT
        except EventError:
            return _NO_PROMPT

    def _read_stored(self, prompt: Prompt, result: AsrResult) -> Turn:
        try:
            return self._read(prompt, result)
        except EventError:
            return self._read(prompt, replace(result, system=None, interpretations=[]))

    def _read(self, prompt: Prompt, result: AsrResult) -> Turn:
        if result.system is not None:
            prompt = read_prompt(result.system, self._slots, "system")
        parsed = group_interpretations(result.interpretations, self._slots)
        return Turn(result.turn, prompt, result, parsed)

    def _apply(self, tracks: Tracks, turn: Turn) -> tuple[Tracks, Belief]:
        if turn.prompt.restart:
            tracks = Tracks()
        if tracks.concepts and tracks.directory != self._fingerprint:
            tracks = replace(tracks, concepts=self._concepts.forget_erased(tracks.concepts))
        reading: Reading | None = None
        if turn.result.nbest:
            reading = self.reader.read(turn.prompt, turn.result)
            turn = replace(turn, spoken=reading.spoken)
        partitions, text, head = self._joint.update(tracks.partitions, tracks.text, turn, reading)
        if self._observe:
            self._observe(turn, head)
        concepts, report = self._concepts.update(
            tracks.concepts, turn, head.marginals, head.unlisted
        )
        misfits = self._joint.misfits(text, head)
        advised, advice = self._advisor.advise(tracks.advice, turn, head, report, misfits)
        belief = Belief(
            dialog_id=turn.result.dialog_id,
            turn=turn.number,
            version=turn.number + 1,
            listings=head.listings,
            unlisted=head.unlisted,
            partitions=head.partitions,
            concepts=report,
            advice=advice,
            hints=self._advisor.hints(advice, head, report),
        )
        return Tracks(partitions, concepts, advised, text, self._fingerprint), belief
