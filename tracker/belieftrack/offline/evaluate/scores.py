"""One tracker's scores. Each is None where the labels or the tracker cannot give it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import UNSET, Struct
from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.messages import Accept, ConceptBelief
from belieftrack.offline.evaluate.calibration import (
    Bin,
    Operating,
    calibration_error,
    reliability,
    trade_off,
)
from belieftrack.offline.evaluate.calls import Outcome


class Scores(Struct, frozen=True):
    top_partition: float | None = None
    top_listing: float | None = None
    recall_at_5: float | None = None
    listing_ece: float | None = None
    identified_at_risk: float | None = None
    advice_identified: float | None = None
    advice_wrong_accepts: float | None = None
    verified: float | None = None
    wrongly_verified: float | None = None
    concepts: float | None = None
    joint_goal: float | None = None
    concept_ece: float | None = None
    p50_us: float | None = None
    p99_us: float | None = None
    listing_reliability: list[Bin] = []
    concept_reliability: list[Bin] = []
    trade_off: list[Operating] = []


class _Answer(NamedTuple):
    """None stands for unstated."""

    truth: str | None
    value: str | None
    p: float
    right: bool


# Each score that is one number: its title and its format.
MEASURES = {
    "top_listing": ("top listing", ".1%"),
    "recall_at_5": ("recall at five", ".1%"),
    "top_partition": ("top partition", ".1%"),
    "listing_ece": ("listing ECE", ".3f"),
    "identified_at_risk": ("identified at risk", ".1%"),
    "advice_identified": ("advice: identified", ".1%"),
    "advice_wrong_accepts": ("advice: wrong", ".1%"),
    "verified": ("genuine verified", ".1%"),
    "wrongly_verified": ("others verified", ".1%"),
    "concepts": ("concepts", ".1%"),
    "joint_goal": ("joint goal", ".1%"),
    "concept_ece": ("concept ECE", ".3f"),
    "p50_us": ("µs a turn, p50", ",.0f"),
    "p99_us": ("µs a turn, p99", ",.0f"),
}


def score_listings(outcomes: Sequence[Outcome], risk: float) -> Scores:
    """The scores that need nothing but each call's last listings."""
    known = [each for each in outcomes if each.call.listing is not UNSET]
    listed = [each for each in known if each.call.listing is not None]
    p, right = [each.p for each in known], [each.right for each in known]
    bins, points = reliability(p, right), trade_off(p, right, len(listed))
    safe = (point.identified for point in points if point.wrong_accepts <= risk)
    return Scores(
        top_listing=_share(each.right for each in listed),
        recall_at_5=_share(
            any(listing.id == each.call.listing for listing in each.listings[:5]) for each in listed
        ),
        listing_ece=calibration_error(bins),
        identified_at_risk=max(safe, default=0.0) if listed else None,
        listing_reliability=bins,
        trade_off=points,
    )


def score(outcomes: Sequence[Outcome], domain: Domain) -> Scores:
    accepts = [(o.call.listing, _accepted(o)) for o in outcomes if o.call.listing is not UNSET]
    # Under [verify], every accept is a verification.
    verdicts = accepts if domain.spec.verify else []
    turns = [turn for each in outcomes for turn in _concept_answers(each, domain)]
    answers = [answer for turn in turns for answer in turn]
    given = [(each.p, each.right) for each in answers if each.value is not None]
    bins = reliability([p for p, _ in given], [right for _, right in given])
    seconds = [turn for each in outcomes for turn in each.seconds]
    p50, p99 = (np.percentile(seconds, [50, 99]) * 1e6).tolist() if seconds else (None, None)
    return replace(
        score_listings(outcomes, domain.spec.advice.risk),
        top_partition=top_partition(outcomes),
        advice_identified=_share(got == truth for truth, got in accepts if truth is not None),
        advice_wrong_accepts=_share(got not in (None, truth) for truth, got in accepts),
        verified=_share(got == truth for truth, got in verdicts if truth is not None),
        wrongly_verified=_share(got is not None for truth, got in verdicts if truth is None),
        concepts=_share(each.right for each in answers if each.truth is not None),
        joint_goal=_share(all(each.right for each in turn) for turn in turns),
        concept_ece=calibration_error(bins),
        concept_reliability=bins,
        p50_us=p50,
        p99_us=p99,
    )


def top_partition(outcomes: Sequence[Outcome]) -> float | None:
    """The paper's score: the first partition fixes every slot of the goal, rightly."""
    return _share(
        any(first.equals == each.call.goal for b in each.beliefs[-1:] for first in b.partitions[:1])
        for each in outcomes
        if each.call.goal and each.call.listing is not None
    )


def _accepted(outcome: Outcome) -> str | None:
    """The listing that a system would have acted on, had it stopped at the first `accept`."""
    advice = (belief.advice for belief in outcome.beliefs)
    return next((act.listing for act in advice if isinstance(act, Accept)), None)


def is_same(domain: Domain, slot: str, value: str, truth: str) -> bool:
    """Where the domain does not spell a slot's values, case and separators do not count."""
    spec, key = domain.spec.slots[slot], domain.types[slot].key
    is_open = not (spec.column or spec.values)
    return value == truth or (is_open and key(value) == key(truth) != "")


def _concept_answers(outcome: Outcome, domain: Domain) -> Iterator[list[_Answer]]:
    """For each labelled turn, its slots' answers. A secret is never given as one."""
    call = outcome.call
    slots = [name for name, slot in domain.spec.slots.items() if not slot.secret]
    for belief in outcome.beliefs:
        truth: dict[str, str | None] = {}
        if belief.turn in call.turn_values:
            truth = {slot: call.turn_values[belief.turn].get(slot) for slot in slots}
        elif belief is outcome.beliefs[-1]:
            truth = {slot: value for slot, value in call.values.items() if slot in slots}
        if truth:
            yield [_answer(domain, s, truth[s] or None, belief.concepts.get(s)) for s in truth]


def _answer(domain: Domain, slot: str, truth: str | None, concept: ConceptBelief | None) -> _Answer:
    """`other` is never the answer."""
    if concept and concept.values and concept.values[0].p > concept.unstated:
        value, p = concept.values[0].value, concept.values[0].p
        return _Answer(truth, value, p, truth is not None and is_same(domain, slot, value, truth))
    return _Answer(truth, None, 0.0, truth is None)


def _share(hits: Iterable[bool]) -> float | None:
    counted = list(hits)
    return sum(counted) / len(counted) if counted else None
