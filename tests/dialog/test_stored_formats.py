"""What a release has stored opens in every later one. Add files for each new format."""

import pytest

from belieftrack import Model, Tracker, decode_state, encode_state
from belieftrack.errors import StateError
from belieftrack.messages import Accept, AsrResult, Hypothesis, Inform, Interpretation, Request
from belieftrack_worker.http.sealing import Seal
from tests.calls import chances, inform, play, request, result, tracker_of
from tests.concepts.forms import form
from tests.dialog import released
from tests.speech import said

TRACKER = released.tracker()
ROWS = [("Ann", "Ng"), ("Ann", "Smith"), ("Bob", "Smith"), ("Cy", "Smythe")]
SURNAME = request("last"), (0.6, inform(last="Smith")), (0.3, inform(last="Smit"))


def go_on(state, system="", text=()):
    return TRACKER.step(state, said(state.applied, system, text))[1][0]


@pytest.mark.parametrize("name", ["text", "parses", "both", "stranger"])
def test_a_call_of_format_1_keeps_its_beliefs(name):
    call = released.CALLS[name]
    state = decode_state(call["state"])
    assert decode_state(encode_state(state)) == state

    belief = go_on(state)
    assert belief.unlisted == pytest.approx(call["unlisted"], abs=0.02)
    now = {listing: chances(belief).get(listing, 0) for listing in call["listings"]}
    assert now == pytest.approx(call["listings"], abs=0.02)
    assert {slot: belief.concepts[slot].values[0].value for slot in call["values"]} == call[
        "values"
    ]


def test_new_evidence_adds_to_that_of_format_1():
    state = decode_state(released.CALLS["both"]["state"])
    assert go_on(state, "born", "9 January 2001").advice.listing == "5"
    assert go_on(state, "first", "shane").listings[0].p < 0.995  # a repeat is still one


def test_a_no_of_format_1_stands():
    belief = go_on(decode_state(released.CALLS["refused"]["state"]))
    assert (belief.agreement["postcode"], belief.advice) == ("differs", Request(["postcode"]))


def test_state_that_http_sealed_in_format_1_opens():
    state = Seal("k" * 32, TRACKER.domain.spec).open(released.CALLS["text"]["sealed"], "c1")
    assert isinstance(go_on(state).advice, Accept)


def test_a_result_that_waited_in_format_1_is_applied():
    tracker, event = tracker_of(ROWS, unlisted=0.05), result(2, *SURNAME)
    stored = bytes.fromhex((released.FOLDER / "state-1.hex").read_text())
    _, [_, resumed] = tracker.step(decode_state(stored), event)

    state, _ = play(tracker, [SURNAME])
    state, _ = tracker.step(state, AsrResult("c1", 1, [Hypothesis("ann")], system=[Request()]))
    _, [_, unbroken] = tracker.step(tracker.step(state, result(3, *SURNAME))[0], event)
    assert chances(resumed) == pytest.approx(chances(unbroken), abs=0.05)


@pytest.mark.parametrize("length", [0, 1, 40])
def test_damaged_state_of_format_1_is_refused(length):
    with pytest.raises(StateError):
        decode_state(released.CALLS["parses"]["state"][:length])


def test_a_model_of_format_1_still_knows_what_it_learned():
    sizes = form({"size": {"values": ["small", "medium", "large"]}})
    tracker = Tracker(sizes, Model.load(released.FOLDER / "model-1.json"))
    misparsed = [Interpretation([Inform({"size": "small"})], 0.8)]
    heard = AsrResult(
        "c", 0, [Hypothesis("venti")], "confidence", misparsed, system=[Request(["size"])]
    )
    leader = tracker.step(None, heard)[1][0].concepts["size"].values[0]
    assert (leader.value, leader.p) == ("large", pytest.approx(0.595, abs=0.05))
