"""`python -m benchmarks.identification [scores] [capture] [verify] [million] [speed]`; or all."""

import sys
from pathlib import Path
from time import process_time

import numpy as np

from belieftrack import Tracker
from belieftrack.offline.evaluate.calibration import calibration_error
from belieftrack.offline.plots import GREY, figure
from benchmarks.identification import capture, fuzzy, tracking, verifying
from benchmarks.identification.corpus import LANGUAGES, load, source_folder
from benchmarks.identification.scores import reliability_bins, safely_identified

PARTS = ("scores", "capture", "verify", "million", "speed")
MILLION = 1_000_000
PLOT = Path(__file__).parents[2] / "docs" / "images" / "identification-reliability.svg"
SYSTEMS = ("belieftrack", "RapidFuzz, summed", "RapidFuzz, ratios")
SCORES = (
    "language", "system", "top-1, 2 turns", "top-1, 3", "safe, 2 turns", "safe, 3",
    "calibration error, 2 turns", "strangers at 0.95, 9 turns",
)  # fmt: skip


def table(title, header, lines):
    print(f"\n### {title}\n")
    for line in (header, ["---"] * len(header), *lines):
        print("|", " | ".join(line), "|", flush=True)


def score_lines(results, chosen=None):
    for language, systems in results.items():
        calls = chosen[language] if chosen else slice(None)
        for system, outcomes in zip(SYSTEMS, systems, strict=True):
            two, three = outcomes.after(2, calls), outcomes.after(3, calls)
            shares = two.right.mean(), three.right.mean(), *map(safely_identified, (two, three))
            line = [LANGUAGES[language], system, *(f"{share:.1%}" for share in shares), "", ""]
            if outcomes.listed.max() <= 1:  # summed similarities are not probabilities
                line[-2] = f"{calibration_error(reliability_bins(two)):.3f}"
                if outcomes.right.shape[1] == 9:
                    line[-1] = f"{np.mean(outcomes.after(9, calls).strangers >= 0.95):.1%}"
            yield line


def draw_reliability(results):
    with figure(PLOT, 8, 4) as drawing:
        for axes, (language, systems) in zip(drawing.subplots(1, 2), results.items(), strict=True):
            axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle="--")
            for system in (0, 2):
                bins = reliability_bins(systems[system].after(2))
                p, right, counts = np.array([(b.p, b.right, b.count) for b in bins]).T
                sizes = 500 * np.sqrt(counts / counts.sum())
                axes.scatter(p, right, sizes, alpha=0.7, linewidths=0, label=SYSTEMS[system])
            axes.set(title=LANGUAGES[language], xlabel="probability of the first listing")
            axes.set(ylabel="share that are right", xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
        drawing.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def speed_line(corpus, calls):
    """CPU time a turn over the first three turns. The systems take each call in turn."""
    tracker = Tracker(corpus.domain())
    scans = [fuzzy.Scan(corpus, distinct) for distinct in (False, True)]
    runs = [
        lambda call: list(tracking.first_listings(tracker, call, 3)),
        *(lambda call, s=scan: list(map(s.similarities, call.turns[:3])) for scan in scans),
    ]
    for call in corpus.calls[calls : 2 * calls]:
        runs[0](call)  # compiles, and fills the caches of words as a running worker's are
    times = np.zeros(len(runs))
    for call in corpus.calls[:calls]:
        for number, run in enumerate(runs):
            start = process_time()
            run(call)
            times[number] += (process_time() - start) * 1e3 / (3 * calls)
    name = LANGUAGES[corpus.spec.language]
    return [
        name,
        f"{len(corpus.rows):,}",
        *(f"{t:.2f}" for t in times),
        f"{times[1] / times[0]:.1f}x",
    ]


def main(parts=PARTS):
    if not source_folder():
        print("Skipped: set BELIEFTRACK_DATA to the folder that holds evi/")
        return
    corpora = {language: load(language) for language in LANGUAGES}
    if set(parts) - {"speed"}:
        fitted = {n: (tracking.fit_folds(c), fuzzy.fit_ratios(c)) for n, c in corpora.items()}

    def play(language, corpus, fuzzy_turns):
        models, ratios = fitted[language]
        return tracking.outcomes(corpus, models, 9), *fuzzy.outcomes(corpus, ratios, fuzzy_turns)

    if "scores" in parts:
        results = {name: play(name, corpus, 9) for name, corpus in corpora.items()}
        unread = {name: np.array([call.unread for call in c.calls]) for name, c in corpora.items()}
        for title, chosen in (("All speakers", None), ("Speakers closed to rule-writing", unread)):
            counts = [len(c.calls) if not chosen else chosen[n].sum() for n, c in corpora.items()]
            table(
                "{} ({} and {} calls)".format(title, *counts), SCORES, score_lines(results, chosen)
            )
        draw_reliability(results)
        firsts = {name: play(name, c.first_texts(), 3) for name, c in corpora.items()}
        table("With the first text alone", SCORES, score_lines(firsts))
    if "capture" in parts:
        lines = [capture.line(c.form(), fitted[name][0]) for name, c in corpora.items()]
        header = ("language", "whole profile", *corpora["en"].spec.slots)
        table("A new profile: each slot's share right, and its calibration error", header, lines)
    if "verify" in parts:
        lines = [verifying.line(c, fitted[name][0]) for name, c in corpora.items()]
        header = ("language", "genuine callers", "one part of the date wrong", "another postcode")
        table("Verified", header, lines)
    if "million" in parts:
        results = {name: play(name, c.padded(MILLION), 3) for name, c in corpora.items()}
        table("A million rows", SCORES, score_lines(results))
    if "speed" in parts:
        header = (
            "language",
            "rows",
            "belieftrack",
            "RapidFuzz, every row",
            "distinct values",
            "lead",
        )
        lines = [speed_line(corpus, 400) for corpus in corpora.values()]
        lines += [speed_line(corpus.padded(MILLION), 100) for corpus in corpora.values()]
        table("Milliseconds of CPU a turn", header, lines)


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
