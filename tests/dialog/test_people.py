"""Households, context and verification, on a directory as a CRM holds it."""

import csv
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import Domain, EventError, Tracker, decode_state, encode, encode_state
from belieftrack.errors import DomainError
from belieftrack.messages import Accept, GiveUp, Request
from tests.calls import chances, confirm, inform, play, request
from tests.speech import crowd, followed, said, talk

HEADER = "id,first,goes_by,last,maiden,born,zip,mobile,home,pin,orders,branch"
PEOPLE = """
mother,Irene,,Novak,Lindgren,1979-04-12,60614,(312) 555-0111,312.555.0100,4410,,East
son,Oscar,,Novak,,2012-08-30,60614,,+1 312 555 0100,9071,,East
senior,Victor,,Amato Sr.,,1951-02-02,30309-4417,404-555-0177,,5523,AB1234; CD5678;EF9012,West
double,Lucia,,Ortega Marin,,1988-10-05,2139,6175550123,,7786,,West
formal,Margaret,Greta,de la Rosa,,1960-06-17,98101,206-555-0150,,1298,,East
east,Paul,,Weaver,,1970-01-20,10001,212-555-0101,,3345,,East
west,Paul,,Weaver,,1985-09-09,94110,415-555-0102,,8802,,West
"""
DOMAIN = """
language = "en-US"
directory = { source = "people.csv", id = "id" }
advice = { hints = true, questions = [["first", "last"], ["born"], ["zip"], ["pin"]] }
[slots]
first = { columns = ["first", "goes_by"], type = "name" }
last = { columns = ["last", "maiden"], type = "name" }
born = { column = "born", type = "date" }
zip = { column = "zip", type = "digits" }
phone = { columns = ["mobile", "home"], type = "phone" }
pin = { column = "pin", type = "digits", secret = true }
order = { column = "orders", separator = ";", type = "code" }
branch = { column = "branch" }
"""
VERIFY = '[verify]\nslots = ["born", "zip", "pin"]\nneed = 2\n'
IRENE = ("first last", "Irene Novak")
RESTART = [{"act": "restart"}], []
UNVERIFIED = GiveUp("unverified")


def load(folder, domain):
    rng = random.Random(0)
    with (folder / "people.csv").open("w", newline="") as file:
        file.write(HEADER + PEOPLE)
        for n, (first, last, _, born, digits) in enumerate(crowd(1_000)):
            phone, branch = f"773555{n:04}", rng.choice(["East", "West"])
            cells = [f"c{n}", first, "", last, "", born, f"7{digits[:4]}", phone, "", digits[4:]]
            csv.writer(file, lineterminator="\n").writerow([*cells, f"Z{n}", branch])
    (folder / "domain.toml").write_text(domain)
    return Tracker(Domain.load(folder / "domain.toml"))


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return load(tmp_path_factory.mktemp("clinic"), DOMAIN)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    return load(tmp_path_factory.mktemp("guarded"), DOMAIN + VERIFY)


def with_context(**context):
    return {"context": context}


@pytest.mark.parametrize(
    ("slots", "text", "listing"),
    [
        ("first last", "Irene Lindgren", "mother"),
        ("first last", "Victor Amato", "senior"),
        ("first last", "Lucia Ortega", "double"),
        ("first last", "Lucia Marin", "double"),
        ("first last", "Lucia Ortega Marin", "double"),
        ("first last", "Greta de la Rosa", "formal"),
        ("first last", "Peggy Rosa", "formal"),
        ("order", "C D 5 6 7 8", "senior"),
        ("zip", "30309", "senior"),
        ("zip", "02139", "double"),
        ("zip", "98101-2200", "formal"),
        ("phone", "three one two five five five oh one one one", "mother"),
    ],
)
def test_a_listing_answers_to_each_of_its_forms(clinic, slots, text, listing):
    belief = talk(clinic, (slots, text))
    assert belief.listings[0].id == listing
    assert belief.listings[0].p > 0.8
    assert len({each.id for each in belief.listings}) == len(belief.listings)


def test_forms_do_not_change_a_listings_prior(clinic):
    directory = clinic.domain.directory
    assert directory.listings == 1_007 < len(directory)
    rows = [directory.rows_of(listing)[0] for listing in ("senior", "mother", "east")]
    assert clinic.probabilities(None, rows) == pytest.approx([0.95 / 1_007] * 3)
    assert directory.row_values(rows[1])["last"] == "Novak"


def test_a_parse_finds_a_further_form_too(clinic):
    _, belief = play(clinic, [(request("last"), (0.99, inform(last="Lindgren")))])
    assert belief.listings[0].id == "mother"


