"""Taking down values that no list or directory has."""

import pytest

from belieftrack.messages import Accept, Confirm, Request
from tests.speech import crowd, directory_tracker, followed, form_tracker, leaders, talk

MONDAY = {"context": {"now": "2027-01-04T10:00:00-05:00"}}
SLOTS = {kind: {"type": kind} for kind in ("phone", "email", "address", "money", "date", "time")}
SLOTS |= {
    "surname": {"type": "name"},
    "born": {"type": "date"},
    "account": {"type": "digits"},
    "policy": {"type": "code", "pattern": "[A-Z]{3}[0-9]{4}"},
    "card": {"type": "digits", "pattern": "[0-9]{16}", "check": "luhn"},
    "any_card": {"type": "digits", "check": "luhn"},
    "visit": {"type": "date", "min": "today"},
    "seats": {"type": "number", "min": 1, "max": 12},
}
FORMS = {slot: form_tracker("en-US", **{slot: rules}) for slot, rules in SLOTS.items()}
FULL_NAME = form_tracker("en-US", first={"type": "name"}, last={"type": "name"})


def table(**by_slot):
    return [(slot, *case) for slot, cases in by_slot.items() for case in cases.items()]


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    table(
        phone={
            "it's (312) 555-0164, is that okay?": "+13125550164",
            "three one two, triple five, oh one six four": "+13125550164",
            "1 312 555 0164": "+13125550164",
            "plus 44 20 7946 0321": "+442079460321",
            "312 555 016 for": "+13125550164",
        },
        email={
            "Dana.Reyes7@Example.org": "dana.reyes7@example.org",
            "sure, dana underscore reyes at gmail dot com": "dana_reyes@gmail.com",
            "reach me at d r e y e s 42 at outlook": "dreyes42@outlook.com",
            "zoë at example dot co dot uk, all lower case": "zoe@example.co.uk",
        },
        address={
            "I live at 88 N Cedar Ave apt 2C": "88 North Cedar Avenue, Apartment 2C",
            "twelve oh five Elm Street": "1205 Elm Street",
        },
        money={
            "forty two dollars and seven cents": "42.07",
            "nineteen ninety nine": "19.99",
            "$1,250": "1250.00",
            "about two and a half grand": "2500.00",
            "75 cents": "0.75",
        },
        date={
            "February 9th at 4:30 PM": "2027-02-09",
            "tomorrow": "2027-01-05",
            "this Thursday": "2027-01-07",
            "in two weeks": "2027-01-18",
            "from the third to the ninth of March": "2027-03-03",
        },
        born={"July 4th 19 68": "1968-07-04", "3/11/82": "1982-03-11"},
        time={
            "February 9th at 4:30 PM": "16:30",
            "ten past six in the morning": "06:10",
            "between 2 and 4 pm": "14:00",
        },
        surname={
            "Kowal, that's K-O-W-A-L": "Kowal",
            "Reed, spelled R E I D": "Reid",
            "P as in Peter, A, R, T, O, N": "Parton",
            "A B O D U N": "Abodun",
            "Clark with an e": "Clarke",
            "it's O'Rourke": "O'Rourke",
        },
        policy={
            "I have 2 of them, it's KBE 1234": "KBE1234",
            "K B E one to three for": "KBE1234",
            "kay bee ee 1234": "KBE1234",
        },
        card={"4111 1111 1111 1111": "4111111111111111", "4111 1111 1111 1112": None},
        any_card={"4111 1111 1111 1112": None},
        visit={"January 2nd 2027": None, "June 2nd 2026": None},
        seats={"fifty": None, "twelve": "12"},
    ),
)
def test_the_first_attempt(slot, text, value):
    assert leaders(talk(FORMS[slot], (slot, text, MONDAY))).get(slot) == value


def test_without_a_clock_a_relative_date_is_no_value():
    assert leaders(talk(FORMS["date"], ("date", "tomorrow"))) == {}


@pytest.mark.parametrize("text", ["d a n a r e y e s", "D-A-N-A R-E-Y-E-S", "Dana R E Y E S"])
def test_a_spelled_name_is_parted(text):
    spelling = [{"act": "request", "slots": ["first", "last"], "spell": True}]
    assert leaders(talk(FULL_NAME, (spelling, text))) == {"first": "Dana", "last": "Reyes"}


def test_clear_spelling_wins_over_what_was_said_twice():
    spelling = [{"act": "request", "slots": ["surname"], "spell": True}]
    turns = ("surname", "Meyer"), ("surname", "Meyer"), (spelling, "M A I E R")
    assert leaders(talk(FORMS["surname"], *turns)) == {"surname": "Maier"}


@pytest.mark.parametrize(
    ("slot", "first", "correction", "value"),
    [
        ("account", "7302 5519", "yes, but it ends in 90", "73025590"),
        ("account", "7302 5519", "no, it starts with 8", "83025519"),
        ("policy", "KDE 1234", "B, not D", "KBE1234"),
        ("phone", "312 555 0164", "no, the area code is 773", "+17735550164"),
        ("time", "7:30 am", "no, in the evening", "19:30"),
        ("born", "July 4th 1968", "no, the 14th", "1968-07-14"),
        ("surname", "Philip", "no, with two l's", "Phillip"),
        ("surname", "Raman", "Raman has two m's", "Ramman"),
        ("email", "j dot obafor at gmail dot com", "no, two f's", "j.obaffor@gmail.com"),
        ("email", "dana at gmail dot com", "no, it's yahoo", "dana@yahoo.com"),
        ("address", "88 Cedar Avenue", "no, 86", "86 Cedar Avenue"),
    ],
)
def test_a_part_is_corrected_and_the_whole_read_back(slot, first, correction, value):
    before, after, agreed = followed(FORMS[slot], slot, first, correction, "yes")
    assert isinstance(before.advice, Confirm)
    assert after.advice == Confirm({slot: value})
    assert agreed.advice == Accept(values={slot: value})


@pytest.mark.parametrize(
    ("slot", "pieces", "value"),
    [
        ("phone", "three one two|five five five|hang on|oh one six four", "+13125550164"),
        ("card", "4111 1111|1111 1111", "4111111111111111"),
        ("email", "it's dana dot reyes|at gmail dot com", "dana.reyes@gmail.com"),
        ("born", "July 4th|1968", "1968-07-04"),
        ("policy", "K B E|K B E 1234", "KBE1234"),
    ],
)
def test_pieces_are_joined(slot, pieces, value):
    *earlier, last = followed(FORMS[slot], slot, *pieces.split("|"))
    assert [belief.advice for belief in earlier] == [Request([slot], more=True)] * len(earlier)
    assert last.advice == Confirm({slot: value})


CONTACTS = [
    (f"{first}.{last}@example.com".lower(), f"{n + 1} {last} Street", f"(312) 555-{n + 100:04}")
    for n, (first, last, *_) in enumerate([("Dana", "Reyes"), *crowd(60)])
]
TYPES = {"email": "email", "address": "address", "phone": "phone"}


@pytest.mark.parametrize(
    ("slot", "own", "other"),
    [
        ("email", "dana dot reyes at example dot com", "omar dot haddad at example dot com"),
        ("address", "one Reyes St.", "1 Juniper Street"),
        ("phone", "+1 312 555 0100", "312 555 9876"),
    ],
)
def test_what_all_customers_share_is_no_evidence(slot, own, other):
    tracker = directory_tracker(CONTACTS, TYPES, "en-US")
    first = talk(tracker, (slot, own)).listings[0]
    assert (first.id, first.p > 0.9) == ("1", True)
    assert talk(tracker, (slot, other)).listings[0].p < 0.02
