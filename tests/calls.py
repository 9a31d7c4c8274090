"""Small domains and hand-written turns."""

import msgspec

from belieftrack import Directory, Domain, Tracker, decode_event, encode
from belieftrack.domain import DomainSpec


def tracker_of(rows, slots=("first", "last"), weights=None, ids=None, unlisted=0.0, **sections):
    spec = {
        "directory": {"source": "", "unlisted": unlisted} | sections.pop("directory", {}),
        "slots": {slot: {"column": slot} for slot in slots} | sections.pop("alone", {}),
        **sections,
    }
    columns = dict(zip(slots, zip(*rows, strict=True), strict=True))
    directory = Directory.from_columns(columns, ids, weights)
    return Tracker(Domain(msgspec.convert(spec, DomainSpec), directory))


def request(*slots):
    return [{"act": "request", "slots": slots}]


def confirm(**values):
    return [{"act": "confirm", "values": values}]


def inform(**values):
    return {"act": "inform", "values": values}


def deny(**values):
    return {"act": "deny", "values": values}


YES, NO = {"act": "affirm"}, {"act": "negate"}


def result(number, system, *entries, dialog_id="c1"):
    """A whole turn. Each entry is its probability and then its acts."""
    parses = [{"p": p, "acts": acts} for p, *acts in entries]
    event = {"type": "asr_result", "dialog_id": dialog_id, "turn": number, "system": system}
    return decode_event(encode(event | {"interpretations": parses}))


def play(tracker, turns, state=None):
    """The state and the belief after these turns, each a prompt and then its entries."""
    for turn in turns:
        state, [belief] = tracker.step(state, result(state.applied if state else 0, *turn))
    return state, belief


def chances(belief):
    return {listing.id: listing.p for listing in belief.listings}