@pytest.mark.parametrize(
    "number", ["+13125550100", "(312) 555-0100", "sip:3125550100@10.1.1.1:5060"]
)
def test_caller_id_points_to_the_household_and_accepts_nobody(clinic, number):
    belief = talk(clinic, ([], [], with_context(caller_id=number)))
    assert {listing.id for listing in belief.listings[:2]} == {"mother", "son"}
    assert 0.8 < sum(listing.p for listing in belief.listings[:2]) < 0.99
    assert (belief.advice.slots[:1] != [], belief.concepts) == (True, {})


@pytest.mark.parametrize("number", ["anonymous", "", "+442079460000", "+13125550100"])
def test_a_caller_is_found_from_any_telephone(clinic, number):
    belief = talk(clinic, ("first last", "Victor Amato", with_context(caller_id=number)))
    assert belief.advice == Accept("senior")


def test_context_holds_through_a_restart_until_it_is_taken_back(clinic):
    opening = [], [], with_context(known={"branch": "west"})
    again = [{"act": "restart"}, *request("first", "last")], "Paul Weaver"
    assert chances(talk(clinic, opening, IRENE, again))["west"] > 0.99
    undone = talk(
        clinic, opening, ("first last", "Paul Weaver", with_context(known={"branch": ""}))
    )
    assert chances(undone)["west"] == pytest.approx(chances(undone)["east"])


def test_a_known_slot_must_be_the_domains(clinic):
    with pytest.raises(EventError, match=r"context\.known"):
        talk(clinic, ([], [], with_context(known={"site": "west"})))


def test_a_claim_parts_namesakes_and_admits_no_other_listing(clinic):
    claim = with_context(claimed="west", caller_id="415-555-0102")
    assert 0.8 < chances(talk(clinic, ([], [], claim)))["west"] < 0.99
    assert talk(clinic, ("first last", "Paul Weaver", claim)).advice == Accept("west")
    assert talk(clinic, (*IRENE, claim), ("born", "April 12 1979")).advice == UNVERIFIED


@pytest.mark.parametrize(
    "texts",
    [
        ["Irene Novak here, I'm ringing about my son Oscar"],
        ["I'm calling on behalf of Oscar Novak, my name is Irene Novak"],
        ["it's for my little boy", "Oscar Novak"],
        ["This is Irene Novak, I'm his mother", "Oscar"],
    ],
)
def test_a_call_about_someone_else_is_about_them(clinic, texts):
    context = with_context(caller_id="312-555-0111")
    *earlier, last = followed(clinic, "first last", *texts, "August 30th 2012", **context)
    assert "for_other" in earlier[0].signals
    assert earlier[-1].advice == Request(["born"])
    assert last.advice == Accept("son")


def test_the_callers_own_name_is_forgotten_when_the_call_is_for_another(clinic):
    belief = talk(clinic, IRENE, ("born", "oh, this is for my daughter"))
    assert belief.advice == Request(["first", "last"])
    assert chances(belief)["mother"] == pytest.approx(chances(belief)["son"], rel=0.7)


@pytest.mark.parametrize(
    ("name", "born"),
    [("Victor Amato Junior", "May 6th 1980"), ("calling for my daughter Ivy Novak", "8/30/2012")],
)
def test_a_relative_who_is_in_no_row_is_not_taken_for_one_who_is(clinic, name, born):
    beliefs = followed(clinic, "first last", name, born)
    assert not any(isinstance(belief.advice, Accept) for belief in beliefs)


@pytest.mark.parametrize("text", ["Irene Novak. My son has a rash.", "Irene Novak, Oscar's mom"])
def test_a_name_beside_talk_of_a_relative_is_not_enough(clinic, text):
    assert isinstance(talk(clinic, ("first last", text)).advice, Request)


def test_the_year_of_a_birthday_may_follow(guarded):
    _, half, *_, last = followed(guarded, "first last", "Irene Novak", "April 12", "1979", "60614")
    assert (half.advice, last.advice.listing) == (Request(["born"], more=True), "mother")


def test_enough_slots_verify(guarded):
    *earlier, last = followed(guarded, "first last", "Irene Novak", "April 12, 1979", "60614")
    assert [belief.advice for belief in earlier] == [Request(["born"]), Request(["zip"])]
    assert last.advice == Accept("mother", verified=["born", "zip"])


def test_a_customer_who_has_moved_is_verified_by_the_rest(guarded):
    last = followed(guarded, "first last", "Irene Novak", "April 12, 1979", "53703", "4410")[-1]
    assert last.advice == Accept("mother", verified=["born", "pin"])


