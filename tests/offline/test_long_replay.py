import tracemalloc

import pytest
from msgspec.structs import replace

from belieftrack import Tracker, encode, encode_state, replay
from belieftrack.errors import LateEventError
from belieftrack.messages import AsrResult, DialogEnd, Label, TurnTimeout
from belieftrack.offline.replay import Replay
from belieftrack.offline.simulate import Noise, Script, generate_domain, simulate


@pytest.fixture(scope="module")
def tracker():
    return Tracker(generate_domain(500))


@pytest.fixture(scope="module")
def turns(tracker):
    events = simulate(tracker.domain, 1, noise=Noise(length=20), script=Script(one_event=True))
    return [replace(event, dialog_id="c") for event in events if isinstance(event, AsrResult)]


def short_calls(turn, names):
    for name in map(str, names):
        yield from (replace(turn, dialog_id=name), DialogEnd(name, 1), Label(name))


def test_a_dialog_that_closed_long_ago_takes_events_as_it_did_then(tracker, turns):
    log, beliefs = Replay(tracker), []
    early = [turns[0], TurnTimeout("c", 1, "asr_result"), DialogEnd("c", 2)]
    early.append(TurnTimeout("c", 1, "system_action"))
    for event in [*early, *short_calls(turns[0], range(600))]:
        beliefs += log.feed(event)
    assert log.feed(turns[0]) == []
    with pytest.raises(LateEventError):
        log.feed(turns[1])
    for event in [turns[2], *short_calls(turns[0], range(600, 1200)), replace(turns[3], turn=4)]:
        beliefs += log.feed(event)
    ours = [belief for belief in [*beliefs, *log.finish()] if belief.dialog_id == "c"]
    alone = list(replay(tracker, [*early, turns[2], replace(turns[3], turn=4)]))
    assert (len(ours), encode(ours)) == (5, encode(alone))


def test_closed_dialogs_do_not_stay_in_memory(tracker, turns):
    log, count = Replay(tracker), 4_000
    state, _ = tracker.step(None, turns[0])
    tracemalloc.start()
    for event in short_calls(turns[0], range(count)):
        log.feed(event)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < count * len(encode_state(state)) / 2
