"""The model that ships, on domains that it never saw."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from belieftrack import decode_state, encode_state
from belieftrack.concepts import HEURISTIC, ConceptModel
from belieftrack.concepts.glm import Term
from belieftrack.concepts.model import Glm, default_model
from tests.calls import NO, YES, confirm, deny, inform, play, request, result, tracker_of
from tests.concepts.forms import CASES, CITIES, form_tracker, shares, speak

TRACKER = form_tracker()
each_slot = pytest.mark.parametrize(("slot", "value", "rival"), CASES)


def after(*turns):
    return play(TRACKER, turns)[1]


def heard(slot, value, p=0.9):
    return request(slot), (p, inform(**{slot: value}))


def answered(slot, value, *acts, p=0.95):
    return confirm(**{slot: value}), (p, *acts)


@each_slot
def test_belief_follows_the_score_and_grows_with_repetition(slot, value, rival):
    runs = [(0.1,), (0.5,), (0.9,), (0.9, 0.9)]
    p = [shares(after(*(heard(slot, value, p) for p in run)), slot)[value] for run in runs]
    assert p == sorted(p)
    assert p[0] < 0.3
    assert p[2] > 0.85


@each_slot
def test_a_yes_makes_a_value_safe_to_accept(slot, value, rival):
    assert shares(after(heard(slot, value), answered(slot, value, YES)), slot)[value] > 0.995


@each_slot
@pytest.mark.parametrize("denial", [False, True])
def test_a_no_hands_the_lead_to_the_runner_up(slot, value, rival, denial):
    first = (*heard(slot, value, 0.6), (0.3, inform(**{slot: rival})))
    p = shares(after(first, answered(slot, value, deny(**{slot: value}) if denial else NO)), slot)
    assert p[rival] > 2 * p[value]


@each_slot
def test_a_correction_replaces_the_value(slot, value, rival):
    correction = answered(slot, value, NO, inform(**{slot: rival}), p=0.6)
    assert shares(after(heard(slot, value, 0.8), correction), slot)[rival] > 0.5


@each_slot
def test_a_caller_may_change_even_a_confirmed_goal(slot, value, rival):
    change = request(), (0.9, inform(**{slot: rival}))
    belief = after(heard(slot, value), answered(slot, value, YES), change)
    assert shares(belief, slot)[rival] > 0.55


@each_slot
def test_raw_text_alone_will_do(slot, value, rival):
    def said(text):
        return shares(
            speak(TRACKER, [(request(slot), value), (confirm(**{slot: value}), text)]), slot
        )

    assert said("yes")[value] > 0.98
    assert said("no")[value] < 0.4
    assert said(f"no, {rival}")[rival] > 0.6


@each_slot
def test_the_systems_own_mention_states_nothing(slot, value, rival):
    mention = [{"act": "mention", "values": {slot: value}}], (0.9, {"act": "other"})
    assert all(concept.unstated > 0.8 for concept in after(mention).concepts.values())


def test_silence_and_other_slots_change_nothing():
    first = heard("city", "Leeds", 0.7)
    later = after(first, (confirm(city="Leeds"),), (request("last"),), heard("reason", "outage"))
    assert later.concepts["city"] == after(first).concepts["city"]
    assert later.concepts["last"].unstated == 1


def test_a_restart_forgets():
    assert after(heard("city", "Leeds"), ([{"act": "restart"}],)).concepts == {}


def test_a_slot_that_only_shares_a_name_with_a_known_one_gets_no_lexicon():
    def said(slot):
        tracker = form_tracker(slots={slot: {"values": ["north", "docks", "old town"]}})
        return speak(tracker, [(request(slot), "i dont care any area")]).concepts[slot]

    assert said("area") == said("district")


class TestDirectory:
    ROWS = [("Jason", "Wilson", "Boston"), ("Jason", "Williams", "Bolton"), ("Ann", "Lee", "Leeds")]
    NAME = (request("last"), (0.6, inform(last="Wilson")), (0.3, inform(last="Williams")))

    @pytest.fixture
    def tracker(self):
        return tracker_of(self.ROWS, ("first", "last", "town"), unlisted=0.05)

    def test_a_later_turn_on_another_slot_moves_the_concept_with_the_listings(self, tracker):
        assert play(tracker, [self.NAME])[1].concepts["last"].values[0].value == "Wilson"
        _, belief = play(tracker, [self.NAME, heard("town", "Bolton", 0.97)])
        leader, listing = belief.concepts["last"].values[0], belief.listings[0]
        assert (leader.value, listing.id) == ("Williams", "2")
        assert leader.p == pytest.approx(listing.p, abs=belief.unlisted + 0.02)

    def test_a_certain_listing_makes_its_values_as_good_as_certain(self, tracker):
        _, belief = play(tracker, [self.NAME, heard("town", "Bolton", 0.9999)])
        assert belief.listings[0].p > 0.98
        assert shares(belief, "last")["Williams"] > 0.6

    def test_a_stranger_keeps_the_value_that_was_heard(self, tracker):
        turns = [heard("last", "Okafor", 0.97), heard("town", "Derby", 0.97)]
        _, belief = play(tracker, turns * 2)
        assert belief.unlisted > 0.9
        assert shares(belief, "last")["Okafor"] > 0.85


values = st.dictionaries(
    st.sampled_from(["city", "last"]), st.sampled_from(CITIES[:12]), min_size=1
)
with_values = ["confirm", "implicit_confirm", "mention", "no_result"]
prompts = st.lists(
    st.fixed_dictionaries({"act": st.sampled_from(with_values), "values": values})
    | st.sampled_from(
        [*request("city"), *request(), {"act": "choose", "slot": "city", "options": CITIES}]
    ),
    max_size=2,
)
acts = (
    st.sampled_from([YES, NO]) | values.map(lambda v: inform(**v)) | values.map(lambda v: deny(**v))
)
entries = st.lists(st.tuples(st.floats(0, 1), acts, acts), max_size=8)
LOGIT = ConceptModel(
    Glm(
        {
            "confirm": [
                Term(9.0, "grammar: parsed"),
                Term(2.0, "initial: belief, log", "grammar: yes"),
            ]
        }
    )
)
MODELS = [HEURISTIC, LOGIT, default_model(), replace(default_model(), m=1, n=1)]


@pytest.mark.parametrize("model", MODELS, ids=["heuristic", "logit", "default", "k=2"])
@settings(max_examples=40)
@given(turns=st.lists(st.tuples(prompts, entries), min_size=1, max_size=6))
def test_any_call_gives_distributions_that_a_restore_does_not_change(model, turns):
    tracker, state, restored = form_tracker(model), None, None
    for number, (prompt, heard) in enumerate(turns):
        event = result(number, prompt, *heard)
        state, [belief] = tracker.step(state, event)
        restored, [again] = tracker.step(restored and decode_state(encode_state(restored)), event)
        assert again == belief
        for slot, concept in belief.concepts.items():
            p = [entry.p for entry in concept.values]
            assert p == sorted(p, reverse=True)
            assert len(p) <= (model.m + model.n if slot == "city" or model.open_slots else 8)
            assert all(0 <= share <= 1 for share in (*p, concept.other, concept.unstated))
            assert sum(p) + concept.other + concept.unstated == pytest.approx(1)


def test_serving_imports_no_statsmodels():
    script = (
        "import sys; from tests.calls import *; from tests.concepts.forms import *;"
        "play(form_tracker(), [(request('city'), (0.9, inform(city='Leeds')))]);"
        "sys.exit('statsmodels' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
