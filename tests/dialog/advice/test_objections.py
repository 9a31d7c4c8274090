"""Nobody is accepted against their own word, and no value is read out against it."""

import pytest

from belieftrack.messages import Accept, AsrResult, Confirm, GiveUp, Hypothesis, Request
from tests.calls import NO, YES, confirm, play, tracker_of
from tests.dialog.advice.test_advice import NAME, REASON, form, spoken, told

ASK_NAME, ASK_POSTCODE = Request(NAME), Request(["postcode"])
SPELL_NAME = Request(NAME, spell=True)
JOHN = (ASK_NAME, "john smith"), (ASK_POSTCODE, "LS1 4AB")


@pytest.fixture(scope="module")
def tracker():
    types = {"first": "name", "last": "name", "postcode": "code"}
    slots = {slot: {"column": slot, "type": kind} for slot, kind in types.items()}
    rows = [("John", "Smith", "LS1 4AB"), ("Mary", "Jones", "YO1 7HH")]
    return tracker_of(rows, tuple(types), unlisted=0.05, alone=slots)


@pytest.mark.parametrize("name", ["linda", "jane", "james"])
def test_a_relative_who_follows_the_advice_is_never_accepted(tracker, name):
    turns = [(ASK_POSTCODE, "LS1 4AB"), (ASK_NAME, f"{name} smith")]
    while isinstance(advice := spoken(tracker, *turns).advice, Request):
        said = " ".join(f"{name}smith") if advice.spell else f"{name} smith"
        turns.append((advice, said if advice.slots == NAME else "LS1 4AB"))
    assert isinstance(advice, GiveUp)


@pytest.mark.parametrize("heard", ["linda smith", "jane smith"])
def test_a_misheard_customer_is_accepted_at_the_next_attempt(tracker, heard):
    assert spoken(tracker, (ASK_NAME, heard), JOHN[1]).advice == SPELL_NAME
    assert spoken(tracker, (ASK_NAME, heard), JOHN[1], JOHN[0]).advice == Accept("1")


def test_another_spelling_of_the_same_sounds_is_no_objection(tracker):
    assert spoken(tracker, (ASK_NAME, "jon smyth")).advice == Accept("1")


def test_a_no_stops_an_accept_until_the_slot_is_heard_again(tracker):
    refused = *JOHN, (Confirm({"postcode": "LS1 4AB"}), "no")
    assert spoken(tracker, *refused).advice == ASK_POSTCODE
    assert spoken(tracker, *refused, JOHN[0]).advice == ASK_POSTCODE
    assert spoken(tracker, *refused, JOHN[1]).advice == Accept("1")


def test_a_parsed_no_stops_an_accept_too(tracker):
    turns = [told(0.999, first="John", last="Smith"), told(0.999, postcode="LS1 4AB")]
    assert play(tracker, turns)[1].advice == Accept("1")
    turns.append((confirm(postcode="LS1 4AB"), (0.7, NO)))
    assert play(tracker, turns)[1].advice == ASK_POSTCODE


def test_a_parse_of_another_value_is_asked_again_and_a_relative_is_never_accepted(tracker):
    turns = [told(0.999, postcode="LS1 4AB"), told(0.999, last="Smith"), told(0.8, first="Linda")]
    assert play(tracker, turns)[1].advice == SPELL_NAME
    assert play(tracker, [*turns, told(first="John")])[1].advice == Accept("1")
    while isinstance(advice := play(tracker, turns)[1].advice, Request):
        said = {"first": "Linda", "last": "Smith", "postcode": "LS1 4AB"}
        turns.append(told(**{slot: said[slot] for slot in advice.slots}))
    assert isinstance(advice, GiveUp)


def test_a_no_to_the_other_value_lifts_the_objection_and_a_yes_does_not():
    rows = [("John", "Smith", "LS1 4AB"), ("Mary", "Jones", "YO1 7HH")]
    tracker = tracker_of(rows, ("first", "last", "postcode"))
    turns = [told(0.999, postcode="LS1 4AB"), told(0.999, last="Smith"), told(first="Linda")]
    assert play(tracker, [*turns, (confirm(first="Linda"), (0.9, NO))])[1].advice == Accept("1")
    assert play(tracker, [*turns, (confirm(first="Linda"), (0.9, YES))])[1].advice != Accept("1")


def test_a_very_low_confidence_does_little_and_a_sure_repeat_counts_in_full(tracker):
    def said(turn, score):
        return AsrResult("c", turn, [Hypothesis("mary jones", score)], system=[ASK_NAME])

    state, [belief] = tracker.step(None, said(0, 0.01))
    assert belief.listings[0].p < 0.9
    assert tracker.step(state, said(1, 0.9))[1][0].advice == Accept("2")


def test_a_form_asks_again_for_what_was_refused_or_never_said():
    tracker, ask = form(REASON), Request(["reason"])
    refusal = Confirm({"reason": "billing"}), "no"
    assert spoken(tracker, (ask, "billing"), refusal).advice == ask
    assert spoken(tracker, (ask, "it's not about billing")).advice == ask
