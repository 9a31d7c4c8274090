"""Whole calls in raw text."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import decode_state, encode, encode_state
from belieftrack.limits import MAX_TEXT_LENGTH
from tests.calls import YES, chances, confirm, inform, request
from tests.speech import PEOPLE, crowd, directory_tracker, form_tracker, said, talk, understood

TRACKER = directory_tracker()


def test_near_misses_add_up_to_a_caller():
    belief = talk(TRACKER, ("postcode", "M K 0 0 5 that h"), ("first last", "uh Jeffrey O'Neal"))
    assert chances(belief)["1"] > 0.99


def test_a_stranger_ends_up_unlisted():
    turns = (
        ("postcode", "s w 1 a 2 a a"),
        ("first last", "John Pemberton"),
        ("born", "4 April 1950"),
    )
    assert talk(TRACKER, *turns).unlisted > 0.95


def test_a_namesake_does_not_become_a_customer_by_repeating_or_agreeing():
    name = ("first last", "Geoffrey O'Neill")
    once = talk(TRACKER, name)
    agreed = talk(TRACKER, name, name, (confirm(first="Geoffrey", last="O'Neill"), "yes"))
    parsed = {"interpretations": [{"acts": [YES], "p": 0.99}]}
    agreed_in_a_parse = talk(TRACKER, name, (confirm(last="O'Neill"), [], parsed))
    assert talk(TRACKER, name, name, name).unlisted > once.unlisted / 3
    for belief in (agreed, agreed_in_a_parse):
        assert belief.unlisted > once.unlisted / 30


def test_a_second_attempt_counts_for_less_than_the_first():
    def odds(*texts):
        state = None
        for number, text in enumerate(texts):
            state, _ = TRACKER.step(state, said(number, "account", text))
        heard, unheard = TRACKER.probabilities(state, [1, 4])
        return math.log(heard / unheard)

    one, other = odds("5 5 1 2 0"), odds("2 0 9 8 7")
    assert max(one, other) < odds("5 5 1 2 0", "2 0 9 8 7") < one + other


def test_a_yes_cannot_separate_names_that_sound_alike_but_spelling_can():
    turns = [("first last", "Shane Walsh"), (confirm(first="Shane"), "yes")]
    before, after = chances(talk(TRACKER, turns[0])), chances(talk(TRACKER, *turns))
    assert after["4"] / after["5"] == pytest.approx(before["4"] / before["5"])
    spell = [{"act": "request", "slots": ["first"], "spell": True}]
    assert talk(TRACKER, *turns, (spell, "s h a y n e")).listings[0].id == "5"


def test_spelling_settles_a_name_one_way_or_the_other():
    spell = [{"act": "request", "slots": ["last"], "spell": True}]
    settled = talk(TRACKER, ("first last", "John Smith"), (spell, "s m i t h"))
    assert chances(settled)["2"] > 100 * chances(settled)["3"]
    said_only = talk(TRACKER, ("last", "Walshe"))
    assert (
        talk(TRACKER, ("last", "Walshe"), (spell, "w a l s h e")).unlisted > 3 * said_only.unlisted
    )


@pytest.mark.parametrize("reply", ["no", "no, Smyth with a y", "no, Smith with a y", "not Smith"])
def test_a_correction_moves_the_belief(reply):
    belief = talk(TRACKER, ("first last", "John Smith"), (confirm(last="Smith"), reply))
    assert belief.listings[0].id == "3"
    assert belief.listings[0].p > belief.unlisted


BOTH_REPEATED = [{"act": "implicit_confirm", "values": {"first": "John", "last": "Smith"}}]


@pytest.mark.parametrize(
    ("system", "reply"),
    [
        ("postcode", "no, Smyth with a y"),
        ("postcode", "no, Smith with a y"),
        ("postcode", "no, you got my surname wrong, it's Smyth with a y"),
        ("born", "John Smyth with a y"),
        ("first", "sorry, it's Smyth with a y"),
        ("last", "Smith with a y"),
        ("", "no, Smyth with a y"),
        (confirm(first="John", last="Smith"), "no, Smyth with a y"),
        (confirm(postcode="BD7 1DP"), "no, Smyth with a y"),
        (confirm(first="John", last="Smith"), "no, with a y"),
        ([*BOTH_REPEATED, *request("postcode")], "no, with a y"),
    ],
)
def test_a_spelling_hint_corrects_a_name_whatever_was_asked(system, reply):
    assert chances(talk(TRACKER, ("first last", "John Smith"), (system, reply)))["3"] > 0.9


def test_a_yes_stands_beside_a_hint_on_another_slot():
    acts = understood(TRACKER, confirm(postcode="BD7 1DP"), "yes, and it's Smyth with a y")
    assert acts == {"answer": "yes", "last": "Smyth"}


def test_a_hint_outweighs_a_far_commoner_spelling():
    smiths = [(row[0], "Smith", *row[2:]) for row in crowd(60, seed=1)]
    tracker = directory_tracker(PEOPLE + smiths + crowd(400))
    belief = talk(tracker, ("first last", "John Smith"), ("postcode", "no, Smith with a y"))
    assert chances(belief)["3"] > 0.9


def test_a_hint_on_the_answer_leaves_other_slots_alone():
    turns = ("first", "John"), ("last", "Shayne with a y")
    assert "John" in [each.value for each in talk(TRACKER, *turns).concepts["first"].values]


def test_a_hint_respells_an_open_name():
    turns = ("name", "Smith"), (confirm(name="Smith"), "no, Smith with a y")
    concept = talk(form_tracker(name={"type": "name"}), *turns).concepts["name"]
    assert (concept.values[0].value, concept.values[0].p > 0.5) == ("Smyth", True)


def test_a_no_to_several_slots_rules_out_only_their_combination():
    both = confirm(first="John", last="Smith")
    assert talk(TRACKER, ("first", "John"), (both, "no")).listings[0].id == "3"


def test_a_row_with_an_empty_cell_is_not_ruled_out():
    belief = talk(TRACKER, ("first last", "Thomas Lee"), ("account", "9 0 0 1 9 0 0 1"))
    assert belief.listings[0].id == "7"
    assert belief.listings[0].p > 0.8


def test_a_value_that_the_index_misses_still_counts_for_a_contender():
    others = crowd(400)
    rivals = [(*row[:4], f"{row[4][:5]}987") for row in others[:60]]
    tracker = directory_tracker(rivals + others[60:] + PEOPLE)
    state, _ = tracker.step(None, said(0, "account", "9 8 7"))
    assert "55120987" not in state.tracks.evidence["account"].likelihood.named
    _, [belief] = tracker.step(state, said(1, "first", "John"))
    assert chances(belief)["402"] > 5 * chances(belief)["403"]


def test_two_views_of_one_utterance_count_once_and_neither_silences_the_other():
    def odds(texts, p, listing):
        parsed = {"interpretations": [{"acts": [inform(last="Lee")], "p": p}] if p else []}
        state, _ = TRACKER.step(None, said(0, "last", texts, **parsed))
        heard, unheard = TRACKER.probabilities(state, [listing, 100])
        return heard / unheard

    assert odds("Lee", 0.6, 6) == pytest.approx(max(odds("Lee", 0, 6), odds([], 0.6, 6)), rel=0.1)
    assert odds("O'Neill", 0.6, 0) > odds("O'Neill", 0, 0) / 5
    assert odds("O'Neill", 0.6, 6) > 50


def test_aliases_of_a_column():
    tracker = directory_tracker(first={"aliases": {"Thomas": ["Tommy"], "Nobody": ["Noddy"]}})
    assert talk(tracker, ("first", "Tommy")).listings[0].id == "7"


@pytest.mark.parametrize(
    ("score_type", "scores"),
    [("confidence", [0.9, 0.05]), ("probability", [0.9, 0.01]), ("log", [412.0, 405.5])],
)
def test_scores_weigh_the_entries(score_type, scores):
    def lead(nbest):
        p = chances(talk(TRACKER, ("account", nbest, {"score_type": score_type})))
        return p["2"] / p["3"]

    texts = [{"text": "55120987"}, {"text": "31415926"}]
    assert lead([t | {"score": s} for t, s in zip(texts, scores, strict=True)]) > 2 * lead(texts)


def test_an_empty_first_entry_does_not_spoil_the_list():
    assert talk(TRACKER, ("account", "|55120987")).listings[0].id == "2"


@pytest.mark.parametrize("aside", ["hold on please", "banana"])
def test_other_talk_favours_no_code(aside):
    before = chances(talk(TRACKER, ("first", "John")))
    after = chances(talk(TRACKER, ("first", "John"), ("postcode", aside)))
    assert after["2"] == after["3"] == pytest.approx(before["2"], rel=0.1)


CHANGING = directory_tracker(user={"goal_change": 0.1})
SMITH = ("first last", "John Smith"), ("postcode", "l s 2 9 j t"), ("born", "3 December 1984")


def test_a_goal_change_lets_new_text_win():
    turns = *SMITH, ("first last", "Geoffrey O'Neill")
    assert talk(TRACKER, *turns).listings[0].id == "2"
    assert chances(talk(CHANGING, *turns))["1"] > 0.9
    rest = ("postcode", "m k 0 5 z h"), ("born", "15 May 1971")
    assert talk(CHANGING, *turns, *rest).advice.listing == "1"


def test_text_that_agrees_is_no_sign_of_a_goal_change():
    for turns in (SMITH, (*SMITH, SMITH[0]), (SMITH[0], ("postcode", "no, Smyth with a y"))):
        fixed, changing = (talk(tracker, *turns).listings[0] for tracker in (TRACKER, CHANGING))
        assert (changing.id, changing.p) == (fixed.id, pytest.approx(fixed.p, abs=0.01))


def test_text_fades_to_the_prior_until_it_is_said_again():
    name, waiting = ("first last", "Geoffrey O'Neill"), [("", "um")] * 60
    assert talk(CHANGING, name, *waiting).listings[0].p == pytest.approx(
        0.95 / 408 + 0.9**60, rel=0.1
    )
    assert chances(talk(CHANGING, name, *waiting, name))["1"] > 0.9


def test_a_restart_forgets_the_text():
    assert talk(TRACKER, ("last", "Walsh"), ([{"act": "restart"}], "um")).listings[0].p < 0.01


WORDS = (
    "no yes not sorry with a y double triple john smith 5 50 0 may thousand and : . - ł 语 \n at"
)
TEXTS = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join))
PROMPTS = st.sampled_from(
    ["", "first last", "postcode", "born", "account", "when size note", confirm(last="Smith")]
)
ENTRIES = st.fixed_dictionaries({"text": TEXTS, "score": st.none() | st.floats(-1e300, 1e300)})
FIELDS = st.fixed_dictionaries(
    {
        "score_type": st.sampled_from(["confidence", "probability", "log"]),
        "input": st.sampled_from(["speech", "speech", "dtmf"]),
    }
)
OTHERS = {"when": {"type": "time"}, "size": {"type": "number", "values": ["5"]}, "note": {}}
MIXED, *_ = TRACKERS = [
    directory_tracker(user={"goal_change": p}, **OTHERS) for p in (0, 0.3, 0.99)
]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(PROMPTS, st.lists(ENTRIES, max_size=3), FIELDS), max_size=4),
    st.sampled_from(TRACKERS),
)
def test_any_text_gives_a_distribution_that_survives_a_restore(turns, tracker):
    kept = restored = None
    for number, (system, nbest, fields) in enumerate(turns):
        event = said(number, system, nbest, **fields)
        kept, [belief] = tracker.step(kept, event)
        restored, again = tracker.step(restored and decode_state(encode_state(restored)), event)
        assert encode(again) == encode([belief])
        total = sum(tracker.probabilities(kept, range(len(tracker.domain.directory))))
        assert total + belief.unlisted == pytest.approx(1)


@pytest.mark.parametrize("word", ["a ", "triple 9 ", "million ", "\ufdfa", "9", "john "])
def test_state_stays_small_under_the_longest_lists(word):
    state = None
    for number in range(12):
        text = (f"{number} " + word * MAX_TEXT_LENGTH)[:MAX_TEXT_LENGTH]
        slots = "first last postcode born account when size note"
        state, _ = MIXED.step(state, said(number, slots, [{"text": text}] * 40))
    assert len(encode_state(state)) < 100_000
