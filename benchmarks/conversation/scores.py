"""The two scores, with the default model."""

from collections import Counter

import msgspec

from belieftrack import Domain, Tracker
from belieftrack.domain import DomainSpec
from belieftrack.languages.symbols import plain
from belieftrack.messages import Accept, AsrResult, Confirm, Hypothesis, Request
from benchmarks.conversation.corpora import JUDGEMENT

SCORED = ("first", "last", "time", "people")
BOOKING = {
    "first": {"type": "name"},
    "last": {"type": "name"},
    "date": {"type": "date"},
    "time": {"type": "time"},
    "people": {
        "type": "number",
        "min": 1,
        "max": 40,
        "called": ["people", "guests", "party", "table for"],
    },
}


def tracker_of(slots):
    return Tracker(Domain(msgspec.convert({"language": "en-US", "slots": slots}, DomainSpec)))


def turn(number, act, text, score=None):
    return AsrResult("call", number, [Hypothesis(text, score)], system=[act])


def accepted(intents):
    """For each intent, the replies to a read-back of an account number that end in an accept."""
    tracker = tracker_of({"account": {"type": "digits"}})
    state, _ = tracker.step(None, turn(0, Request(["account"]), "4821 3076", 0.7))
    accepts = {intent: [] for _, intent in intents}
    for text, intent in intents:
        _, [belief] = tracker.step(state, turn(1, Confirm({"account": "48213076"}), text))
        accepts[intent] += [text] * isinstance(belief.advice, Accept)
    return accepts


def given(tracker, booking):
    """Each slot's value, if one leads with at least a half."""
    _, [belief] = tracker.step(None, turn(0, Request(booking.asked), booking.text))
    leaders = {slot: each.values[0] for slot, each in belief.concepts.items() if each.values}
    return {slot: leader.value for slot, leader in leaders.items() if leader.p >= 0.5}


def f1_scores(bookings):
    tracker, counts = tracker_of(BOOKING), Counter()
    for booking in bookings:
        values = given(tracker, booking)
        for slot in SCORED:
            if (label := booking.label(slot)) != JUDGEMENT:
                counts[slot, "either"] += (label is not None) + (slot in values)
                counts[slot, "both"] += label is not None and plain(label) == plain(
                    values.get(slot, "")
                )
    return {slot: 2 * counts[slot, "both"] / counts[slot, "either"] for slot in SCORED}
