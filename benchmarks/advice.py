"""Following the advice on EVI's calls, beside asking in the fixed order.

A request is answered by the call's next recorded attempt at that item, with the prompt that it
really answered. The corpus has no yes or no, so an advised confirm costs a turn and is met with
silence. A request past the three recorded attempts costs a turn and ends the call unidentified.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.stats import beta

from belieftrack import Tracker
from belieftrack.messages import Accept, AsrResult, Confirm, GiveUp
from belieftrack.offline.closed_loop import opening
from benchmarks.identification.corpus import LANGUAGES, load, source_folder
from benchmarks.identification.tracking import fit_folds

STRANGER_SHARE = 0.1
TURNS = 9


class Ending(NamedTuple):
    turns: int
    accepted: str | None = None


def follow(tracker, call, advice=None):
    unused, state, advice = list(call.turns), None, advice or opening(tracker)
    while True:
        turn = state.applied if state else 0
        match advice:
            case Accept(listing=listing):
                return Ending(turn, listing)
            case GiveUp():
                return Ending(turn)
            case Confirm():
                answer = AsrResult(call.label.dialog_id, turn, system=[advice], status="no_input")
            case _:
                answer = next((t for t in unused if advice.slots[0] in t.system[0].slots), None)
                if answer is None:
                    return Ending(turn + 1)
                unused.remove(answer)
        state, [belief] = tracker.step(state, replace(answer, turn=turn))
        advice = belief.advice


def follow_after_postcode(tracker, call):
    return follow(tracker, call, call.turns[0].system[0])


def first_accept(tracker, call):
    state = None
    for turns, answer in enumerate(call.turns, 1):
        state, [belief] = tracker.step(state, answer)
        if isinstance(belief.advice, Accept):
            return Ending(turns, belief.advice.listing)
    return Ending(TURNS)


def play(corpus, models, policies):
    """For each policy, the calls' endings: as listed callers, and then as strangers."""
    endings = {policy: [] for policy in policies}
    for directory in (corpus, corpus.without_callers()):
        domain = directory.domain()
        trackers = [Tracker(domain, model) for model in models]
        for policy, lists in endings.items():
            lists.append([policy(trackers[call.fold], call) for call in corpus.calls])
    return endings


def cut(endings, cap):
    return [[end if end.turns <= cap else Ending(cap) for end in each] for each in endings]


def line(title, corpus, endings):
    listed = endings[0]
    right = np.array(
        [e.accepted == c.label.listing for e, c in zip(listed, corpus.calls, strict=True)]
    )
    wrong = [sum(e.accepted is not None for e in each) for each in endings] - np.array(
        [right.sum(), 0]
    )
    turns = [np.mean([end.turns for end in each]) for each in endings]
    mix, calls = np.array([1 - STRANGER_SHARE, STRANGER_SHARE]), len(listed)
    most = mix @ beta.ppf(0.975, wrong + 1, calls - wrong)
    return (
        f"| {title} | {right.mean():.1%} | {mix @ wrong / calls:.2%} (at most {most:.2%}) "
        f"| {wrong[0]}, {wrong[1]} | {mix @ turns:.2f} | {turns[0]:.2f}, {turns[1]:.2f} |"
    )


def report(corpus, models):
    endings = play(corpus, models, (follow, follow_after_postcode, first_accept))
    print("| policy | identified | wrong accepts | listed, strangers | turns | listed, strangers |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    print(line("following the advice", corpus, endings[follow]))
    print(line("the postcode, then the advice", corpus, endings[follow_after_postcode]))
    for cap in range(2, TURNS + 1):
        title = f"fixed order, first accept within {cap} turns"
        print(line(title, corpus, cut(endings[first_accept], cap)))


def main():
    if source_folder() is None:
        print("Skipped: set BELIEFTRACK_DATA to the folder that holds evi/.")
        return
    for language, name in LANGUAGES.items():
        corpus = load(language)
        print(f"\n## {name}: {len(corpus.calls)} calls, cross-validated by speaker\n")
        report(corpus, fit_folds(corpus))


if __name__ == "__main__":
    main()
