"""A tracker beside its baselines."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from belieftrack.dialog import Tracker
from belieftrack.errors import EventError
from belieftrack.messages import Event
from belieftrack.offline.evaluate.calls import Call, Outcome, labelled_calls, track
from belieftrack.offline.evaluate.exact import ExactPosterior, NotCoveredError
from belieftrack.offline.evaluate.scores import MEASURES, Scores, score, score_listings
from belieftrack.offline.progress import Progress, quietly

TRACKER = "belieftrack"
BASELINES = {
    "first": "first entry only",
    "final": "final recombination",
    "none": "no recombination",
    "exact": "exact posterior",
}


class Evaluation(Struct, frozen=True):
    scores: dict[str, Scores]  # by title, the tracker first
    outcomes: list[Outcome]  # the tracker's
    notes: list[str]

    def worst(self, count: int = 10) -> list[Outcome]:
        """The calls that ended surest of a wrong listing."""
        wrong = [o for o in self.outcomes if o.call.listing is not UNSET and o.p and not o.right]
        return sorted(wrong, key=lambda outcome: -outcome.p)[:count]

    def table(self) -> list[list[str]]:
        """A heading row, and a row for each measure that the labels allow."""
        rows = [["", *self.scores]]
        for name, (title, style) in MEASURES.items():
            values = [getattr(scores, name) for scores in self.scores.values()]
            if values[0] is not None:
                rows.append([title, *("" if v is None else format(v, style) for v in values)])
        return rows

    def summary(self) -> dict[str, Any]:
        """All but the beliefs, for JSON. It holds ids, and no caller's words or values."""
        return {
            "calls": len(self.outcomes),
            "turns": sum(len(outcome.beliefs) for outcome in self.outcomes),
            "strangers": sum(outcome.call.listing is None for outcome in self.outcomes),
            "scores": self.scores,
            "worst": [
                {"dialog_id": o.call.dialog_id, "listing": o.call.listing, "first": o.listings[0]}
                for o in self.worst()
            ],
            "notes": self.notes,
        }


def evaluate(
    tracker: Tracker,
    events: Iterable[Event],
    baselines: Iterable[str] = BASELINES,
    progress: Progress = quietly,
) -> Evaluation:
    """Score the tracker, and those of the baselines that the domain and the calls allow."""
    domain, spec = tracker.domain, tracker.domain.spec
    calls, missing = labelled_calls(events, domain)
    if not calls:
        raise EventError("No call has both an `asr_result` and a `label`")
    outcomes = [track(tracker, call) for call in progress(calls, TRACKER)]
    scores, notes = {TRACKER: score(outcomes, domain)}, []
    if refused := [outcome for outcome in outcomes if outcome.refused]:
        notes.append(f"{len(refused)} calls had events that were refused; `replay` says why.")
    if missing:
        notes.append(f"{missing} labels name a listing that is in no row, and count as strangers.")

    for name in baselines:
        title = BASELINES[name]
        shown = progress(calls, title)
        try:
            if name == "first":
                scores[title] = score([track(tracker, call.shortened(1)) for call in shown], domain)
            elif name == "exact" and domain.directory:
                exact = ExactPosterior(tracker, domain.directory)
                scores[title] = score_listings([*map(exact.track, shown)], spec.advice.risk)
            elif name != "exact" and (domain.directory or spec.partitions.root):
                variant = with_partitions(tracker, recombination=name)
                scores[title] = score([*_until_refused(variant, shown, outcomes)], domain)
        except NotCoveredError as error:
            notes.append(f"Left out: {title}, since {error}.")
    return Evaluation(scores, outcomes, notes)


def with_partitions(tracker: Tracker, **settings: Any) -> Tracker:
    """The same tracker, with other settings in [partitions]."""
    spec = tracker.domain.spec
    spec = replace(spec, partitions=replace(spec.partitions, **settings))
    return Tracker(dataclasses.replace(tracker.domain, spec=spec), tracker.model)


def _until_refused(
    variant: Tracker, calls: Iterable[Call], outcomes: list[Outcome]
) -> Iterator[Outcome]:
    for call, usual in zip(calls, outcomes, strict=True):
        outcome = track(variant, call)
        if outcome.refused > usual.refused:
            raise NotCoveredError("its partitions grow past the limit")
        yield outcome
