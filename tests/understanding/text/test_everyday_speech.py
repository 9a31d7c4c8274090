"""Refusals, non-answers, telephone numbers and amounts, as callers really say them."""

import pytest

from tests.calls import confirm
from tests.speech import directory_tracker, form_tracker, talk, understood

LANGUAGES = ("en", "pl")
OPEN = {kind: {"type": kind} for kind in ("name", "digits", "code", "date", "time", "number")}
FORMS = {language: form_tracker(language, **OPEN) for language in LANGUAGES}
CUSTOMERS = {language: directory_tracker(language=language) for language in LANGUAGES}


def cases(**by_language):
    return [(tag, *case) for tag, table in by_language.items() for case in table.items()]


@pytest.mark.parametrize(
    ("language", "texts", "answer"),
    cases(
        en={
            "absolutely not|of course not|yeah no|yeah no that's wrong|not exactly": "no",
            "I don't think that's right|yes sorry no it's Walsh|no I don't know him": "no",
            "yes, not a problem|why not|yes no problem": "yes",
            "yes nothing wrong|hang on, yes|absolutely": "yes",
            "no idea|I'm not sure": "no",
            "no problem": None,
        },
        pl={
            "oczywiście, że nie|tak, nie|no nie|tak, znaczy nie": "no",
            "czemu nie|tak, nie ma problemu|no tak": "yes",
            "nie wiem|nie pamiętam": "no",
            "nie rozumiem": None,
        },
    ),
)
def test_yes_and_no(language, texts, answer):
    for text in texts.split("|"):
        heard = understood(CUSTOMERS[language], confirm(last="Smith"), text)
        assert heard.get("answer") == answer, text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "I don't know|I don't no"),
        ("en", "no sorry I don't know my account number"),
        ("en", "I don't have it with me"),
        ("en", "sorry what was that"),
        ("en", "hang on one second"),
        ("en", "sorry can you repeat that"),
        ("en", "one moment please"),
        ("pl", "nie wiem"),
        ("pl", "nie mam tego przy sobie"),
        ("pl", "przepraszam, czy może pani powtórzyć"),
        ("pl", "jedną chwileczkę proszę"),
    ],
)
def test_a_non_answer_is_silence(language, text):
    for slot in OPEN:
        assert understood(FORMS[language], slot, text) == {}
    for slot in ("last", "postcode", "born", "account"):
        belief, silent = (talk(CUSTOMERS[language], (slot, each)) for each in (text, []))
        assert belief.unlisted == silent.unlisted


@pytest.mark.parametrize("text", ["forgot my password", "cant find my order", "lost my way"])
def test_a_reason_for_calling_is_no_non_answer(text):
    assert understood(form_tracker(reason={"type": "phrase"}), "reason", f"I {text}") == {
        "reason": text
    }


def test_talk_without_digits_says_nothing_of_a_number():
    belief, silent = (talk(CUSTOMERS["en"], ("account", t)) for t in ("oh I left it at home", []))
    assert belief.unlisted == silent.unlisted


@pytest.mark.parametrize(
    ("language", "slot", "text", "value"),
    [
        ("en", "name", "hang on a second it's Maria Keller", "Maria Keller"),
        ("en", "name", "Holden Waite", "Holden Waite"),
        ("en", "name", "Pardon", None),
        ("en", "date", "let me think, the twenty second of May 1971", "1971-05-22"),
        ("en", "date", "one second nineteen eighty", "1980-02-01"),
        ("en", "digits", "oh eight hundred one two three four five six", "0800123456"),
        ("en", "digits", "oh seven seven double oh nine hundred one two three", "07700900123"),
        ("en", "digits", "eight hundred and one two three", "80123"),
        ("en", "digits", "+44 (0)7700 900123", "07700900123"),
        ("en", "digits", "oh I see", None),
        ("en", "number", "one hundred five", "105"),
        ("en", "number", "two and a half thousand", "2500"),
        ("en", "number", "two point five million", "2500000"),
        ("en", "number", "1.25 thousand", "1250"),
        ("en", "number", "3 thousand", "3000"),
        ("en", "number", "+44", "44"),
        ("en", "number", "twenty five pounds fifty", "25.5"),
        ("en", "number", "twenty five, no, fifty", "50"),
        ("en", "number", "twenty five sorry fifty", "50"),
        ("pl", "name", "chwileczkę, Jan Czekaj", "Jan Czekaj"),
        ("pl", "digits", "osiemset jeden dwa trzy cztery pięć sześć", "800123456"),
        ("pl", "number", "dwa i pół tysiąca", "2500"),
        ("pl", "number", "półtora miliona", "1500000"),
        ("pl", "number", "dwadzieścia pięć złotych pięćdziesiąt", "25.5"),
    ],
)
def test_open_values(language, slot, text, value):
    assert understood(FORMS[language], slot, text).get(slot) == value


PHONES = ["07700 900123", "07700 900456", "+44 7700 900789", "601 234 567", "+48 601 234 890"]


@pytest.mark.parametrize(
    ("language", "text", "listing"),
    cases(
        en={
            "+44 7700 900123": "1",
            "plus four four seven seven double oh nine hundred one two three": "1",
            "07700 900789": "3",
            "oh it's oh seven seven double oh nine hundred seven eight nine": "3",
            "+447700900789": "3",
        },
        pl={"+48 601 234 567": "4", "601 234 890": "5"},
    ),
)
def test_a_telephone_number_is_the_same_from_abroad(language, text, listing):
    tracker = directory_tracker([(phone,) for phone in PHONES], {"phone": "digits"}, language)
    best = talk(tracker, ("phone", text)).listings[0]
    assert (best.id, best.p > 0.8) == (listing, True)
