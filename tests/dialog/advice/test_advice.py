import msgspec
import pytest

from belieftrack import Domain, Model, Tracker
from belieftrack.concepts import HEURISTIC
from belieftrack.domain import DomainSpec
from belieftrack.messages import Accept, AsrResult, Confirm, GiveUp, Hypothesis, Request
from tests.calls import NO, YES, confirm, inform, play, request, tracker_of
from tests.speech import followed, form_tracker

SLOTS = ("first", "last", "city", "dob")
CROWD = [(f"F{n}", f"L{n}", f"C{n % 40}", f"D{n}") for n in range(200)]
NAME = ["first", "last"]
REASON = {"reason": {"values": ["billing", "outage", "moving house"]}}


def customers(*rows, unlisted=0.05, alone=None, **sections):
    """These rows, with ids from 1, among a crowd."""
    names = {slot: {"column": slot, "type": "name"} for slot in NAME}
    return tracker_of(
        [*rows, *CROWD], SLOTS, unlisted=unlisted, alone=names | (alone or {}), **sections
    )


def form(slots, model=None, **sections):
    return Tracker(Domain(msgspec.convert({"slots": slots, **sections}, DomainSpec)), model)


def told(p=0.9, **values):
    return request(*values), (p, inform(**values))


def advice_after(tracker, *turns):
    return play(tracker, turns)[1].advice


def spoken(tracker, *turns):
    state = None
    for number, (act, text) in enumerate(turns):
        state, [belief] = tracker.step(
            state, AsrResult("c", number, [Hypothesis(text)], system=[act])
        )
    return belief


def test_a_sure_listing_is_accepted_without_a_confirmation():
    tracker = customers(("Ann", "Lee", "Leeds", "1970"))
    assert advice_after(tracker, told(first="Ann", last="Lee"), told(dob="1970")) == Accept("1")


def test_the_stated_risk_decides():
    turn = told(0.5, last="Lee")
    for risk, expected in (0.6, Accept), (0.01, Request):
        tracker = customers(("Ann", "Lee", "Leeds", "1970"), advice={"risk": risk})
        assert isinstance(advice_after(tracker, turn), expected)


def test_the_published_probability_is_the_one_that_is_held_against_the_risk():
    rows, turn = [("Ann", "Lee", "Leeds", "1970")], told(0.99, city="Leeds")
    doubt = 1 - play(customers(*rows), [turn])[1].listings[0].p
    assert advice_after(customers(*rows, advice={"risk": doubt * 1.01}), turn) == Accept("1")
    assert isinstance(advice_after(customers(*rows, advice={"risk": doubt * 0.99}), turn), Request)


@pytest.mark.parametrize("namesakes", [2, 30])
@pytest.mark.parametrize("slot", ["city", "dob"])
def test_the_question_is_one_on_which_the_rivals_differ(slot, namesakes):
    shared = {"first": "Ann", "last": "Lee", "city": "Leeds", "dob": "1970"}
    tracker = customers(*[tuple((shared | {slot: f"x{n}"}).values()) for n in range(namesakes)])
    assert advice_after(tracker, told(0.99, first="Ann", last="Lee")) == Request([slot])


def test_a_whole_name_is_one_question():
    assert advice_after(customers(), told(city="C1")) == Request(NAME)


def test_a_fresh_question_comes_before_a_repeated_one():
    assert advice_after(customers(), (request(*NAME),)) == Request(["dob"])


def test_rivals_that_sound_alike_are_spelled_and_never_confirmed():
    tracker = customers(("Ann", "Smith", "Leeds", "1970"), ("Ann", "Smyth", "Leeds", "1970"))
    name = (
        request(*NAME),
        (0.9, inform(first="Ann", last="Smith")),
        (0.08, inform(first="Ann", last="Smyth")),
    )
    assert advice_after(tracker, told(dob="1970"), name) == Request(NAME, spell=True)


def test_rivals_that_sound_apart_are_confirmed():
    tracker = customers(("Ann", "Smith", "Leeds", "1970"), ("Ann", "Swift", "Leeds", "1970"))
    name = (
        request(*NAME),
        (0.9, inform(first="Ann", last="Smith")),
        (0.08, inform(first="Ann", last="Swift")),
    )
    turns = told(dob="1970"), name
    assert advice_after(tracker, *turns) == Confirm({"last": "Smith"})
    assert advice_after(
        tracker, *turns, (confirm(last="Smith"), (0.97, YES), (0.03, NO))
    ) == Accept("1")


def test_a_parse_that_only_repeats_itself_earns_no_accept():
    tracker = customers(("Ann", "Lee", "Leeds", "1970"), ("Ann", "Lee", "Leeds", "1917"))
    year = request("dob"), (0.9, inform(dob="1970")), (0.06, inform(dob="1917"))
    _, belief = play(tracker, [told(first="Ann", last="Lee"), year, year])
    assert belief.listings[0].p < 0.99
    assert belief.advice == Confirm({"dob": "1970"})


