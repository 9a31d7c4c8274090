"""Redraw Figure 2 of Williams (2010): accuracy against time, as more of each list is used.

The time is that of the partition update alone, in CPU time. The second panel is the case that the
paper's method is for: entries that fill different slots, so that each can split every partition.
"""

from pathlib import Path
from time import process_time

import numpy as np

from belieftrack import EventError, Tracker
from belieftrack.messages import AsrResult
from belieftrack.offline.evaluate.calls import labelled_calls
from belieftrack.offline.evaluate.report import with_partitions
from belieftrack.offline.plots import BLUE, GREY, ORANGE, SKY, figure
from belieftrack.offline.simulate import Noise, Script, generate_domain, simulate
from belieftrack.partitions import PartitionTracker
from belieftrack.understanding.parses import group_interpretations
from belieftrack.understanding.prompts import read_prompt

ROWS, DIALOGS = 300_000, 1_000
LENGTHS = [1, 2, 5, 10, 20, 50, 100]
PICTURE = Path(__file__).parents[1] / "docs/images/figure-2.svg"
PANELS = {"One slot a list": Noise(), "Half the wrong entries fill another slot": Noise(mix=0.5)}
# Each curve's settings in [partitions], and its style.
CURVES = {
    "incremental, limit 5": ({"limit": 5}, {"color": SKY}),
    "incremental, limit 32": ({"limit": 32}, {"color": BLUE}),
    "final, limit 32": ({"limit": 32, "recombination": "final"}, {"color": ORANGE, "ls": "--"}),
    "no recombination": ({"recombination": "none"}, {"color": GREY, "ls": ":"}),
}
SLOWEST_US = 2_000  # a curve ends with its first point beyond this


def read_turns(call, slots):
    return [
        (read_prompt(event.system, slots, ""), group_interpretations(event.interpretations, slots))
        for event in call.events
        if isinstance(event, AsrResult)
    ]


def measure(domain, calls):
    """Microseconds a turn, and how often the top partition is right."""
    partitions, right = PartitionTracker(domain), 0
    Tracker(domain).warm_up()
    dialogs = [read_turns(call, domain.spec.slots) for call in calls]
    start = process_time()
    for call, turns in zip(calls, dialogs, strict=True):
        state = None
        for prompt, groups in turns:
            tree = partitions.resume(state)
            tree.hear(prompt, groups, lambda _, values: np.zeros(len(values)))
            state, (head, _) = tree.save(), tree.head(tree.contenders(1), [0.0, 0.0])
        right += head.partitions[0].equals == call.goal
    return (process_time() - start) / sum(map(len, dialogs)) * 1e6, right / len(calls)


def curve(domain, calls):
    points = {}
    for length in LENGTHS:
        try:
            points[length] = measure(domain, [call.shortened(length) for call in calls])
        except EventError:
            break
        if points[length][0] > SLOWEST_US:
            break
    return points


def draw(panels):
    with figure(PICTURE, 9, 4) as drawing:
        row = drawing.subplots(1, len(panels), sharey=True)
        for axes, (title, curves) in zip(row, panels.items(), strict=True):
            for name, points in curves.items():
                axes.plot(
                    *zip(*points.values(), strict=True), marker="o", label=name, **CURVES[name][1]
                )
            for length, point in curves["no recombination"].items():
                axes.annotate(
                    length, point, (6, -9), textcoords="offset points", color=GREY, size=8
                )
            axes.set(title=title, xscale="log", xlabel="µs a turn")
            axes.set_xticks(
                [
                    t
                    for t in (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
                    if axes.get_xlim()[0] < t < axes.get_xlim()[1]
                ]
            )
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.minorticks_off()
        row[0].set_ylabel("top partition is right")
        row[0].yaxis.set_major_formatter("{x:.0%}")
        row[-1].legend(loc="upper left", title="numbers are entries a list", alignment="left")


def main():
    tracker, panels = Tracker(generate_domain(ROWS)), {}
    for title, noise in PANELS.items():
        events = simulate(tracker.domain, DIALOGS, noise=noise, script=Script(one_event=True))
        calls, _ = labelled_calls(events, tracker.domain)
        print(f"\n{title}. Top partition and µs a turn, by the length of the list:\n")
        print("| recombination |", *(f"{length} |" for length in LENGTHS))
        print("| --- |" + " ---: |" * len(LENGTHS))
        panels[title] = curves = {}
        for name, (settings, _) in CURVES.items():
            curves[name] = curve(with_partitions(tracker, **settings).domain, calls)
            cells = (f"{right:.1%}, {us:,.0f} |" for us, right in curves[name].values())
            print(f"| {name} |", *cells, flush=True)
    draw(panels)


if __name__ == "__main__":
    main()
