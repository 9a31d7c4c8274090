"""Labelled calls to examples: each answer to a request, with the values that compete for it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

import numpy as np

from belieftrack.dialog import Model, Tracker
from belieftrack.domain import Domain
from belieftrack.errors import EventError
from belieftrack.evidence import Observation, Turn
from belieftrack.matching import Attempt, Matcher, TextModel
from belieftrack.matching.model import NAMES
from belieftrack.matching.values import SlotValues
from belieftrack.messages import AsrResult, Event, Label
from belieftrack.offline.replay import Replay
from belieftrack.packed import Codes, Floats

CANDIDATES, SAMPLE = 32, 12
UNPROPOSED = 0.5  # the weight of a true value that nobody proposed, put among those that were
NOVEL = 0.2  # the share of the fit that goes to known values taken out


class Example(NamedTuple):
    """One slot of one call."""

    dialog_id: str
    known: SlotValues
    true: str
    heard: list[Observation]


class Contest(NamedTuple):
    """The values among which the true one is to be found."""

    weight: float
    rows: Codes  # of the trial's features
    priors: Floats
    novel: Floats  # 1 for a value that the slot does not have
    has_true: bool  # whether it comes first; if not, it is a new value that nobody proposed
    novel_prior: float  # 0 if these values are all that compete


class Trial(NamedTuple):
    """One attempt."""

    attempt: Attempt
    features: Floats  # a line for each candidate
    confusions: Codes
    contests: list[Contest]


def collect(
    domain: Domain, events: Iterable[Event], model: TextModel | None = None
) -> list[Example]:
    events = list(events)
    spoken = {e.dialog_id for e in events if isinstance(e, AsrResult) and (e.nbest or e.vendor)}
    truths = _truths(domain, [e for e in events if isinstance(e, Label) and e.dialog_id in spoken])
    turns: list[Turn] = []
    tracker = Tracker(domain, Model(model), observe=lambda turn, _: turns.append(turn))
    labelled = {dialog_id for dialog_id, _ in truths}
    log = Replay(tracker)
    for event in events:
        if event.dialog_id in labelled:
            with suppress(EventError):
                log.feed(event)
    list(log.finish())

    heard: dict[tuple[str, str, str], list[Observation]] = {}
    for turn in turns:
        call = turn.result.dialog_id
        truth = truths.get((call, None), {}) | truths.get((call, turn.number), {})
        for slot in filter(truth.get, turn.prompt.requested):
            for view in turn.observations.get(slot, ()):
                if view.attempt and not view.attempt.offset:
                    heard.setdefault((call, slot, truth[slot]), []).append(view)
    return [
        Example(call, known, _standard(value, known), observations)
        for (call, slot, value), observations in heard.items()
        for known in [tracker.matchers[slot].known]
    ]


def _standard(label: str, known: SlotValues) -> str:
    """A label may have separators that the standard form has not."""
    kind = known.type
    return label if known.size or not kind.guide else kind.from_key(kind.key(label)) or label


def _truths(domain: Domain, labels: list[Label]) -> dict[tuple[str, int | None], dict[str, str]]:
    directory = domain.directory
    wanted = {label.listing for label in labels}
    rows = directory.first_rows(wanted) if directory is not None and labels else {}
    truths: dict[tuple[str, int | None], dict[str, str]] = {}
    for label in labels:
        if directory is not None and isinstance(label.listing, str) and label.listing in rows:
            row = directory.row_values(rows[label.listing])
            truths[label.dialog_id, None] = row | truths.get((label.dialog_id, None), {})
        if label.values:
            truths.setdefault((label.dialog_id, label.turn), {}).update(label.values)
    return truths


def trial_of(example: Example, heard: Observation, matcher: Matcher) -> Trial:
    """The priors are fixed offsets, so that none is learned or counted twice.

    A known value is also seen taken out of the slot, which teaches what a stranger's sounds like.
    """
    known, attempt, true = example.known, heard.attempt, example.true
    assert attempt is not None
    said = [*heard.likelihood.named]
    said = [said[place] for place in known.priors(said)[1]]
    matches = matcher.search(attempt, said[:CANDIDATES], CANDIDATES * bool(known.size))
    key = known.type.key(true)
    rivals = [
        v
        for v, own in zip(matches.values, known.type.keys(matches.values).split("\n"), strict=False)
        if own != key
    ]
    # Without a sample of the rest, only true values would ever be seen to match badly.
    rng = np.random.default_rng(crc32(example.dialog_id.encode()))
    drawn = (
        known.values(rng.integers(known.size, size=SAMPLE, dtype=np.int32)) if known.size else []
    )
    sample = [value for value in dict.fromkeys(drawn) if value != true and value not in rivals]
    values = [true, *rivals, *sample]
    every = matcher.match(attempt, values)
    rows = np.array([every.values.index(value) for value in values], np.int32)
    priors, places = known.priors(values)
    priors, novel = priors.copy(), np.isin(np.arange(len(values)), places).astype(float)
    priors[len(values) - len(sample) :] *= known.size / SAMPLE

    is_known = not novel[0]
    # A value that is taken out is still proposed if the words say it as they stand.
    exact, guessed = every.features[rows[0], [NAMES.index("exact"), NAMES.index("guessed")]]
    proposed = bool(exact and not guessed) if is_known else len(rivals) < len(matches.values)
    contests = [Contest(1 - NOVEL, rows, priors, novel, True, known.novel)] * is_known
    if known.open:
        # Strangers are made as common as this contest is, beside the one above.
        share = NOVEL if is_known else known.novel
        scaled = priors * np.where(
            novel, share / known.novel, (1 - share) / max(1 - known.novel, 1e-9)
        )
        contests = [each._replace(priors=scaled.copy(), novel_prior=share) for each in contests]
        scaled[0], novel = share * known.novel_prior(true), np.append(1.0, novel[1:])
        own = slice(not proposed, None)
        contests.append(
            Contest(NOVEL if is_known else 1.0, rows[own], scaled[own], novel[own], proposed, share)
        )
    if not (is_known or proposed):
        # Or else the attempts that were heard worst would teach nothing of what is confused.
        contests.append(Contest(UNPROPOSED, rows, priors, 0 * novel, True, 0.0))
    return Trial(attempt, every.features.astype(np.float32), every.confusions, contests)
