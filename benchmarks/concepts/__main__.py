"""`python -m benchmarks.concepts [dstc2] [paper] [curve] [speed]`; with none, all four."""

import sys
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from belieftrack import Model, Tracker, replay
from belieftrack.concepts import HEURISTIC
from belieftrack.offline.concepts.evaluation import cross_validate
from belieftrack.offline.concepts.train import AFRESH, fit_concepts
from belieftrack.offline.dstc2 import counted_goals, score_goals
from belieftrack.offline.plots import BLUE, GREY, ORANGE, figure
from benchmarks.concepts import corpus, default, speed

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIZES = (25, 100, 400, 1612)


def table(title, rows):
    print(f"\n### {title}\n")
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("|", " | ".join(row), "|", flush=True)


def on_dev(model, **stripped):
    tracker = Tracker(corpus.domain(), Model(concepts=model))
    events = [replace(e, **stripped) if hasattr(e, "nbest") else e for e in corpus.events("dev")]
    return score_goals(replay(tracker, events), counted_goals(corpus.folders()[0], "dev"))


def cells(score):
    return [f"{score.accuracy:.3f}", f"{score.l2:.3f}"]


@cache
def without_dstc2():
    return default.fit(default.from_simulation())


@cache
def trained(kind, size):
    """Few calls tune the default, so here they tune the one that has not seen DSTC2."""
    calls = corpus.calls("train")
    drawn = [calls[number * len(calls) // size] for number in range(size)]
    start = without_dstc2() if size < AFRESH else None
    return on_dev(fit_concepts(corpus.domain(), drawn, kind, start=start))


def dstc2():
    rows = [
        ["updater", "fitted on", "accuracy", "L2"],
        ["heuristic", "", *cells(on_dev(HEURISTIC))],
    ]
    rows.append(["network", "simulation", *cells(on_dev(without_dstc2()))])
    for kind in ("glm", "network"):
        rows.append([kind, "training set", *cells(trained(kind, SIZES[-1]))])
    table("DSTC2 development set, joint goals", rows)
    rows = [["view", "heuristic", "L2", "network without DSTC2", "L2"]]
    for view, other in ("text only", "interpretations"), ("parses only", "nbest"):
        scores = (on_dev(model, **{other: []}) for model in (HEURISTIC, without_dstc2()))
        rows.append([view, *(cell for score in scores for cell in cells(score))])
    table("With one view of each turn", rows)


def paper():
    result = cross_validate(corpus.domain(), corpus.events("train"))
    result.draw(IMAGES / "concept-errors.svg")
    table("Error by type of system action", result.table())
    table("Mean log-likelihood", result.table("log_likelihood"))


def curve():
    scores = {size: trained("network", size) for size in SIZES}
    table(
        "Learning curve",
        [["calls", "accuracy", "L2"], *([f"{n:,}", *cells(s)] for n, s in scores.items())],
    )
    with figure(IMAGES / "concept-learning-curve.svg", 6, 3.4) as drawing:
        axes = drawing.subplots()
        axes.plot(SIZES, [s.accuracy for s in scores.values()], "o-", color=BLUE, label="trained")
        axes.axhline(on_dev(without_dstc2()).accuracy, color=GREY, label="no labels")
        axes.axhline(on_dev(HEURISTIC).accuracy, color=ORANGE, label="heuristic rule")
        axes.set(xscale="log", xlabel="labelled calls", ylabel="joint goal accuracy")
        axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
        axes.minorticks_off()
        axes.legend()


def main():
    parts = {"dstc2": dstc2, "paper": paper, "curve": curve}
    for name in sys.argv[1:] or [*parts, "speed"]:
        if name == "speed":
            table("µs a turn through replay, JSON in and out", speed.measure())
        elif corpus.archive():
            parts[name]()
        else:
            print(f"Skipped {name}: BELIEFTRACK_DATA must name a folder with dstc2/")


if __name__ == "__main__":
    main()
