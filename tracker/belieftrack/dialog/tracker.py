"""The step: (dialog state, event) -> (dialog state, beliefs)."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from belieftrack.advice import Advisor, Standing, count_questions
from belieftrack.concepts import ConceptsState, ConceptTracker
from belieftrack.dialog.format_1 import take_over
from belieftrack.dialog.goals import DirectoryGoals, Outcome, goals_of
from belieftrack.dialog.model import Model
from belieftrack.dialog.pairing import admit, take_turn
from belieftrack.dialog.secrets import hidden, without_secrets
from belieftrack.dialog.state import DialogState, Tracks
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.evidence import Prompt, Turn
from belieftrack.evidence.background import Background, surnames_of
from belieftrack.evidence.callers import concept_of
from belieftrack.evidence.pooling import Pool
from belieftrack.evidence.verification import Verification
from belieftrack.matching import matchers_of
from belieftrack.messages import (
    AsrResult,
    Belief,
    ConceptBelief,
    Event,
    Hypothesis,
    Inform,
    Interpretation,
    Label,
    Request,
    SystemAct,
    SystemAction,
    ValueBelief,
)
from belieftrack.partitions import Branch
from belieftrack.understanding.parses import group_interpretations
from belieftrack.understanding.prompts import check_slots, read_prompt
from belieftrack.understanding.turns import Understanding
from belieftrack.understanding.vendors import read_vendor

_NEW_DIALOG, _NO_PROMPT = DialogState(), Prompt([])


class Tracker:
    """Turns events into beliefs. It holds nothing of any dialog, so one serves all calls."""

    def __init__(
        self,
        domain: Domain,
        model: Model | None = None,
        observe: Callable[[Turn, Outcome], None] | None = None,
    ) -> None:
        """`observe` is shown each turn that is applied, with what it led to."""
        self.domain = domain
        self.model = model or Model()
        self._slots = domain.spec.slots
        self.matchers = matchers_of(domain, self.model.text)
        self._understanding = Understanding(domain, self.matchers)
        self._goals = goals_of(domain, self.matchers)
        self._observe = observe
        self._fingerprint = domain.directory.fingerprint if domain.directory else ""
        self._concepts = ConceptTracker(domain, self.model.concepts)
        self._advisor, self._secrets = Advisor(domain), domain.spec.secrets
        self._verification = domain.spec.verify and Verification(domain.spec.verify)
        self._surnames = surnames_of(domain)

    @classmethod
    def load(cls, domain: str | Path, model: str | Path | None = None) -> "Tracker":
        """Open a domain file and a model file, and have all code compiled before any call."""
        tracker = cls(Domain.load(domain), Model.load(model) if model else None)
        tracker.warm_up()
        return tracker

    def warm_up(self) -> None:
        """Run every compiled function once, so that no caller waits for numba."""
        self._concepts.warm_up()
        for slot in self._slots:
            parses = [Interpretation([Inform({slot: "?"})], 0.5)]
            heard = AsrResult("", 0, [Hypothesis("1")], "log", parses, system=[Request([slot])])
            state, _ = self.step(None, heard)
            if partitions := state.tracks.partitions:
                reloaded = replace(state.tracks, partitions=replace(partitions, fingerprint=""))
                self.step(replace(state, tracks=reloaded), replace(heard, turn=1))
        if self.domain.directory:
            self.probabilities(None, [0])  # this gathers a listing's rows, as a claim does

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
        tracks = self._current((state or _NEW_DIALOG).tracks)
        return [
            each._replace(partition=hidden(each.partition, self._secrets))
            for each in self._goals.branches(tracks)
        ]

    def probabilities(self, state: DialogState | None, rows: Sequence[int]) -> list[float]:
        """The latest belief in these rows' listings, whether or not they are in its head."""
        assert isinstance(self._goals, DirectoryGoals)
        tracks = self._current((state or _NEW_DIALOG).tracks)
        return self._goals.probabilities(tracks, rows)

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
            return self._read(
                prompt, replace(result, system=None, interpretations=[], context=None)
            )

    def _read(self, prompt: Prompt, result: AsrResult) -> Turn:
        if result.system is not None:
            prompt = read_prompt(result.system, self._slots, "system")
        if result.context:
            check_slots(result.context.known, self._slots, "context.known")
        parsed = group_interpretations(result.interpretations, self._slots)
        return Turn(result.turn, prompt, result, parsed)

    def _current(self, tracks: Tracks) -> Tracks:
        """The tracks as this domain has them, if another wrote them."""
        if tracks.inherited:
            pool = Pool(self.domain.spec, self.matchers, {})
            take_over(tracks.inherited, self.matchers, pool)
            partitions, evidence = self._goals.catch_up(tracks.partitions, pool)
            concepts = {s: c for s, c in tracks.concepts.items() if s in self._concepts.slots}
            return Tracks(evidence, partitions, concepts, tracks.questions)
        same = (
            tracks.directory == self._fingerprint and tracks.evidence.keys() <= self._slots.keys()
        )
        if same or not tracks.evidence:
            return tracks
        pool = Pool(self.domain.spec, self.matchers, tracks.evidence)
        return replace(tracks, evidence=pool.forget_erased())

    def _understand(self, tracks: Tracks, turn: Turn) -> tuple[Tracks, Turn, Background]:
        """The tracks that the turn goes on from, the turn understood, and its background."""
        background, context = tracks.background, turn.result.context
        if turn.prompt.restart:
            tracks, background = Tracks(), background.restarted()
        if context:
            background = background.told(context)
        if self._verification:
            turn = replace(turn, prompt=self._verification.screen(turn.prompt))
        understood = self._understanding.observe(turn, tracks.evidence, background)
        if "for_other" in understood.signals and not background.for_other:
            background = background.for_another(tracks.evidence, self._surnames)
            if tracks.evidence and self.domain.directory:
                # What the caller gave until now may have been their own.
                tracks, understood = Tracks(), self._understanding.observe(turn, {}, background)
        background = background.heard(understood)
        if self._verification:
            guesses = self._verification.count(background.guesses, understood, tracks.evidence)
            background = replace(background, guesses=guesses)
        return tracks, understood, background

    def _apply(self, tracks: Tracks, turn: Turn) -> tuple[Tracks, Belief]:
        tracks, turn, background = self._understand(self._current(tracks), turn)
        pool = Pool(self.domain.spec, self.matchers, tracks.evidence)
        outcome = self._goals.update(tracks.partitions, pool, turn, (tracks.background, background))
        partitions, evidence, head, _, agreement, verified = outcome
        if self._observe:
            self._observe(turn, outcome)

        followed, concepts = self._stand_alone(tracks.concepts, turn, outcome, background)
        questions = count_questions(tracks.questions, turn)
        standing = Standing(
            head, concepts, agreement, evidence, questions, turn, background, verified
        )
        advice = self._advisor.advise(standing)
        belief = Belief(
            dialog_id=turn.result.dialog_id,
            turn=turn.number,
            version=turn.number + 1,
            listings=head.listings,
            unlisted=head.unlisted,
            partitions=head.partitions,
            concepts=concepts,
            advice=advice,
            hints=self._advisor.hints(advice, standing),
            agreement=agreement,
            signals=turn.signals,
        )
        after = Tracks(evidence, partitions, followed, questions, self._fingerprint, {}, background)
        return after, without_secrets(belief, self._secrets) if self._secrets else belief

    def _stand_alone(
        self, followed: ConceptsState, turn: Turn, outcome: Outcome, background: Background
    ) -> tuple[ConceptsState, dict[str, ConceptBelief]]:
        """The outcome's concepts, with those of the slots that no directory has."""
        concepts, evidence = outcome.concepts.copy(), outcome.evidence
        if self._concepts.slots:
            posteriors = {slot: heard.posterior for slot, heard in evidence.items()}
            marginals = outcome.head.marginals
            followed, revised = self._concepts.update(followed, turn, posteriors, marginals)
            concepts |= revised
        for slot, heard in evidence.items():
            if slot not in concepts:
                concepts[slot] = concept_of(heard, heard.posterior)
        for slot, value in background.known.items():
            if slot in self._slots and not self._slots[slot].column:
                concepts[slot] = ConceptBelief([ValueBelief(value, 1.0)], 0.0, 0.0)
        return followed, concepts
