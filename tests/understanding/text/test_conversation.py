"""Answers, corrections, signals and silence, in whole calls."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack.messages import Accept, Confirm, GiveUp, Request
from tests.calls import confirm
from tests.speech import directory_tracker, followed, form_tracker, leaders, talk

ACCOUNT = form_tracker("en-US", account={"type": "digits"})
NAME = form_tracker("en-US", last={"type": "name"})
PEOPLE = {"type": "number", "min": 1, "max": 40, "called": ["people", "party"]}
BOOKING = form_tracker(
    "en-US", first={"type": "name"}, last={"type": "name"}, time={"type": "time"}, people=PEOPLE
)
BOOKED = {"first": "Nadia", "last": "Foster", "time": "19:30", "people": "6"}
GIVEN = ("first last", "Nadia Foster"), ("time", "7:30 pm"), ("people", "six of us")
YESES = ["yes", "Yep.", "mm-hmm", "uh huh", "perfect", "that's the one", "spot on, thanks", "okay"]
YESES += ["sounds good", "correct", "absolutely", "you got it", "yes it is", "Yeah, that's right."]
YESES += ["exactly right", "all good", "that'll do", "that checks out", "no mistakes", "gotcha"]


def reply(text, **fields):
    return talk(ACCOUNT, ("account", "7302 5519"), (confirm(account="73025519"), text, fields))


@pytest.mark.parametrize("text", [*YESES, "yes, 7302 5519", "hang on, yes", "nothing wrong there"])
def test_a_yes_accepts(text):
    assert reply(text).advice == Accept(values={"account": "73025519"})


@pytest.mark.parametrize(
    "text",
    [
        "that isn't the right number",
        "Sure. No, hold on, it's wrong.",
        "right up to the last digit",
        "yes I guess",
        "is that correct?",
        "I heard 7302 5519, is that right?",
        "good morning",
        "Okay, never mind.",
        "yes, hello? can you hear me?",
        "can you book me a good table",
        "yes " * 120 + "but it is wrong",
    ],
)
def test_anything_but_a_plain_yes_does_not(text):
    assert not isinstance(reply(text).advice, Accept)


NEGATIONS = ["no", "that's not it", "it's wrong", "not quite", "that is not correct", "nope"]
DOUBTS = ["I'm not sure", "maybe", "I think so", "probably", "I don't know", "I suppose"]
OTHERS = st.from_regex(r"[1-9][0-9]{1,8}", fullmatch=True).filter(lambda n: n not in "73025519")
FRAMES = ["{}", "it's {}", "make that {}", "it ends in {}", "the number is {}", "{} please"]


@given(
    st.sampled_from(YESES),
    st.sampled_from(NEGATIONS + DOUBTS) | st.builds(str.format, st.sampled_from(FRAMES), OTHERS),
    st.sampled_from([" ", ", ", ". ", " but ", ", oh wait, ", " um ", ", sorry, ", " and "]),
    st.booleans(),
)
@settings(max_examples=600)
def test_a_qualified_yes_never_accepts_the_old_value(yes, qualifier, joint, yes_first):
    text = joint.join([yes, qualifier] if yes_first else [qualifier, yes])
    assert reply(text).advice != Accept(values={"account": "73025519"})


def test_one_is_yes_on_the_keypad_and_two_is_no():
    assert isinstance(reply("1", input="dtmf").advice, Accept)
    assert reply("2", input="dtmf").advice == Request(["account"])


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("the name is right but the party is five", {"people": "5"}),
        ("no, nine people", {"people": "9"}),
        ("all fine except the time, make it eight", {"time": "20:00"}),
        ("yes, oh, can we do 8:15 pm", {"time": "20:15"}),
        ("my surname is Forster", {"last": "Forster"}),
        ("first name is Nadine", {"first": "Nadine"}),
        ("the time's wrong", {"time": None}),
    ],
)
def test_a_correction_changes_its_own_slot_alone(text, changed):
    belief = talk(BOOKING, *GIVEN, (confirm(**BOOKED), text))
    assert leaders(belief) == {slot: value for slot, value in (BOOKED | changed).items() if value}
    assert not isinstance(belief.advice, Accept)


def test_corrections_at_any_turn_do_not_end_the_call():
    corrections = ["my last name is Forster", "oh wait, make it 8 pm", "actually 9 pm"]
    corrections += ["no, sorry, 6 pm", "first name is Nadine", "hmm, 7:30 pm after all"]
    values = BOOKED | {"first": "Nadine", "last": "Forster"}
    turns = [*GIVEN[:2], *[("people", text) for text in corrections]]
    assert not isinstance(talk(BOOKING, *turns).advice, GiveUp)
    belief = talk(BOOKING, *turns, GIVEN[2], (confirm(**values), "yes"))
    assert belief.advice == Accept(values=values)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "this is Dan Brown, two people, at noon",
            {"first": "Dan", "last": "Brown", "people": "2", "time": "12:00"},
        ),
        ("party of twelve at quarter to nine tonight", {"people": "12", "time": "20:45"}),
        ("do you have anything vegan", {}),
    ],
)
def test_several_values_in_one_breath(text, values):
    assert leaders(talk(BOOKING, ("", text))) == values


@pytest.mark.parametrize(
    ("tracker", "slots", "text", "values"),
    [
        (ACCOUNT, "account", "7302 5519, that's 7302 5519", ["73025519"]),
        (ACCOUNT, "account", "the last 4 digits are 5519", ["5519"]),
        (NAME, "last", "Foster, Foster", ["Foster"]),
        (BOOKING, "first last", "Nadia Foster, Nadia Foster", ["Nadia", "Foster"]),
        (BOOKING, "first last", "Foster, Nadia Foster", ["Nadia", "Foster"]),
    ],
)
def test_a_value_is_taken_once_and_without_its_talk(tracker, slots, text, values):
    assert leaders(talk(tracker, (slots, text))) == dict(zip(slots.split(), values, strict=True))


@pytest.mark.parametrize(
    "text", ["[BLANK_AUDIO]", "(wind blowing)", "Thanks for watching!", "...", "what is your name?"]
)
def test_noise_and_echo_are_silence(text):
    belief = talk(BOOKING, ("first last", text))
    assert all(concept.unstated == 1 for concept in belief.concepts.values())
    assert belief.advice == Request(["first", "last"])


@pytest.mark.parametrize("text", ["let me speak to someone real", "operator!", "get me a human"])
def test_asking_for_a_person_ends_the_call(text):
    for tracker in (NAME, directory_tracker()):
        belief = talk(tracker, ("last", text))
        assert (belief.signals, belief.advice, leaders(belief)) == (["agent"], GiveUp("agent"), {})


def test_not_wanting_a_person_is_no_request_for_one():
    assert talk(NAME, ("last", "I don't need to talk to an agent")).signals == []


@pytest.mark.parametrize(
    ("text", "signal"), [("bear with me", "wait"), ("sorry, say that again?", "repeat")]
)
def test_asking_for_time_or_a_repeat_costs_no_attempt(text, signal):
    *asides, answered = followed(ACCOUNT, "account", *[text] * 6, "7302 5519")
    for belief in asides:
        assert belief.signals == [signal]
        assert belief.advice == Request(["account"], more=signal == "wait")
    assert answered.advice == Confirm({"account": "73025519"})


def test_a_caller_who_only_ever_asks_for_time_is_let_go():
    state = followed(ACCOUNT, "account", *["one moment"] * 11)
    assert state[-1].advice == GiveUp("exhausted")


def test_what_the_caller_lacks_is_not_asked_for_again():
    first, *later = followed(directory_tracker(), "account", "I haven't got it with me", "", "", "")
    assert first.signals == ["lacks"]
    assert all("account" not in belief.advice.slots for belief in [first, *later])


ITEMS = ["green wool hat", "green silk tie", "black leather belt"]


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("the second", "green silk tie"),
        ("the former", "green wool hat"),
        ("not the first one", "green silk tie"),
        ("the silk one", "green silk tie"),
        ("the hat please", "green wool hat"),
        ("neither", None),
    ],
)
def test_an_answer_to_a_choice(text, item):
    choice = [{"act": "choose", "slot": "item", "options": ITEMS[:2]}]
    assert leaders(talk(form_tracker(item={"values": ITEMS}), (choice, text))).get("item") == item


def test_a_shared_word_is_no_match():
    tracker = form_tracker(reason={"values": ["delivered twice", "wrong colour", "too small"]})
    assert leaders(talk(tracker, ("reason", "it was delivered broken"))) == {}
    assert leaders(talk(tracker, ("reason", "it's the wrong colour"))) == {"reason": "wrong colour"}


VISIT = form_tracker("en-US", day={"type": "date"}, time={"type": "time"})
NOW = {"context": {"now": "2027-01-04T10:00:00-05:00"}}


@pytest.mark.parametrize(
    ("tracker", "slots", "text", "values"),
    [
        (VISIT, "day time", "Thursday the 21st at 9 AM", ["2027-01-21", "09:00"]),
        (VISIT, "day time", "2/9 at 4 PM", ["2027-02-09", "16:00"]),
        (VISIT, "time", "2 PM won't work", []),
        (VISIT, "time", "anything but noon", []),
        (ACCOUNT, "account", "One second. 73025519.", ["73025519"]),
        (ACCOUNT, "account", "it used to be 11223344, now it's 73025519", ["73025519"]),
        (form_tracker(why={"values": ["lost my card", "moved"]}), "why", "I haven't moved", []),
    ],
)
def test_only_what_is_meant_is_taken(tracker, slots, text, values):
    assert [*leaders(talk(tracker, (slots, text, NOW))).values()] == values


def test_a_weekday_may_only_repeat_the_date_that_was_read_out():
    values = {"day": "2027-01-21", "time": "09:00"}
    turns = ("day time", "January 21st at 9 AM", NOW), (confirm(**values), "yes, Thursday")
    assert talk(VISIT, *turns).advice == Accept(values=values)
