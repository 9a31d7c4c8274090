"""An evaluation, arranged for the page, with its worst calls explained."""

from math import sqrt
from typing import NamedTuple

from msgspec import UNSET

from belieftrack.dialog import Tracker
from belieftrack.domain import Domain
from belieftrack.messages import Label
from belieftrack.offline.evaluate import Bin, Evaluation, Operating, Outcome, Scores
from belieftrack.offline.evaluate.scores import is_same
from belieftrack.offline.explain import explain
from belieftrack.offline.pages.charts import PERCENT_TICKS, Chart, Line, Point, Tick
from belieftrack.offline.pages.explanation import CallView, arrange
from belieftrack.offline.pages.rendering import render
from belieftrack.offline.wording import percent

WORST_CALLS = 10
_Z_95 = 1.96
_RISKS_SHOWN = 5  # the trade-off's axis ends at this multiple of the stated risk


class Mistake(NamedTuple):
    outcome: Outcome
    p: float
    answer: str
    truth: str


def evaluation_page(tracker: Tracker, evaluation: Evaluation) -> str:
    risk, scores = tracker.domain.spec.advice.risk, list(evaluation.scores.values())
    mistakes = _worst(evaluation, tracker.domain)
    return render(
        "evaluation.html",
        evaluation=evaluation,
        summary=evaluation.summary(),
        ours=scores[0],
        risk=risk,
        listings=_reliability(scores[0].listing_reliability, "probability of the first listing"),
        concepts=_reliability(scores[0].concept_reliability, "probability of a slot's first value"),
        trade_off=_trade_off(scores, risk) if scores[0].trade_off else None,
        worst=[(mistake, _explained(tracker, mistake.outcome)) for mistake in mistakes],
    )


def _reliability(bins: list[Bin], x_title: str) -> Chart | None:
    if not bins:
        return None
    most = max(each.count for each in bins)
    lines = [Line("reference", [Point(0, 0), Point(1, 1)])]
    for each in bins:
        note = f"{each.count:,} answers at about {percent(each.p)}: {each.right:.1%} right"
        dot = Point(each.p, each.right, note, radius=4 + 5 * sqrt(each.count / most))
        low, high = _wilson_interval(each.right, each.count)
        lines.append(Line("c0 whisker", [Point(each.p, low), dot, Point(each.p, high)]))
    return Chart("Share right against probability", x_title, PERCENT_TICKS, PERCENT_TICKS, lines)


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    spread = _Z_95**2 / count
    middle, half = share + spread / 2, sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (middle - half) / (1 + spread), (middle + half) / (1 + spread)


def _trade_off(scores: list[Scores], risk: float) -> Chart:
    ours = scores[0]
    end = min(max(_RISKS_SHOWN * risk, ours.advice_wrong_accepts or 0), 1)
    lines = [Line("reference", [Point(risk / end, 0), Point(risk / end, 1)])]
    for number, each in reversed(list(enumerate(scores))):
        lines.append(Line(f"c{number}", _frontier(each.trade_off, end)))
    if ours.advice_identified:
        wrong = ours.advice_wrong_accepts or 0
        note = f"Following the advice: {ours.advice_identified:.1%} identified, {wrong:.1%} wrong"
        lines.append(Line("c0", [Point(wrong / end, ours.advice_identified, note, radius=7)]))
    ticks = [Tick(n / 5, f"{100 * end * n / 5:.3g}%") for n in range(6)]
    x_title = "wrong accepts, of all calls"
    return Chart("Callers identified against wrong accepts", x_title, ticks, PERCENT_TICKS, lines)


def _frontier(points: list[Operating], end: float) -> list[Point]:
    """The most callers that any threshold identifies at each share of wrong accepts, in steps."""
    best = {0.0: 0.0} | {p.wrong_accepts: p.identified for p in points if p.wrong_accepts <= end}
    edges = [*best, end]
    return [
        Point(edge / end, identified)
        for place, identified in enumerate(best.values())
        for edge in edges[place : place + 2]
    ]


def _worst(evaluation: Evaluation, domain: Domain) -> list[Mistake]:
    """The surest wrong listings; or where the labels name no listing, the surest wrong values."""
    if any(outcome.call.listing is not UNSET for outcome in evaluation.outcomes):
        return [
            Mistake(o, o.p, f"listing {o.listings[0].id}", _caller(o))
            for o in evaluation.worst(WORST_CALLS)
        ]
    mistakes = (_surest_wrong_value(o, domain) for o in evaluation.outcomes if o.beliefs)
    return sorted(filter(None, mistakes), key=lambda mistake: -mistake.p)[:WORST_CALLS]


def _caller(outcome: Outcome) -> str:
    return "a stranger" if outcome.call.listing is None else f"listing {outcome.call.listing}"


def _surest_wrong_value(outcome: Outcome, domain: Domain) -> Mistake | None:
    truth = _last_values(outcome)
    mistakes = [
        Mistake(outcome, first.p, f"{slot} = {first.value}", f"{slot} = {truth[slot]}")
        for slot, concept in outcome.beliefs[-1].concepts.items()
        for first in concept.values[:1]
        if truth.get(slot) and not is_same(domain, slot, first.value, truth[slot])
    ]
    return max(mistakes, key=lambda mistake: mistake.p, default=None)


def _last_values(outcome: Outcome) -> dict[str, str]:
    return outcome.call.turn_values.get(outcome.beliefs[-1].turn, outcome.call.values)


def _explained(tracker: Tracker, outcome: Outcome) -> CallView:
    call = outcome.call
    label = Label(call.dialog_id, listing=call.listing, values=_last_values(outcome))
    return arrange(explain(tracker, [*call.events, label]))
