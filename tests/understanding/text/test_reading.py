"""What one utterance is understood to say."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.calls import confirm
from tests.speech import directory_tracker, form_tracker, understood

CUSTOMERS = directory_tracker()
REASONS = {
    "values": ["billing", "outage", "moving house"],
    "aliases": {"outage": ["power cut", "no electricity"], "billing": ["my bill"]},
}
FORM = form_tracker(
    reason=REASONS,
    guests={"type": "number", "values": [str(n) for n in range(1, 31)]},
    table={"type": "time", "values": ["12:00", "07:30", "7:30 pm", "19:45", "20:00"]},
)


def open_value(kind, text, language="en", **fields):
    return understood(form_tracker(language, it={"type": kind}), "it", text, **fields).get("it")


@pytest.mark.parametrize(
    ("slots", "text", "expected"),
    [
        ("first last", "uh it's Jeoffrey O'Neill", {"first": "Geoffrey", "last": "O'Neill"}),
        ("first last", "my name is zoe garcia lopez", {"first": "Zoë", "last": "García-López"}),
        ("first last", "Thomas Lee", {"first": "Thomas", "last": "Lee"}),
        ("first last", "Lee Thomas", {"first": "Lee", "last": "Thomas"}),
        ("last first", "Lee, Thomas", {"first": "Thomas", "last": "Lee"}),
        ("last", "o kneel", {"last": "O'Neill"}),
        ("last", "S M Y T H", {"last": "Smyth"}),
        ("last", "sierra mike yankee tango hotel", {"last": "Smyth"}),
        ("last", "s as in sugar m for mother y t h", {"last": "Smyth"}),
        ("last", "o apostrophe n e i double l", {"last": "O'Neill"}),
        ("last", "Smith with a y", {"last": "Smyth"}),
        ("last", "not Smith, Walsh", {"last": "Walsh", "not": "Smith"}),
        ("last", "Smith sorry I mean Walsh", {"last": "Walsh"}),
        ("first", "Shane without a y", {"first": "Shane"}),
        ("postcode", "M K 0 5 that h", {"postcode": "MK0 5ZH"}),
        ("postcode", "em kay oh five zed aitch", {"postcode": "MK0 5ZH"}),
        ("postcode", "why oh ten five double d", {"postcode": "YO10 5DD"}),
        ("postcode", "my postcode is lima sierra to 9 juliet tango", {"postcode": "LS2 9JT"}),
        ("postcode", "s 2 9 j t", {"postcode": "LS2 9JT"}),
        ("born", "15th of the 5th 1971", {"born": "1971-05-15"}),
        ("born", "May the fifteenth nineteen seventy one", {"born": "1971-05-15"}),
        ("born", "fifteen oh five seventy one", {"born": "1971-05-15"}),
        ("born", "5/15/1971", {"born": "1971-05-15"}),
        ("born", "9th of January 2000 and 1", {"born": "2001-01-09"}),
        ("born", "15 May 1970 1", {"born": "1971-05-15"}),
        ("account", "oh seven seven double four twenty three one", {"account": "07744231"}),
        ("account", "5512-0987", {"account": "55120987"}),
        ("account", "550 1 20 987", {"account": "55120987"}),
        ("last", "Walsh, born 21 July 1990", {"last": "Walsh", "born": "1990-07-21"}),
        ("postcode", "I'm Geoffrey O'Neill", {"first": "Geoffrey", "last": "O'Neill"}),
        ("", "this is Geoffrey at c b 2 1 t n", {"first": "Geoffrey", "postcode": "CB2 1TN"}),
        ("first", "Thomas", {"first": "Thomas"}),
        ("last", "hang on a moment", {}),
        ("", "um", {}),
    ],
)
def test_values_in_a_directory(slots, text, expected):
    assert understood(CUSTOMERS, slots, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yeah that's right", {"answer": "yes"}),
        ("that's not right", {"answer": "no"}),
        ("no", {"answer": "no"}),
        ("no problem", {}),
        ("no, Smyth with a y", {"answer": "no", "last": "Smyth"}),
        ("no, with a y", {"answer": "no", "last": "Smyth"}),
        ("no it's Walsh", {"answer": "no", "last": "Walsh"}),
        ("yes and it's l s 2 9 j t", {"answer": "yes", "postcode": "LS2 9JT"}),
    ],
)
def test_answers_to_a_confirmation(text, expected):
    assert understood(CUSTOMERS, confirm(last="Smith"), text) == expected


@pytest.mark.parametrize(
    ("slots", "text", "expected"),
    [
        ("reason", "we've had a power cut", {"reason": "outage"}),
        ("", "I have a question about my bill", {"reason": "billing"}),
        ("reason", "I'm moving houses", {"reason": "moving house"}),
        ("", "I don't want billing", {"not": "billing"}),
        ("", "could you hold the line", {}),
        ("guests", "twenty three of us", {"guests": "23"}),
        ("guests", "two", {"guests": "2"}),
        ("table", "half past seven in the evening", {"table": "7:30 pm"}),
        ("table", "7:30 a.m.", {"table": "07:30"}),
        ("table", "noon", {"table": "12:00"}),
        ("guests table", "four people at quarter to eight", {"guests": "4", "table": "19:45"}),
        ("", "for six guests at eight", {"guests": "6", "table": "20:00"}),
    ],
)
def test_listed_values(slots, text, expected):
    assert understood(FORM, slots, text) == expected


def test_a_choice_by_position():
    choice = [{"act": "choose", "slot": "reason", "options": ["billing", "outage"]}]
    assert understood(FORM, choice, "the second one please") == {"reason": "outage"}


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("digits", "it's oh seven double four twenty three", "074423"),
        ("digits", "triple 5 0199", "5550199"),
        ("digits", "\u0660\u0667\u0667", "077"),
        ("code", "my code is alpha bravo 12 zed", "AB12Z"),
        ("name", "uh my name is Maria Keller", "Maria Keller"),
        ("name", "k e double l e r", "Keller"),
        ("phrase", "um it's a broken tap please", "broken tap"),
        ("number", "one hundred and twenty thousand five hundred and six", "120506"),
        ("number", "about 1,250.50", "1250.5"),
        ("number", "minus three point one four", "-3.14"),
        ("date", "the twenty first of March two thousand and nine", "2009-03-21"),
        ("date", "October 22nd, 1979", "1979-10-22"),
        ("date", "1979-10-22", "1979-10-22"),
        ("date", "the second of June", "--06-02"),
        ("date", "31st of February 1990", None),
        ("time", "ten to nine in the morning", "08:50"),
        ("time", "seven oh five pm", "19:05"),
        ("time", "12 am", "00:00"),
        ("time", "eighteen thirty", "18:30"),
        ("time", "quarter to twelve in the morning", "11:45"),
        ("time", "ten to twelve at night", "23:50"),
        ("time", "two at night", "02:00"),
        ("time", "three pm, no sorry, nine am", "09:00"),
        ("time", "in the evening, at nine", "21:00"),
        ("time", "good morning, three o'clock please", "15:00"),
        ("time", "five pm, not six pm", "17:00"),
        ("number", "point five", "0.5"),
        ("number", "three, not two", "3"),
        ("digits", "one two three, sorry, one two four", "124"),
        ("digits", "07700 900123, no sorry, 124", "07700900124"),
        ("digits", "4471, not 4417", "4471"),
        ("name", "it's Mary, not Marie", "Mary"),
        ("name", "yes, John Smith", "John Smith"),
        ("phrase", "boiler not working", "boiler not working"),
    ],
)
def test_open_values(kind, text, expected):
    assert open_value(kind, text) == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("digits", "mój kod to zero pięć dziewięćset osiemdziesiąt jeden", "05981"),
        (
            "date",
            "dwudziestego trzeciego maja tysiąc dziewięćset siedemdziesiątego pierwszego roku",
            "1971-05-23",
        ),
        ("date", "trzeci lutego dwa tysiące piątego", "2005-02-03"),
        ("time", "wpół do ósmej wieczorem", "19:30"),
        ("time", "za kwadrans dziesiąta rano", "09:45"),
        ("time", "o jedenastej w nocy", "23:00"),
        ("time", "o piętnastej trzydzieści", "15:30"),
        ("number", "dwa tysiące trzysta cztery", "2304"),
    ],
)
def test_polish(kind, text, expected):
    assert open_value(kind, text, "pl") == expected


def test_polish_names_and_answers():
    names = form_tracker("pl", last={"type": "name", "values": ["Żurek", "Wójcik", "Łoś", "Nowak"]})
    assert understood(names, "last", "nazywam się Rzórek") == {"last": "Żurek"}
    assert understood(names, "last", "wu u z kreską jot ce i ka") == {"last": "Wójcik"}
    assert understood(names, confirm(last="Nowak"), "nie, Los") == {"answer": "no", "last": "Łoś"}


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)), st.data())
def test_written_dates_come_back(date, data):
    form = data.draw(st.sampled_from(["%d %B %Y", "%B %d, %Y", "%d/%m/%Y", "%d%m%Y", "%Y-%m-%d"]))
    assert open_value("date", date.strftime(form)) == date.isoformat()


def test_the_region_orders_a_date_of_numbers():
    assert open_value("date", "3/12/1984", "en-GB") == "1984-12-03"
    assert open_value("date", "3/12/1984", "en-US") == "1984-03-12"


@pytest.mark.parametrize(
    ("slot", "keys", "expected"),
    [
        ("account", "0 7744231#", "07744231"),
        ("born", "15051971", "1971-05-15"),
        ("postcode", "572958", "LS2 9JT"),
        ("last", "92574", "Walsh"),
    ],
)
def test_keypad(slot, keys, expected):
    assert understood(CUSTOMERS, slot, keys, input="dtmf") == {slot: expected}


def test_a_listed_value_is_kept_though_it_reads_as_a_non_answer():
    tracker = form_tracker(it={"values": ["agree", "don't know"]})
    assert understood(tracker, "it", "I don't know") == {"it": "don't know"}