@pytest.mark.parametrize(
    "turns",
    [
        [("born", "April 13, 1979")],
        [("born", "April 12")],
        [("pin", "4411")],
        [("pin", "441")],
        [("pin", "1234 or 4410")],
        [("born", "April 12, 1979 or 80")],
        [("pin", "1234 4410 7777")],
        [("pin", "1234"), ("pin", "1234"), ("pin", "4410")],
        [("first", "Irene 1234 4410 7777")],
        [(confirm(born="1979-04-12"), "yes")],
        [([{"act": "choose", "slot": "pin", "options": ["4410", "1980"]}], "the first")],
        [("pin", "1"), ("pin", "2222"), RESTART, IRENE, ("zip", "60614"), ("pin", "4410")],
    ],
)
def test_what_does_not_verify(guarded, turns):
    assert not isinstance(talk(guarded, IRENE, ("zip", "60614"), *turns).advice, Accept)


def test_a_twin_is_not_verified(guarded):
    texts = "Agnes Novak", "April 12, 1979", "60614", "6262", "A G N E S, N O V A K"
    assert not any(isinstance(b.advice, Accept) for b in followed(guarded, "first last", *texts))


def test_a_slip_may_be_put_right(guarded):
    for turns in [("pin", "4401, sorry, 4410")], [("pin", "4470"), ("pin", "4410")]:
        assert talk(guarded, IRENE, ("zip", "60614"), *turns).advice.verified == ["zip", "pin"]


WRONG = {
    "born": ["March 3rd 1990", "April 13 1979", "I don't know", "", "July 4th"],
    "zip": ["60614", "11111", "60615", "no idea", "hang on"],
    "pin": ["1111", "4411", "I don't have it", "1111 or 2222"],
}


@given(st.fixed_dictionaries({slot: st.sampled_from(texts) for slot, texts in WRONG.items()}))
@settings(max_examples=40)
def test_a_stranger_hears_what_an_impostor_hears(guarded, answers):
    def questions(name):
        state, asked = None, [Request(["first", "last"])]
        while isinstance(asked[-1], Request):
            text = answers.get(asked[-1].slots[0], name)
            state, [belief] = guarded.step(state, said(len(asked) - 1, asked[-1:], text))
            state = decode_state(encode_state(state))
            asked.append(belief.advice)
        return asked

    assert questions("Irene Novak") == questions("Bartholomew Quigley")
    assert questions("Irene Novak")[-1] == UNVERIFIED


def test_secrets_are_in_no_belief_and_nothing_that_verifies_is_hinted(clinic, guarded):
    turns = [("last", "Novak"), ("pin", "4410|4470"), ("pin", "9071"), ("zip", "")]
    for tracker in (clinic, guarded):
        state = None
        for number, turn in enumerate(turns):
            state, [belief] = tracker.step(state, said(number, *turn))
            published = encode([belief, [each.partition for each in tracker.tree(state)]]).decode()
            assert not any(f'"{pin}"' in published for pin in ("4410", "4470", "9071"))
    belief = talk(guarded, ("zip", "60614"), IRENE)
    assert (belief.advice, belief.hints) == (Request(["born"]), [])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ('[verify]\nslots = ["born"]\nneed = 2', "need"),
        ('[verify]\nslots = ["height"]', "verify"),
        ('cvv = { type = "digits", secret = true }', "secret"),
        ('town = { column = "branch", columns = ["zip", "branch"] }', "columns"),
        ('town = { columns = ["branch", "city"] }', "city"),
    ],
)
def test_a_faulty_domain_is_refused(tmp_path, more, cause):
    with pytest.raises(DomainError, match=cause):
        load(tmp_path, DOMAIN + more)


def test_a_second_wrong_guess_does_not_explain_the_first_away(clinic):
    belief = talk(clinic, IRENE, ("born", "April 23, 1964"), ("born", "August 12, 1992"))
    assert belief.agreement["born"] == "differs"


def test_a_name_that_sounds_the_same_agrees_until_it_is_spelled(clinic):
    heard = ("first last", "Viktor Amato")
    assert talk(clinic, heard).agreement["first"] == "same"
    spelling = [{"act": "request", "slots": ["first"], "spell": True}]
    assert talk(clinic, heard, (spelling, "V I K T O R")).agreement["first"] != "same"


@pytest.mark.parametrize("year", range(1901, 2000, 10))
def test_a_clear_other_year_differs_whichever_digits_are_often_confused(clinic, year):
    heard = [{"text": f"February 2, {year}", "score": 0.9}]
    belief = talk(clinic, ("first last", "Victor Amato"), ("born", heard))
    assert belief.agreement["born"] == ("same" if year == 1951 else "differs")
