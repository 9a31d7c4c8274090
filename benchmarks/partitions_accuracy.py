"""The first paper's task with default settings, beside the baselines and the exact posterior.

One set of 1,000 calls has a standard error of about 1.5 points, so several seeds are shown.
"""

import numpy as np

from belieftrack import Tracker
from belieftrack.offline.evaluate import BASELINES, evaluate
from belieftrack.offline.evaluate.report import TRACKER
from belieftrack.offline.simulate import Noise, Script, generate_domain, simulate

ROWS, DIALOGS, SEEDS = 300_000, 1_000, range(5)
HARDER = {
    "sound-alike confusions": (Noise(confusions="sound-alike"), Script()),
    "state first": (Noise(), Script([["state"], ["city"], ["first"], ["last"]])),
    "two slots a question": (Noise(), Script([["first", "last"], ["city", "state"]])),
    "half the wrong entries fill another slot": (Noise(mix=0.5), Script()),
    "a twentieth are strangers": (Noise(), Script(strangers=0.05)),
}
FIRST, EXACT = BASELINES["first"], BASELINES["exact"]
COLUMNS = {
    "top partition, one entry": (FIRST, "top_partition"),
    "top partition": (TRACKER, "top_partition"),
    "top listing, one entry": (FIRST, "top_listing"),
    "top listing": (TRACKER, "top_listing"),
    "exact posterior": (EXACT, "top_listing"),
    "recall at five": (TRACKER, "recall_at_5"),
    "listing ECE": (TRACKER, "listing_ece"),
}


def measure(tracker, seed, noise=None, script=None):
    events = simulate(tracker.domain, DIALOGS, seed, noise, script)
    scores = evaluate(tracker, events, ["first", "exact"]).scores
    return [getattr(scores.get(title), name, None) for title, name in COLUMNS.values()]


def print_row(title, figures):
    *shares, error = figures
    cells = ("|" if share is None else f"{share:.1%} |" for share in shares)
    print(f"| {title} |", *cells, f"{error:.3f} |", flush=True)


def main():
    tracker, runs = Tracker(generate_domain(ROWS)), []
    print("| calls |", *(f"{title} |" for title in COLUMNS))
    print("| --- |" + " ---: |" * len(COLUMNS))
    for seed in SEEDS:
        runs.append(measure(tracker, seed))
        print_row(f"the paper's task, seed {seed}", runs[-1])
    print_row("**mean**", np.mean(runs, axis=0))
    for title, (noise, script) in HARDER.items():
        print_row(title, measure(tracker, 0, noise, script))


if __name__ == "__main__":
    main()
