"""Labelled events to calls: each turn as the trackers saw it, with the truth at that turn."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from belieftrack.concepts import HEURISTIC
from belieftrack.concepts.mentions import Distributions, is_silent, read_mentions
from belieftrack.dialog import Model, Tracker
from belieftrack.dialog.goals import Outcome
from belieftrack.domain import Domain
from belieftrack.evidence import Evidence, Turn
from belieftrack.evidence.answers import answers
from belieftrack.matching import TextModel
from belieftrack.messages import Event, Inform, Label, UserAct
from belieftrack.offline.evaluate import calls as logged
from belieftrack.offline.progress import Progress, quietly
from belieftrack.partitions import Marginals

Truth = dict[str, str | None]  # None is unstated; a slot whose truth is not known is left out


class Moment(NamedTuple):
    turn: Turn
    evidence: Evidence
    marginals: Marginals
    truth: Truth
    given: dict[str, str]  # the values that the caller truly gave in this turn
    acts: list[UserAct] | None  # the true acts, where a label has them

    @property
    def posteriors(self) -> Distributions:
        return {slot: heard.posterior for slot, heard in self.evidence.items()}


class Call(NamedTuple):
    caller: str  # or the dialog's id, where no label names the caller
    moments: list[Moment]


def read_calls(
    domain: Domain,
    events: Iterable[Event],
    text: TextModel | None = None,
    progress: Progress = quietly,
) -> list[Call]:
    """The calls whose labels give the truth of a concept."""
    events, seen = list(events), list[tuple[Turn, Outcome]]()
    labels = [event for event in events if isinstance(event, Label)]
    callers = {label.dialog_id: label.caller for label in labels if label.caller}
    acts = {(label.dialog_id, label.turn): label.acts for label in labels if label.acts is not None}
    tracker = Tracker(domain, Model(text, HEURISTIC), lambda *shown: seen.append(shown))
    labelled, _ = logged.labelled_calls(events, domain)
    listings = _listings(domain, {call.listing for call in labelled})
    calls = []
    for call in progress(labelled, "Reading calls"):
        seen.clear()
        logged.track(tracker, call)
        goal = listings.get(call.listing, {}) | call.values
        moments, earlier = [], Truth()
        for (turn, outcome), truth in zip(seen, _truths(domain, call, goal, seen), strict=True):
            said = acts.get((call.dialog_id, turn.number))
            given = _given(turn, said, earlier, truth)
            moments.append(
                Moment(turn, outcome.evidence, outcome.head.marginals, truth, given, said)
            )
            earlier |= truth
        if any(moment.truth for moment in moments):
            calls.append(Call(callers.get(call.dialog_id, call.dialog_id), moments))
    return calls


def split_by_caller(calls: Sequence[Call], folds: int) -> list[list[Call]]:
    """Folds that share no caller. The order of the calls does not matter."""
    callers = sorted({call.caller for call in calls}, key=lambda c: blake2b(c.encode()).digest())
    homes = {caller: number % folds for number, caller in enumerate(callers)}
    return [[call for call in calls if homes[call.caller] == fold] for fold in range(folds)]


def _listings(domain: Domain, wanted: set[object]) -> dict[object, dict[str, str]]:
    if (directory := domain.directory) is None:
        return {}
    return {each: directory.row_values(row) for each, row in directory.first_rows(wanted).items()}


def _truths(
    domain: Domain, call: logged.Call, goal: dict[str, str], seen: list[tuple[Turn, Outcome]]
) -> Iterator[Truth]:
    """The label of a whole call does not say when a value was stated, so that is inferred."""
    slots = domain.spec.slots
    goal = {slot: value for slot, value in goal.items() if value and slot in slots}
    stated: set[str] = set()
    for turn, _ in seen:
        stated = set() if turn.prompt.restart else stated
        stated.update(_stated(turn, goal))
        if (values := call.turn_values.get(turn.number)) is not None:
            yield {slot: values.get(slot) or None for slot in slots}
        elif call.turn_values and turn is not seen[-1][0]:
            yield {}
        else:
            yield {slot: value if slot in stated else None for slot, value in goal.items()}


def _stated(turn: Turn, goal: Truth | dict[str, str]) -> list[str]:
    """The slots that were asked for and answered, or whose true value was heard or confirmed."""
    if is_silent(turn.result):
        return []
    yes, no = answers(turn.parsed or turn.spoken)
    return [
        slot
        for slot, heard in read_mentions(turn).items()
        if (value := goal.get(slot))
        and (
            heard.requested
            or value in heard.parsed
            or value in heard.spoken
            or (yes > no and turn.prompt.confirmed.get(slot) == value)
        )
    ]


def _given(turn: Turn, acts: list[UserAct] | None, earlier: Truth, truth: Truth) -> dict[str, str]:
    if acts is not None:
        return {s: v for act in acts if isinstance(act, Inform) for s, v in act.values.items()}
    stated = _stated(turn, truth)
    return {s: v for s, v in truth.items() if v and (s in stated or v != earlier.get(s))}
