import json
import random

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from belieftrack import EventError, decode_event, decode_state, encode, replay
from belieftrack.errors import StateError
from belieftrack.messages import AsrResult, DialogEnd, SystemAction
from belieftrack_worker.cli import main
from tests.calls import YES, confirm, deny, inform, request, result, tracker_of

PEOPLE = [(first, last) for first in ("Ann", "Bob", "Cy") for last in ("Smith", "Smythe", "Ng")]
TURNS = [
    result(0, request("first"), (0.6, inform(first="Ann")), (0.2, inform(first="Cy"))),
    result(1, request("last"), (0.5, inform(last="Ng"))),
    result(2, confirm(last="Ng"), (0.9, YES)),
]


@pytest.fixture(scope="module")
def tracker():
    return tracker_of(PEOPLE, unlisted=0.05)


def halves(turn):
    action = SystemAction(turn.dialog_id, turn.turn, turn.system)
    return action, AsrResult(turn.dialog_id, turn.turn, interpretations=turn.interpretations)


@given(st.integers(0, 2**32))
def test_any_order_and_any_repeats_give_each_belief_once(tracker, seed):
    rng = random.Random(seed)
    events = [half for turn in TURNS for half in halves(turn)] + [DialogEnd("c1", 3)]
    events += rng.choices(events, k=5)
    rng.shuffle(events)
    assert encode(list(replay(tracker, events))) == encode(list(replay(tracker, TURNS)))


def test_the_end_of_the_log_is_a_timeout(tracker):
    _, answer = halves(TURNS[1])
    as_understood = [result(0, []), result(1, [], (0.5, inform(last="Ng")))]
    beliefs, expected = (list(replay(tracker, log)) for log in ([answer], as_understood))
    assert [belief.version for belief in beliefs] == [1, 2]
    assert [belief.listings for belief in beliefs] == [belief.listings for belief in expected]


def test_the_step_leaves_its_input_as_it_was(tracker):
    state, _ = tracker.step(None, TURNS[0])
    before = repr(state)
    assert tracker.step(state, TURNS[1]) == tracker.step(state, TURNS[1])
    assert repr(state) == before


@pytest.mark.parametrize(
    ("event", "field"),
    [
        (result(5, request("SECRET")), "$.system[0].slots"),
        (result(5, [], (0.5, inform(SECRET="x"))), "$.interpretations[0].acts"),
        (result(0, [], (0.5, *[deny(last=f"SECRET{n}") for n in range(9)])), "denials"),
    ],
)
def test_an_event_that_does_not_fit_the_domain_is_refused_as_it_arrives(tracker, event, field):
    with pytest.raises(EventError) as refusal:
        tracker.step(None, event)
    assert field in str(refusal.value)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "SECRET"}, "$.type"),
        ({"turn": "SECRET"}, "$.turn"),
        ({"turn": -1}, "$.turn"),
        ({"status": "SECRET"}, "$.status"),
        ({"system": [{"act": "SECRET"}]}, "$.system[0].act"),
        ({"nbest": [{"text": "SECRET" * 1000}]}, "$.nbest[0].text"),
        ({"interpretations": [{"acts": [inform(SECRET=1)], "p": 1}]}, "$.interpretations[0]"),
        ({"raw": "SECRET" * 100_000}, "limit"),
    ],
)
def test_a_malformed_event_names_the_field_and_not_its_content(fields, cause):
    with pytest.raises(EventError) as refusal:
        decode_event(json.dumps({"type": "asr_result", "dialog_id": "c1", "turn": 0} | fields))
    assert cause in str(refusal.value)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("stored", [b"", b"\x63anything", b"\x01\xc1"])
def test_state_of_another_format_is_refused(stored):
    with pytest.raises(StateError):
        decode_state(stored)


def test_the_command_reports_a_bad_line_and_carries_on(tmp_path):
    (tmp_path / "people.csv").write_text("first,last\n" + "\n".join(map(",".join, PEOPLE)))
    slots = '[slots.first]\ncolumn = "first"\n[slots.last]\ncolumn = "last"\n'
    (tmp_path / "domain.toml").write_text('[directory]\nsource = "people.csv"\n' + slots)
    lines = [encode(TURNS[0]), b"", b'{"type": "asr_result", "dialog_id": "c1"}', b'{"\xff": "\xfe']
    (tmp_path / "log").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*lines, encode(TURNS[1])]))

    run = CliRunner().invoke(main, ["replay", f"{tmp_path}/domain.toml", f"{tmp_path}/log"])
    assert run.exit_code == 1
    assert [json.loads(line)["turn"] for line in run.stdout.splitlines()] == [0, 1]
    assert "line 3: Object missing required field `turn`" in run.stderr
    assert "line 4:" in run.stderr


def test_a_call_that_fails_at_the_end_of_the_log_does_not_hold_up_the_others(tmp_path):
    (tmp_path / "fussy.py").write_text(
        "class Goals:\n"
        "    def split(self, values):\n"
        "        raise KeyError(values) if values == dict(last='Secret') else ValueError\n"
        "    recombine = prior = alternatives = lambda *_: 1\n"
    )
    (tmp_path / "domain.toml").write_text('[partitions]\nroot = "fussy:Goals"\n[slots.last]\n')
    failing = result(1, request(), (0.5, inform(last="Secret")), dialog_id="a")
    lines = map(encode, [failing, result(1, request(), dialog_id="b")])
    (tmp_path / "log").write_bytes(b"\n".join(lines))

    run = CliRunner().invoke(main, ["replay", f"{tmp_path}/domain.toml", f"{tmp_path}/log"])
    assert run.exit_code == 1
    assert [json.loads(line)["dialog_id"] for line in run.stdout.splitlines()] == ["b", "b"]
    assert "KeyError" in run.stderr
    assert "Secret" not in run.stderr