def test_a_stranger_is_given_up_on_but_not_after_one_answer():
    tracker, name = customers(), told(0.998, first="Zed", last="Zorn")
    _, belief = play(tracker, [name])
    assert belief.unlisted > 0.9
    assert isinstance(belief.advice, Request)
    assert advice_after(tracker, name, told(dob="1888")) == GiveUp("unlisted")


def test_duplicate_rows_end_the_questions():
    tracker = customers(*[("Ann", "Lee", "Leeds", "1970")] * 2)
    assert advice_after(tracker, told(first="Ann", last="Lee"), told(dob="1970")) == GiveUp(
        "duplicates"
    )


def test_a_restart_forgets_what_was_asked():
    tracker, silence = form(REASON), (request("reason"),)
    assert advice_after(tracker, *[silence] * 3) == GiveUp("exhausted")
    assert advice_after(tracker, *[silence] * 3, ([{"act": "restart"}],)) == Request(["reason"])


def test_a_near_miss_is_not_read_out():
    tracker = customers(("Ann", "Hartley", "Leeds", "1970"), ("Ann", "Harley", "Leeds", "1970"))
    given = [(Request(["dob"]), "1970"), (Request(["city"]), "Leeds"), (Request(["first"]), "Ann")]
    belief = spoken(tracker, *given, (Request(["last"]), "hartly"))
    assert belief.listings[0].id == "1"
    assert not isinstance(belief.advice, Confirm)


def test_a_form_is_asked_for_confirmed_and_accepted():
    slots = REASON | {"line": {"values": ["home", "mobile"]}}
    tracker = form(slots, Model(concepts=HEURISTIC), advice={"risk": 0.11})
    turns = [told(0.6, reason="outage")]
    assert advice_after(tracker, *turns) == Confirm({"reason": "outage"})
    assert advice_after(tracker, *turns, (confirm(reason="outage"), (0.9, NO))) == Request(
        ["reason"]
    )
    turns.append((confirm(reason="outage"), (0.9, YES)))
    assert advice_after(tracker, *turns) == Request(["line"])
    turns.append(told(0.99, line="home"))
    assert advice_after(tracker, *turns) == Accept(values={"reason": "outage", "line": "home"})


def test_likely_values_are_read_back_together_but_only_twice():
    tracker = form(REASON | {"line": {"values": ["home", "mobile"]}}, Model(concepts=HEURISTIC))
    turns, values = (
        [told(0.99, reason="outage"), told(0.99, line="home")],
        {"reason": "outage", "line": "home"},
    )
    assert advice_after(tracker, *turns) == Confirm(values)
    assert advice_after(tracker, *turns, (confirm(**values),)) == Confirm(values)
    agreed = [(confirm(**values), (0.9, YES))] * 2
    assert not isinstance(advice_after(tracker, *turns, *agreed), Confirm | Accept)


def test_stand_alone_values_that_sound_alike_are_spelled():
    tracker = form({"agent": {"type": "name", "values": ["Smith", "Smyth", "Jones"]}})
    turn = request("agent"), (0.6, inform(agent="Smith")), (0.35, inform(agent="Smyth"))
    assert advice_after(tracker, turn) == Request(["agent"], spell=True)


def test_a_listing_is_accepted_before_the_form_is_filled():
    domain = customers(("Ann", "Lee", "Leeds", "1970"), alone=REASON, advice={"risk": 0.11}).domain
    tracker = Tracker(domain, Model(concepts=HEURISTIC))
    turns = told(first="Ann", last="Lee"), told(dob="1970")
    assert advice_after(tracker, *turns) == Accept("1", then=Request(["reason"]))
    assert advice_after(tracker, *turns, told(0.99, reason="outage")) == Accept(
        "1", {"reason": "outage"}
    )


def test_the_domain_file_can_say_which_questions_may_be_asked():
    tracker = customers(alone=REASON, advice={"questions": [["last"], ["city", "dob"]]})
    assert advice_after(tracker, told(0.3, last="L1")) == Request(["city", "dob"])
    assert advice_after(tracker, told(last="L1"), told(city="C1", dob="D1")) == Accept("2")


def test_hints_are_the_likely_answers_and_come_only_on_request():
    rows = ("Ann", "Lee", "Leeds", "1970"), ("Ann", "Lee", "Leeds", "1984")
    turns = [told(0.99, first="Ann", last="Lee")]
    assert play(customers(*rows), turns)[1].hints == []
    assert play(customers(*rows, advice={"hints": True}), turns)[1].hints[:2] == ["1970", "1984"]
    slots = {"reason": {"values": ["billing", "outage"], "aliases": {"outage": ["power cut"]}}}
    _, belief = play(form(slots, advice={"hints": True}), [told(0.2, reason="outage")])
    assert belief.hints == ["outage", "power cut", "billing"]


def test_a_value_that_has_had_two_yeses_is_not_asked_for_again():
    """The heuristic rule is never sure enough to accept."""
    form = form_tracker(size={"values": ["small", "large"]})
    beliefs = followed(
        Tracker(form.domain, Model(concepts=HEURISTIC)), "size", "large", "yes", "yes"
    )
    assert beliefs[-1].advice == GiveUp("exhausted")
