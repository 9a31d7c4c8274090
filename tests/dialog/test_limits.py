import pytest

from belieftrack import EventError, encode_state, replay, timeouts_due
from belieftrack.limits import (
    MAX_MISSING_TURNS,
    MAX_STATE_BYTES,
    MAX_TURNS,
    MAX_WAITING_EVENTS,
)
from belieftrack.messages import AsrResult, DialogEnd, Hypothesis, SystemAction, TurnTimeout
from tests.calls import tracker_of


@pytest.fixture(scope="module")
def tracker():
    return tracker_of([("Ann", "Lee"), ("Bo", "Ray")])


def feed(tracker, events, state=None):
    for event in events:
        state, _ = tracker.step(state, event)
    return state


@pytest.mark.parametrize(
    "event",
    [
        AsrResult("c", MAX_TURNS - 1),
        AsrResult("c", MAX_MISSING_TURNS + 1),
        SystemAction("c", MAX_TURNS - 1, []),
        TurnTimeout("c", MAX_TURNS - 1, "asr_result"),
        DialogEnd("c", MAX_TURNS),
    ],
)
def test_an_event_far_ahead_is_refused(tracker, event):
    with pytest.raises(EventError, match=r"earlier turns are missing.*`\$\.turns?`"):
        tracker.step(None, event)


def test_steps_within_the_limit_do_not_add_up(tracker):
    state = feed(tracker, [AsrResult("c", MAX_MISSING_TURNS)])
    assert len(timeouts_due(state, "c")) == 2 * MAX_MISSING_TURNS + 1
    with pytest.raises(EventError):
        tracker.step(state, AsrResult("c", MAX_MISSING_TURNS + 2))


def test_the_widest_gap_is_closed_by_its_timeouts(tracker):
    beliefs = replay(tracker, [AsrResult("c", MAX_MISSING_TURNS)])
    assert [belief.turn for belief in beliefs] == list(range(MAX_MISSING_TURNS + 1))


def test_one_topic_may_be_a_thousand_turns_ahead(tracker):
    events = [SystemAction("c", turn, []) for turn in range(1_000)] + [DialogEnd("c", 1_000)]
    assert feed(tracker, events + [AsrResult("c", turn) for turn in range(1_000)]).closed


def test_too_many_waiting_events_are_refused(tracker):
    state = feed(tracker, (SystemAction("c", turn, []) for turn in range(MAX_WAITING_EVENTS)))
    with pytest.raises(EventError, match="Turn 0 is incomplete"):
        tracker.step(state, SystemAction("c", MAX_WAITING_EVENTS, []))
    assert len(tracker.step(state, AsrResult("c", 0))[1]) == 1


def test_too_many_waiting_bytes_are_refused(tracker):
    large = [AsrResult("c", turn, nbest=[Hypothesis("x" * 200)] * 500) for turn in range(8)]
    state = feed(tracker, large[:7])
    assert len(encode_state(state)) < MAX_STATE_BYTES
    with pytest.raises(EventError, match="Turn 0 is incomplete"):
        tracker.step(state, large[7])
