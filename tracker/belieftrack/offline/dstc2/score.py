"""The challenge's headline score: joint goals, schedule 2, label scheme A."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from belieftrack.messages import Belief, ConceptBelief
from belieftrack.offline.dstc2.corpus import SLOTS, Corpus, LoggedTurn

Goals = dict[tuple[str, int], dict[str, str]]  # by dialog id and turn


class Score(NamedTuple):
    turns: int
    accuracy: float
    l2: float


def counted_goals(source: Path, split: str) -> Goals:
    """The true goal at each turn that counts: all from the first mention of any slot."""
    goals = {}
    for log, truths in Corpus(source).calls(split):
        counts = False
        for number, (turn, truth) in enumerate(zip(log.turns, truths, strict=False)):
            counts = counts or _mentions_a_slot(turn)
            if counts:
                goals[log.session_id, number] = truth.goal_labels or {}
    return goals


def score_goals(beliefs: Iterable[Belief], goals: Goals) -> Score:
    """Every turn in `goals` must have its belief."""
    concepts = {(belief.dialog_id, belief.turn): belief.concepts for belief in beliefs}
    right, l2 = 0, 0.0
    for turn, goal in goals.items():
        all_right, p_goal, squares = True, 1.0, 1.0
        for slot in SLOTS:
            p = _without_other(concepts[turn].get(slot))
            all_right &= max(p, key=p.__getitem__) == goal.get(slot)
            p_goal *= p.get(goal.get(slot), 0.0)
            squares *= sum(share**2 for share in p.values())
        right += all_right
        l2 += 1 - 2 * p_goal + squares
    return Score(len(goals), right / len(goals), l2 / len(goals))


def _without_other(concept: ConceptBelief | None) -> Mapping[str | None, float]:
    """None stands for unstated."""
    if concept is None:
        return {None: 1.0}
    p = {None: concept.unstated, **{entry.value: entry.p for entry in concept.values}}
    total = sum(p.values())
    return {value: share / total for value, share in p.items()} if total else {None: 1.0}


def _mentions_a_slot(turn: LoggedTurn) -> bool:
    acts = [act for act in turn.output.dialog_acts if "conf" in act.act]
    acts += [act for parse in turn.input.live.slu_hyps for act in parse.slu_hyp]
    slots = (slot for act in acts for slot, _ in act.slots)
    return any((turn.output.topic if slot == "this" else slot) in SLOTS for slot in slots)
