"""Joint goal accuracy and L2, as the Dialog State Tracking Challenges define them."""

from collections.abc import Iterable, Iterator, Mapping
from math import nan
from typing import NamedTuple

from belieftrack.concepts import ConceptModel, ConceptsState, ConceptTracker
from belieftrack.domain import Domain
from belieftrack.evidence.callers import concept_of
from belieftrack.messages import ConceptBelief
from belieftrack.offline.concepts.calls import Call, Truth

Scored = tuple[dict[str, ConceptBelief], Truth]


class Score(NamedTuple):
    turns: int
    accuracy: float
    l2: float


def score_turns(turns: Iterable[Scored]) -> Score:
    """A turn is right if every slot's likeliest outcome is true. `other` is never the answer."""
    count, right, l2 = 0, 0, 0.0
    for concepts, truth in turns:
        all_right, p_truth, squares = True, 1.0, 1.0
        for slot, value in truth.items():
            p = _without_other(concepts.get(slot))
            all_right &= max(p, key=p.__getitem__) == value
            p_truth *= p.get(value, 0.0)
            squares *= sum(share**2 for share in p.values())
        count, right, l2 = count + 1, right + all_right, l2 + 1 - 2 * p_truth + squares
    return Score(count, right / count, l2 / count) if count else Score(0, nan, nan)


def score_model(domain: Domain, model: ConceptModel, calls: list[Call]) -> Score:
    """The score over every labelled turn."""
    return score_turns(_track(ConceptTracker(domain, model), calls))


def _track(tracker: ConceptTracker, calls: list[Call]) -> Iterator[Scored]:
    for call in calls:
        state: ConceptsState = {}
        for moment in call.moments:
            state = {} if moment.turn.prompt.restart else state
            state, followed = tracker.update(
                state, moment.turn, moment.posteriors, moment.marginals
            )
            report = {s: concept_of(e, e.posterior) for s, e in moment.evidence.items()} | followed
            if moment.truth:
                yield report, moment.truth


def _without_other(concept: ConceptBelief | None) -> Mapping[str | None, float]:
    """None stands for unstated."""
    if concept is None:
        return {None: 1.0}
    p: dict[str | None, float] = {None: concept.unstated}
    p.update((entry.value, entry.p) for entry in concept.values)
    total = sum(p.values())
    return {value: share / total for value, share in p.items()} if total else {None: 1.0}
