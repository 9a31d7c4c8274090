"""Simulated callers against the advice: the second paper's analysis and its Figure 4."""

import tempfile
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from belieftrack import Domain, Model, Tracker
from belieftrack.concepts import HEURISTIC
from belieftrack.domain.spec import AdviceSpec
from belieftrack.offline.closed_loop import play_calls, run_experiment, write_room_domain
from belieftrack.offline.closed_loop.analysis import Analysis
from belieftrack.offline.simulate import generate_domain

SEED, DIALOGS = 2006, 1_000
FIGURE = Path(__file__).parents[1] / "docs/images/task-success.svg"
# The heuristic rule believes no value above 0.95, so five values are accepted only at this risk.
LOOSE_RISK = 0.26
ROWS, STRANGER_SHARE = 10_000, 0.1


def summarise(title, calls):
    failures, wrong, turns = np.mean(
        [(not call.success, call.ending == "wrong accept", call.turns) for call in calls], axis=0
    )
    print(f"| {title} | {failures:.1%} | {wrong:.1%} | {turns:.1f} |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        rooms = Domain.load(write_room_domain(Path(folder)))
    analysis = Analysis(run_experiment(Tracker(rooms), DIALOGS, SEED))
    analysis.draw(FIGURE)
    print(analysis.markdown())

    print("\n| other settings | task failures | wrong accepts | turns of any call |")
    print("| --- | ---: | ---: | ---: |")
    loose = Domain(replace(rooms.spec, advice=AdviceSpec(LOOSE_RISK)))
    for name, model in ("heuristic", Model(concepts=HEURISTIC)), ("learned", None):
        calls = play_calls(Tracker(loose, model), 0.3, DIALOGS, SEED)
        summarise(f"{name} at a risk of {LOOSE_RISK:.0%}, WER 30%", calls)
    tracker = Tracker(generate_domain(ROWS, SEED))
    for rate in 0.1, 0.3, 0.6:
        calls = play_calls(tracker, rate, 2 * DIALOGS, SEED, STRANGER_SHARE)
        summarise(f"a directory of {ROWS:,} rows, WER {rate:.0%}", calls)


if __name__ == "__main__":
    main()
