"""Where text, parses, reloads and compiled code meet."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from belieftrack import decode_event, encode
from belieftrack.messages import Request, SystemAction
from tests.calls import NO, YES, chances, confirm, inform, play, request, result, tracker_of

PACKAGE = Path(__file__).parents[2] / "tracker" / "belieftrack"
ROWS = [("Ann", "Hartley"), ("Bob", "Okafor"), ("Cy", "Ng"), ("Di", "Zamoyski")]
MIXED_CALL = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from belieftrack import Tracker, decode_state, encode_state
from tests.calls import NO, YES, confirm, deny, inform, request, result
from tests.dialog.test_seams import said

def built():
    return {d: len(d.signatures) for d in gc.get_objects() if isinstance(d, Dispatcher)}

tracker, state = Tracker.load(sys.argv[1]), None
before = built()
for event in [
    result(0, request("first", "last"), (0.5, inform(first="Ann", last="Ng")), (0.2, NO)),
    result(1, confirm(last="Ng"), (0.5, YES), (0.2, NO), (0.1, NO, inform(last="Okafor"))),
    result(2, request(), (1, deny(first="Bob"))),
    said(3, request("first", "last"), "uh it's anne hartly and I'm calling about billing"),
    said(4, confirm(first="Ann", last="Hartley"), "no"),
    said(5, request("code"), "m k five"),
    said(6, confirm(last="Hartley"), "yes"),
    result(7, request("reason"), (0.9, inform(reason="billing"))),
]:
    state = decode_state(encode_state(tracker.step(state, event)[0]))
print([d.__name__ for d, count in built().items() if count != before.get(d, 0)])
"""


def said(number, system, text, score=None):
    event = {"type": "asr_result", "dialog_id": "c1", "turn": number, "system": system}
    return decode_event(encode(event | {"nbest": [{"text": text, "score": score}]}))


def after(tracker, *events):
    state = None
    for event in events:
        state, [belief] = tracker.step(state, event)
    return belief


def odds(belief):
    return chances(belief)["1"] / chances(belief)["2"]


def test_no_caller_waits_for_a_compile(tmp_path):
    (tmp_path / "rows.csv").write_text("f,l,c\nAnn,Hartley,MK5\nBob,Okafor,\nCy,Ng,LS6\n")
    (tmp_path / "domain.toml").write_text(
        '[directory]\nsource = "rows.csv"\n[slots.first]\ncolumn = "f"\ntype = "name"\n'
        '[slots.last]\ncolumn = "l"\ntype = "name"\n[slots.code]\ncolumn = "c"\ntype = "code"\n'
        '[slots.reason]\nvalues = ["billing", "outage"]\n[user]\ngoal_change = 0.01\n'
    )
    command = [sys.executable, "-c", MIXED_CALL, tmp_path / "domain.toml"]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True) == "[]\n"


def test_one_spoken_yes_counts_once_however_many_slots_it_confirms():
    prompts = confirm(last="Hartley"), confirm(first="Ann", last="Hartley")
    one, two = (odds(after(tracker_of(ROWS), said(0, prompt, "yes"))) for prompt in prompts)
    assert two == pytest.approx(one)


def test_a_doubtful_spoken_yes_counts_for_little():
    assert odds(after(tracker_of(ROWS), said(0, confirm(last="Hartley"), "yes", 0.05))) < 2


@pytest.mark.parametrize("entries", [[(0.8, YES)], [(0.8, YES), (0.2, NO)]])
def test_a_parsed_yes_after_text_counts_by_its_probability(entries):
    tracker, first = tracker_of(ROWS), said(0, request("first"), "bob")
    answer = result(1, confirm(first="Ann", last="Hartley"), *entries)
    gain = odds(after(tracker, first, answer)) / odds(after(tracker, first))
    assert gain == pytest.approx(4, rel=0.05)


def test_a_faint_parse_does_not_erase_what_was_said_in_text():
    faint = result(1, request("first"), (0.001, inform(last="Ng")))
    belief = after(tracker_of(ROWS), said(0, request("last"), "okafor"), faint)
    assert belief.listings[0].id == "2"


def test_an_erased_customers_spelling_is_not_published():
    state, [before] = tracker_of(ROWS, unlisted=0.05).step(
        None, said(0, request("last"), "zamoyski")
    )
    _, belief = play(tracker_of(ROWS[:3], unlisted=0.05), [(request("first"),)], state)
    assert b"Zamoyski" in encode(before)
    assert b"Zamoyski" not in encode(belief)


def test_a_waiting_half_that_names_a_removed_slot_does_not_hold_up_the_call():
    old, new = tracker_of(ROWS, alone={"reason": {}}), tracker_of(ROWS)
    state, _ = old.step(None, SystemAction("c1", 0, result(0, request("reason")).system))
    state, _ = old.step(state, result(1, request("reason"), (0.9, inform(reason="billing"))))
    _, beliefs = new.step(state, result(0, None, (0.9, inform(last="Ng"))))
    assert [belief.listings[0].id for belief in beliefs] == ["3", "3"]


def test_many_slots_with_empty_cells_do_not_multiply_the_entries():
    slots = [f"s{number}" for number in range(16)]
    rows = [["" if column == row else "x" for column in range(16)] for row in range(17)]
    scores = {"x": 0.6} | {str(number): 0.003 for number in range(99)}
    entries = [(p, inform(**dict.fromkeys(slots, value))) for value, p in scores.items()]
    _, belief = play(
        tracker_of(rows, slots, partitions={"limit": 32}), [(request(*slots), *entries)]
    )
    assert belief.listings[0].id == "17"


def test_a_no_outweighs_a_long_number_that_was_heard_exactly():
    rows = [(f"{row * 7919 % 10**8:08d}",) for row in range(5000, 5400)]
    tracker = tracker_of(
        rows, ["account"], unlisted=0.05, alone={"account": {"column": "a", "type": "digits"}}
    )
    heard = said(0, request("account"), rows[0][0])
    assert chances(after(tracker, heard))["1"] > 0.95
    refused = after(tracker, heard, said(1, confirm(account=rows[0][0]), "no"))
    assert chances(refused).get("1", 0) < 0.5
    assert refused.advice == Request(["account"])


def test_a_volunteered_name_that_finds_the_listing_counts_as_stated():
    rows = [*ROWS, *((f"x{row}", f"y{row}") for row in range(200))]
    names = {slot: {"column": slot, "type": "name"} for slot in ("first", "last")}
    belief = after(
        tracker_of(rows, unlisted=0.05, alone=names), said(0, request(), "it's bob okafor")
    )
    last = belief.concepts["last"]
    assert last.values[0].p == pytest.approx(belief.listings[0].p, abs=0.02)
    assert sum(value.p for value in last.values) + last.other + last.unstated == pytest.approx(1)


def test_a_change_in_any_source_file_is_noticed_by_the_cache_of_compiled_code(tmp_path):
    package = shutil.copytree(
        PACKAGE, tmp_path / "belieftrack", ignore=shutil.ignore_patterns("*.nb?")
    )
    script = (
        "import numpy as np; from belieftrack.matching.graph import unfold;"
        "print(len(unfold(np.array([1, 97, 0, 7], np.uint16))[2]))"
    )

    def lattices():
        return int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) - 1

    assert lattices() == 1
    constants = package / "languages" / "lattice.py"
    constants.write_text(constants.read_text("utf-8") + "NEXT_LATTICE = 8\n", "utf-8")
    assert lattices() == 0
