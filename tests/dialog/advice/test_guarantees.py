"""What holds whatever the caller says."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from belieftrack import Domain, Tracker
from belieftrack.dialog.state import decode_state, encode_state
from belieftrack.domain.spec import AdviceSpec
from belieftrack.messages import (
    Accept,
    Affirm,
    AsrResult,
    Confirm,
    GiveUp,
    Hypothesis,
    Inform,
    Interpretation,
    Negate,
    Request,
)
from belieftrack.offline.closed_loop import opening
from belieftrack.offline.simulate import Callers, Noise, Recogniser, generate_domain
from tests.calls import tracker_of

# Each surname implies its city, and some callers' words are only near a stored value.
ROWS = [
    ("Ann", "Hartley", "Leeds"),
    ("Ann", "Harvey", "Leeds"),
    ("Anne", "Smith", "York"),
    ("Anne", "Smyth", "York"),
    ("Bob", "Jones", ""),
    ("Cy", "Twin", "Hull"),
    ("Cy", "Twin", "Hull"),
]
WORDS = {
    "first": ["Ann", "Anne", "Bob", "Cy", "Anna"],
    "last": ["Hartley", "Hartly", "Harvey", "Harvy", "Smith", "Smyth", "Jones", "Twin"],
    "city": ["Leeds", "Leads", "York", "Hull"],
    "reason": ["billing", "outage"],
    "day": ["Monday", "Tuesday"],
    "start": ["10:00", "afternoon"],
}
STORED = ("first", "last", "city")
NAMES = {slot: {"column": slot, "type": "name"} for slot in STORED}
ROOMS = Path(__file__).parents[3] / "examples/rooms/domain.toml"


@pytest.fixture(scope="module", params=["directory", "both", "partition class"])
def tracker(request):
    if request.param == "partition class":
        return Tracker(Domain.load(ROOMS))
    alone = {"reason": {"values": WORDS["reason"]}} if request.param == "both" else {}
    return tracker_of(ROWS, STORED, unlisted=0.05, alone=NAMES | alone)


def answers(tracker, question):
    """Lists of up to three entries: mostly to the point, or else about another slot."""
    asked = question.slots if isinstance(question, Request) else None
    slots = st.sampled_from([[slot] for slot in tracker.domain.spec.slots])
    informs = (st.just(asked) | st.just(asked) | slots if asked else slots).flatmap(
        lambda chosen: st.fixed_dictionaries({s: st.sampled_from(WORDS[s]) for s in chosen})
    )
    acts = (
        informs.map(Inform)
        if asked
        else informs.map(Inform) | st.sampled_from([Affirm(), Negate()])
    )
    return st.lists(acts, max_size=3)


def words(act):
    return (
        " ".join(act.values.values())
        if isinstance(act, Inform)
        else {Affirm: "yes", Negate: "no"}[type(act)]
    )


def follow(tracker, data, text):
    """Each belief of a call that follows the advice, with the turn's entries."""
    state, advice = None, opening(tracker)
    while isinstance(advice, Request | Confirm):
        acts, top = (
            data.draw(answers(tracker, advice)),
            data.draw(st.sampled_from([0.9, 0.6, 0.99])),
        )
        result = AsrResult("c", state.applied if state else 0, system=[advice])
        if text:
            result = replace(result, nbest=[Hypothesis(words(act)) for act in acts])
        else:
            scores = top, (1 - top) * 0.7, (1 - top) * 0.2
            result = replace(
                result, interpretations=[*map(Interpretation, [[a] for a in acts], scores)]
            )
        state, [belief] = tracker.step(state and decode_state(encode_state(state)), result)
        advice = belief.advice.then if isinstance(belief.advice, Accept) else belief.advice
        yield belief, advice, acts


@pytest.mark.parametrize("text", [False, True])
@settings(max_examples=60)
@given(data=st.data())
def test_a_call_ends_and_only_the_callers_own_words_are_read_back(tracker, text, data):
    slots, stored, said = tracker.domain.spec.slots, tracker.domain.spec.listed_slots, set()
    for belief, advice, acts in follow(tracker, data, text):
        # Five attempts at each slot, and two confirms after each.
        assert belief.version <= 15 * len(slots)
        given_ = [act.values for act in (acts[:1] if text else acts) if isinstance(act, Inform)]
        said |= {value for values in given_ for value in values.values()}
        if isinstance(advice, Confirm):
            assert {v for slot, v in advice.values.items() if slot in stored or not text} <= said
        if isinstance(belief.advice, Accept):
            assert not belief.advice.values.keys() & stored.keys()
            if stored:
                assert belief.listings[0].id == belief.advice.listing
                assert belief.listings[0].p >= 0.99
    assert isinstance(belief.advice, Accept | GiveUp)


def test_wrong_accepts_stay_within_the_risk_with_a_tenth_of_callers_strangers():
    domain, risk, calls = generate_domain(300), 0.05, 1_500
    tracker = Tracker(Domain(replace(domain.spec, advice=AdviceSpec(risk)), domain.directory))
    rng, endings = np.random.default_rng(0), Counter()
    callers, recogniser = Callers(domain, rng, strangers=0.1), Recogniser(domain, rng, Noise(5))
    for _ in range(calls):
        caller, state, advice = callers.draw(), None, Request(["city"])
        while isinstance(advice, Request | Confirm):
            result = recogniser.hear("c", state.applied if state else 0, caller.answer([advice]))
            state, [belief] = tracker.step(state, replace(result, system=[advice]))
            advice = belief.advice
        endings[advice.listing == caller.listing if isinstance(advice, Accept) else None] += 1
    assert endings[False] <= risk * calls
    assert endings[True] >= 0.85 * calls


@pytest.mark.parametrize("p", [0.3, 0.6, 0.9])
@pytest.mark.parametrize("last", ["Hartley", "Smith", "Twin"])
def test_a_call_ends_if_the_caller_only_ever_repeats_the_values(tracker, last, p):
    values = {slot: choices[0] for slot, choices in WORDS.items()} | {"last": last}
    rivals = {slot: choices[1] for slot, choices in WORDS.items()} | {"last": "Harvey"}
    state, advice = None, opening(tracker)
    for turn in range(15 * len(tracker.domain.spec.slots)):
        slots = advice.slots if isinstance(advice, Request) else advice.values
        entries = [
            Interpretation([Inform({slot: each[slot] for slot in slots})], share)
            for each, share in ((values, p * 0.51), (rivals, p * 0.49))
        ]
        result = AsrResult("c", turn, interpretations=entries, system=[advice])
        state, [belief] = tracker.step(state, result)
        advice = belief.advice.then if isinstance(belief.advice, Accept) else belief.advice
        if not isinstance(advice, Request | Confirm):
            break
    assert not isinstance(advice, Request | Confirm)
