"""The four rules of docs/evidence.md, over text, parses and their mixtures."""

from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import decode_event, encode
from belieftrack.messages import Accept
from tests.calls import inform
from tests.evidence import oracle
from tests.speech import PEOPLE, TYPES, crowd, directory_tracker, turn_of

SLOTS = ["first", "last", "postcode", "born", "account"]
# No more rows than a belief lists, so that nothing is left out of the head.
FEW = [PEOPLE[number] for number in (0, 1, 3, 5, 7)]
SMALL, LARGE = directory_tracker(FEW), directory_tracker(FEW + crowd(400))
COMPLETE = directory_tracker(FEW, unlisted=0)
ROWS = [dict(zip(TYPES, row, strict=True)) for row in FEW]
VALUES = {slot: [row[slot] for row in ROWS] for slot in SLOTS}
STRANGER = dict(
    zip(TYPES, ("Bridget", "Kowalski", "TR26 4HX", "1939-08-26", "90807060"), strict=True)
)


class Said(NamedTuple):
    slot: str
    value: str
    source: str  # "text", "parse" or "both"
    score: float
    way: str = "speech"

    def fields(self):
        spelled = self.way == "spelled"
        fields = {"system": [{"act": "request", "slots": [self.slot], "spell": spelled}]}
        if self.way == "keyed":
            fields["input"] = "dtmf"
        if self.source != "parse":
            text = " ".join(filter(str.isalpha, self.value)) if spelled else self.value
            fields["nbest"] = [{"text": text, "score": self.score}]
        if self.source != "text":
            fields["interpretations"] = [
                {"acts": [inform(**{self.slot: self.value})], "p": self.score}
            ]
        return fields


def call(tracker, turns):
    state = belief = None
    for number, turn in enumerate(turns):
        fields = turn.fields() if isinstance(turn, Said) else turn
        event = {"type": "asr_result", "dialog_id": "c", "turn": number, **fields}
        state, [belief] = tracker.step(state, decode_event(encode(event)))
    return state, belief


def chances(tracker, turns):
    return tracker.probabilities(call(tracker, turns)[0], range(len(FEW)))


def closest_way(slot):
    return {"first": "spelled", "last": "spelled", "account": "keyed"}.get(slot, "speech")


@st.composite
def sayings(draw, slots=SLOTS, sources=("text", "parse", "both"), row=None, least=0.3):
    slot = draw(st.sampled_from(slots))
    value = draw(st.sampled_from(VALUES[slot])) if row is None else row[slot]
    way = draw(st.sampled_from(["speech", closest_way(slot)]))
    return Said(slot, value, draw(st.sampled_from(sources)), draw(st.floats(least, 0.99)), way)


calls = st.lists(sayings(), min_size=1, max_size=5)
trackers = st.sampled_from([SMALL, LARGE])


def likelihoods(turns):
    """For the oracle. A text's likelihood is taken from a call that has nothing else."""
    heard = {}
    for turn in turns:
        values, views, echo = VALUES[turn.slot], [], 0.4
        if turn.source != "text":
            views.append(oracle.parse({turn.value: turn.score}, values))
        if turn.source != "parse":
            fields = turn._replace(source="text").fields()
            alone = turn_of(SMALL, fields.pop("system"), fields.pop("nbest"), **fields)
            [view] = alone.observations[turn.slot]
            ratios = SMALL.matchers[turn.slot].match(view.attempt, values).ratios()
            views, echo = (
                [*views, ratios | {oracle.OTHER: 1.0, oracle.NOVEL: view.likelihood.novel}],
                view.echo,
            )
        heard.setdefault(turn.slot, []).append((turn.way, echo, views))
    return {slot: oracle.pooled(each) for slot, each in heard.items()}


@given(st.lists(sayings(sources=["parse"]), min_size=1, max_size=6))
@settings(max_examples=150)
def test_parses_give_the_oracles_probabilities(turns):
    priors = {
        slot: dict(zip(values, SMALL.matchers[slot].known.priors(values)[0], strict=True))
        for slot, values in VALUES.items()
    }
    listed, unlisted = oracle.posterior(ROWS, likelihoods(turns), priors)
    assert chances(SMALL, turns) == pytest.approx(listed, abs=2e-3)
    assert call(SMALL, turns)[1].unlisted == pytest.approx(unlisted, abs=2e-3)


