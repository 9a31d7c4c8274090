"""The importer and the scorer, against the figures of the challenge's own trackers."""

from collections import Counter, defaultdict

import pytest

from belieftrack import Belief, BeliefTrackError, Tracker, encode, replay
from belieftrack.messages import (
    AsrResult,
    ConceptBelief,
    ValueBelief,
)
from belieftrack.offline.dstc2 import counted_goals, import_dstc2, score_goals
from belieftrack.offline.dstc2.corpus import Corpus
from belieftrack.offline.logs import read_events
from tests.concepts.corpus import dstc2_folders


def baseline(held, heard):
    [(value, p)] = heard.most_common(1)
    return {value: min(p, 1.0)} if p >= max(held.values(), default=0) else held


def focus(held, heard):
    """The challenge's script updates a slot twice if it already holds a belief."""
    kept = max(1 - sum(heard.values()), 0.0)
    for _ in range(2 if held else 1):
        held = Counter({value: p * kept for value, p in held.items()})
        held.update(heard)
    return held


def informs(turn):
    """As the challenge's trackers read a turn: `this` has a meaning only after a request."""
    system = turn.output.dialog_acts
    this = next((act.slots[0][1] for act in reversed(system) if act.act == "request"), None)
    asked = [pair for act in system if act.act == "expl-conf" for pair in act.slots]
    heard = defaultdict(Counter)
    for parse in turn.input.live.slu_hyps:
        given = {}
        for act in parse.slu_hyp:
            pairs = {"inform": act.slots, "affirm": asked if len(asked) == 1 else []}
            given |= {this if s == "this" else s: value for s, value in pairs.get(act.act, [])}
        for slot, value in given.items():
            heard[slot][value] += parse.score
    return heard


def score_of(rule):
    source, _ = dstc2_folders()
    beliefs = []
    for log, _ in Corpus(source).calls("dev"):
        goal = {}
        for number, turn in enumerate(log.turns):
            goal |= {slot: rule(goal.get(slot, {}), p) for slot, p in informs(turn).items()}
            concepts = {
                slot: ConceptBelief(
                    [ValueBelief(*pair) for pair in p.items()], 0.0, max(1 - sum(p.values()), 0)
                )
                for slot, p in goal.items()
            }
            beliefs.append(Belief(log.session_id, number, number + 1, [], 0.0, [], concepts))
    return score_goals(beliefs, counted_goals(source, "dev"))


def test_the_challenges_baseline_scores_as_published():
    score = score_of(baseline)
    assert (score.turns, round(score.accuracy, 4)) == (3836, 0.5010)


def test_the_challenges_focus_tracker_scores_as_published():
    score = score_of(focus)
    assert (round(score.accuracy, 4), round(score.l2, 4)) == (0.6121, 0.6319)


def test_the_default_gives_every_imported_turn_a_belief_and_beats_the_focus_tracker():
    source, imported = dstc2_folders()
    events = list(read_events(imported / "dev.jsonl"))
    beliefs = list(replay(Tracker.load(imported / "domain.toml"), events))
    assert len(beliefs) == sum(isinstance(event, AsrResult) for event in events)
    # The default has seen these calls, so this only shows that it matches the code that serves it.
    assert score_goals(beliefs, counted_goals(source, "dev")).accuracy > 0.725


@pytest.mark.parametrize("label", [{}, {"goal-labels": {}, "semantics": {"json": []}}])
def test_a_call_is_imported_though_its_labels_are_empty(tmp_path, label):
    def act(name, *slots):
        return {"act": name, "slots": slots}

    system = [act("select", ("area", "north")), act("select", ("area", "west"))]
    parse = {"slu-hyp": [act("inform", ("this", "dontcare"))], "score": 0.9}
    turn = {"output": {"dialog-acts": system}, "input": {"live": {"slu-hyps": [parse]}}}
    files = {
        "scripts/config/ontology_dstc2.json": encode({"informable": {"area": ["north", "west"]}}),
        "scripts/config/dstc2_test.flist": b"day/call\n",
        "data/day/call/log.json": encode({"session-id": "call", "turns": [turn]}),
        "data/day/call/label.json": encode({"turns": [label]}),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    domain, events = import_dstc2(tmp_path, tmp_path / "out")
    [belief] = replay(Tracker.load(domain), read_events(events))
    assert (events.name, belief.concepts["area"].values[0].value) == ("test.jsonl", "dontcare")


def test_a_folder_that_is_not_the_corpus_is_refused(tmp_path):
    with pytest.raises(BeliefTrackError, match=r"ontology_dstc2\.json"):
        import_dstc2(tmp_path, tmp_path / "out")
