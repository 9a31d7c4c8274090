"""State that a release has stored opens in every later one. Add a file for each new format."""

from pathlib import Path

import pytest

from belieftrack import decode_state, encode_state
from belieftrack.messages import AsrResult, Hypothesis, Request
from tests.calls import chances, inform, play, request, result, tracker_of

ROWS = [("Ann", "Ng"), ("Ann", "Smith"), ("Bob", "Smith"), ("Cy", "Smythe")]
SURNAME = request("last"), (0.6, inform(last="Smith")), (0.3, inform(last="Smit"))


def call_under_way(tracker):
    """Parses, then text, and a result that waits for an earlier turn."""
    state, _ = play(tracker, [SURNAME])
    state, _ = tracker.step(state, AsrResult("c1", 1, [Hypothesis("ann")], system=[Request()]))
    return tracker.step(state, result(3, *SURNAME))[0]


def test_format_1_opens_whole_and_the_call_goes_on():
    stored = bytes.fromhex(Path(__file__).with_name("state-1.hex").read_text())
    assert encode_state(decode_state(stored)) == stored

    tracker, event = tracker_of(ROWS, unlisted=0.05), result(2, *SURNAME)
    _, [_, resumed] = tracker.step(decode_state(stored), event)
    _, [_, unbroken] = tracker.step(call_under_way(tracker), event)
    # A refitted text model may weigh the stored turn a little differently.
    assert chances(resumed) == pytest.approx(chances(unbroken), abs=0.02)
    assert resumed.unlisted == pytest.approx(unbroken.unlisted, rel=0.2)