@given(calls)
@settings(max_examples=150)
def test_any_mixture_weighs_the_rows_as_the_oracle_does(turns):
    weights = oracle.row_weights(ROWS, likelihoods(turns))
    assert chances(COMPLETE, turns) == pytest.approx([w / sum(weights) for w in weights], abs=5e-3)


@given(trackers, calls | st.lists(sayings(row=ROWS[1]) | sayings(row=STRANGER), min_size=1))
@settings(max_examples=200)
def test_1_the_advice_accepts_just_when_the_probability_reaches_the_risk(tracker, turns):
    _, belief = call(tracker, turns[:8])
    assert isinstance(belief.advice, Accept) == (belief.listings[0].p >= 0.99)


@given(trackers, calls, st.integers(0, len(FEW) - 1), st.data())
@settings(max_examples=200)
def test_2_agreeing_evidence_never_lowers_a_belief(tracker, turns, row, data):
    agreeing = data.draw(sayings(row=ROWS[row], least=0.5))
    before, after = (chances(tracker, each)[row] for each in (turns, [*turns, agreeing]))
    assert after >= before - 1e-3


@given(trackers, st.lists(sayings(), max_size=5, unique_by=lambda s: (s.slot, s.way)), st.data())
@settings(max_examples=100)
def test_2_the_order_of_independent_observations_does_not_matter(tracker, turns, data):
    shuffled = data.draw(st.permutations(turns))
    assert chances(tracker, shuffled) == pytest.approx(chances(tracker, turns), abs=0.01)


@given(
    trackers, calls, st.sampled_from([0.1, 0.3, 0.5, 0.8, 0.9]) | st.floats(0.01, 0.98), st.data()
)
@settings(max_examples=150)
def test_2_a_belief_is_continuous_in_every_score(tracker, turns, score, data):
    place = data.draw(st.integers(0, len(turns) - 1))
    below, above = (
        chances(tracker, [*turns[:place], turns[place]._replace(score=each), *turns[place + 1 :]])
        for each in (score - 1e-6, score + 1e-6)
    )
    assert above == pytest.approx(below, abs=1e-3)


@given(trackers, calls, st.sampled_from(SLOTS), st.data())
@settings(max_examples=150)
def test_3_a_turn_that_says_nothing_of_a_slot_leaves_its_unstated(tracker, turns, slot, data):
    asking = {"system": [{"act": "request", "slots": [slot]}]}
    nothing = [
        asking | {"status": "no_input"},
        asking | {"nbest": [{"text": "I don't know."}]},
        asking | {"interpretations": [{"acts": [{"act": "other"}], "p": 0.9}]},
    ]
    others = [each for each in SLOTS if each != slot]
    turn = data.draw(st.sampled_from(nothing) | sayings(others, least=0.6))
    before, after = (call(tracker, each)[1].concepts.get(slot) for each in (turns, [*turns, turn]))
    assert (after.unstated if after else 1) == pytest.approx(
        before.unstated if before else 1, abs=0.01
    )


NEAR = {
    "first": "Jane",
    "last": "Swift",
    "postcode": "LS2 9JW",
    "born": "1984-12-04",
    "account": "55120986",
}
FURTHER = NEAR | {"born": "1984-12-27", "account": "55120934"}


@given(trackers, st.sampled_from([STRANGER, NEAR, FURTHER]), st.sampled_from(SLOTS), st.data())
@settings(max_examples=150)
def test_4_nobody_is_accepted_against_a_clear_other_value(tracker, other, slot, data):
    rest = [data.draw(sayings([each], row=ROWS[1], least=0.9)) for each in SLOTS if each != slot]
    clear = data.draw(sayings([slot], row=other, least=0.9))._replace(way="speech")
    turns = data.draw(st.permutations([*rest, clear]))
    _, belief = call(tracker, turns)
    assert (belief.listings[0].id, belief.agreement[slot]) == ("2", "differs")
    assert belief.advice.slots.count(slot)

    again = clear._replace(way=closest_way(slot), score=0.95)
    assert call(tracker, [*turns, again._replace(value=ROWS[1][slot])])[1].advice == Accept("2")
    assert not isinstance(call(tracker, [*turns, again])[1].advice, Accept)
