"""Why one dialog ended as it did. `pages` draws it."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET, Struct
from msgspec.structs import replace

from belieftrack.dialog import DialogState, Tracker, timeouts_due
from belieftrack.dialog.pairing import admit, take_turn
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.messages import Accept, AsrResult, Belief, Event, Half, Label
from belieftrack.offline.evaluate.calls import read_truth
from belieftrack.offline.evaluate.scores import is_same
from belieftrack.offline.masking import (
    masked,
    masked_result,
    may_tell_secret,
    stored_secrets,
    without,
)
from belieftrack.partitions import Branch
from belieftrack.understanding.vendors import read_vendor

MAX_RIVALS = 3
_WORTH_FOLLOWING = 0.02


class Step(Struct, frozen=True):
    """One turn, and the belief and the whole tree after it."""

    result: AsrResult  # with the turn's system acts in `system`
    missing: list[Half]
    belief: Belief
    tree: list[Branch]
    hidden: bool = False  # its words and parses are left out, since they may hold a secret


class Subject(Struct, frozen=True):
    """A listing, the unlisted caller or one slot's value, followed through the call."""

    listing: str | None
    values: dict[str, str]  # none for the unlisted caller
    path: list[float]  # its probability before any turn, and then after each
    true: bool | None  # None without a label


class Explanation(Struct, frozen=True):
    dialog_id: str
    steps: list[Step]
    callers: list[Subject]  # most probable at the end first; none without a directory
    values: list[Subject]  # of the slots that stand alone
    listings: dict[str, dict[str, str]]  # the values of every listing that a belief names
    label: Label  # empty for a dialog that has none
    refused: list[str]  # the cause for each event that was not applied


def explain(tracker: Tracker, events: Iterable[Event]) -> Explanation:
    """Explain the events of one dialog. The beliefs are those that `replay` gives.

    Nothing in the explanation holds the value of a `secret` slot.
    """
    events = list(events)
    counted, refused = _counted(tracker, events)
    if not (turns := list(_turns(counted))):
        raise EventError("; ".join(["The dialog has no result to explain", *refused[:1]]))

    # One event may complete several turns, so they are applied again singly to see each state.
    states, steps, secrets = [DialogState()], [], tracker.domain.spec.secrets
    for result, missing in turns:
        state, [belief] = tracker.step(states[-1], result)
        states.append(state)
        steps.append(Step(result, missing, belief, tracker.tree(state)))

    label, beliefs = _last_label(events, secrets), [step.belief for step in steps]
    callers, listings = _callers(tracker, states, beliefs, label)
    values = _values(tracker.domain, beliefs, label)
    stored = stored_secrets(tracker.domain, listings)
    for place, (step, state) in enumerate(zip(steps, states[1:], strict=True)):
        hidden = may_tell_secret(step.result, state, secrets, stored)
        steps[place] = replace(
            step, result=masked_result(step.result, secrets, hidden), hidden=hidden
        )
    return Explanation(events[0].dialog_id, steps, callers, values, listings, label, refused)


def _counted(tracker: Tracker, events: list[Event]) -> tuple[list[Event], list[str]]:
    """The events that changed the dialog, with the timeouts at its end; and the refusals."""
    state, counted, refused = DialogState(), [], []
    for event in events:
        try:
            before, (state, _) = state, tracker.step(state, event)
        except EventError as error:
            refused.append(str(error))
            continue
        if state is not before:
            counted.append(event)
    return [*counted, *timeouts_due(state, events[0].dialog_id)] if events else [], refused


def _turns(events: list[Event]) -> Iterator[tuple[AsrResult, list[Half]]]:
    """Each turn as one event, with the halves that timed out."""
    state = DialogState()
    for event in events:
        assert not isinstance(event, Label)
        state = admit(state, read_vendor(event) if isinstance(event, AsrResult) else event)
        while taken := take_turn(state):
            state, acts, result = taken
            missing = [half for turn, half in state.timeouts if turn == result.turn]
            yield replace(result, system=acts), missing


def _last_label(events: list[Event], secrets: list[str]) -> Label:
    """What all the labels say of the end of the call."""
    listing, values, by_turn = read_truth([event for event in events if isinstance(event, Label)])
    last = by_turn[max(by_turn)] if by_turn else {}
    return Label(events[0].dialog_id, listing=listing, values=masked(last | values, secrets))


def _callers(
    tracker: Tracker, states: list[DialogState], beliefs: list[Belief], label: Label
) -> tuple[list[Subject], dict[str, dict[str, str]]]:
    """The winner, its strongest rivals, any that was accepted, the true one, and the unlisted."""
    domain = tracker.domain
    if domain.directory is None or domain.spec.directory is None:
        return [], {}
    truth = label.listing
    peaks: dict[str, float] = {}
    for listing in (listing for belief in beliefs for listing in belief.listings):
        peaks[listing.id] = max(listing.p, peaks.get(listing.id, 0.0))
    rivals = sorted(
        (id_ for id_ in peaks if peaks[id_] >= _WORTH_FOLLOWING), key=lambda i: -peaks[i]
    )
    wanted = [
        *(listing.id for listing in beliefs[-1].listings[:2]),
        *rivals[:MAX_RIVALS],
        *[b.advice.listing for b in beliefs if isinstance(b.advice, Accept)][:1],
        truth,
    ]
    named = dict.fromkeys(id_ for id_ in [*wanted, *peaks] if isinstance(id_, str))
    rows = {id_: found[0] for id_ in named if (found := domain.directory.rows_of(id_))}
    listings = {
        id_: without(domain.directory.row_values(row), domain.spec.secrets)
        for id_, row in rows.items()
    }

    followed = [id_ for id_ in rows if id_ in wanted]
    chosen = [rows[id_] for id_ in followed]
    chances = [tracker.probabilities(state, chosen) for state in states] if chosen else []
    paths: dict[str | None, list[float]] = {
        id_: [turn[place] for turn in chances] for place, id_ in enumerate(followed)
    }
    paths[None] = [domain.spec.directory.unlisted, *(belief.unlisted for belief in beliefs)]
    callers = [
        Subject(id_, listings.get(id_ or "", {}), path, None if truth is UNSET else id_ == truth)
        for id_, path in paths.items()
    ]
    return sorted(callers, key=lambda caller: -caller.path[-1]), listings


def _values(domain: Domain, beliefs: list[Belief], label: Label) -> list[Subject]:
    """Each lone slot's last leading value, and its true one. Before any turn all is unstated."""
    subjects = []
    for slot in domain.spec.slots:
        if slot in domain.spec.listed_slots:
            continue
        heads = [
            {entry.value: entry.p for entry in concept.values} if concept else {}
            for concept in (belief.concepts.get(slot) for belief in beliefs)
        ]
        right = (label.values or {}).get(slot)
        if right is not None:  # as the belief spells it
            right = next((v for v in heads[-1] if is_same(domain, slot, v, right)), right)
        for value in dict.fromkeys([next(iter(heads[-1]), None), right]):
            if value is not None:
                path = [0.0, *(head.get(value, 0.0) for head in heads)]
                true = None if right is None else value == right
                subjects.append(Subject(None, {slot: value}, path, true))
    return subjects
