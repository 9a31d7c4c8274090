"""The challenge's headline score: joint goals, schedule 2, label scheme A."""

from collections.abc import Iterable
from pathlib import Path

from belieftrack.messages import Belief
from belieftrack.offline.concepts.scores import Score, score_turns
from belieftrack.offline.dstc2.corpus import SLOTS, Corpus, LoggedTurn

Goals = dict[tuple[str, int], dict[str, str]]  # by dialog id and turn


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
    return score_turns(
        (concepts[turn], {slot: goal.get(slot) for slot in SLOTS}) for turn, goal in goals.items()
    )


def _mentions_a_slot(turn: LoggedTurn) -> bool:
    acts = [act for act in turn.output.dialog_acts if "conf" in act.act]
    acts += [act for parse in turn.input.live.slu_hyps for act in parse.slu_hyp]
    slots = (slot for act in acts for slot, _ in act.slots)
    return any((turn.output.topic if slot == "this" else slot) in SLOTS for slot in slots)
