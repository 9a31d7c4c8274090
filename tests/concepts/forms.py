"""A form that no model was fitted on, and turns for it."""

import msgspec

from belieftrack import Domain, Model, Tracker
from belieftrack.domain import DomainSpec
from belieftrack.messages import AsrResult, Hypothesis, SystemAct

CITIES = ["Leeds", "Leek", *(f"Town {number}" for number in range(30))]
SLOTS = {
    "reason": {"values": ["billing", "outage", "moving house"]},
    "city": {"values": CITIES},
    "last": {"type": "name"},
}
# Each slot, with a value and a rival.
CASES = [("reason", "billing", "outage"), ("city", "Leeds", "Leek"), ("last", "Smith", "Smythe")]


def form(slots=SLOTS):
    return Domain(msgspec.convert({"slots": slots}, DomainSpec))


def form_tracker(concepts=None, slots=SLOTS):
    return Tracker(form(slots), Model(concepts=concepts))


def speak(tracker, turns):
    """The belief after these turns, each a prompt and the text heard."""
    state = None
    for number, (prompt, text) in enumerate(turns):
        system = msgspec.convert(prompt, list[SystemAct])
        result = AsrResult("c1", number, [Hypothesis(text)], system=system)
        state, [belief] = tracker.step(state, result)
    return belief


def shares(belief, slot):
    return {entry.value: entry.p for entry in belief.concepts[slot].values}
