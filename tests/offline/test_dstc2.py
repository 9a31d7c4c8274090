"""The importer and the scorer, against the figures of the challenge's own trackers."""

from collections import Counter, defaultdict

from belieftrack import Belief, Tracker, replay
from belieftrack.messages import (
    AsrResult,
    ConceptBelief,
    ValueBelief,
)
from belieftrack.offline.dstc2 import counted_goals, score_goals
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


def test_every_imported_turn_gets_a_belief():
    _, imported = dstc2_folders()
    events = list(read_events(imported / "dev.jsonl"))
    beliefs = list(replay(Tracker.load(imported / "domain.toml"), events))
    assert len(beliefs) == sum(isinstance(event, AsrResult) for event in events)
    assert len({belief.dialog_id for belief in beliefs}) == 506
