"""Time a turn through `replay`, JSON in and out included, beside the dense update with no JSON.

Each round plays the same calls through both, and the median round is reported. `replay` is timed
twice: a turn at a time in this process, for percentiles, and as a command, less its start-up.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from belieftrack import Tracker, decode_event, encode
from belieftrack.messages import AsrResult, Label
from belieftrack.offline.logs import write_events
from belieftrack.offline.replay import Replay
from belieftrack.offline.simulate import Noise, Script, simulate, write_domain
from benchmarks.dense import DenseUpdate

SEED, DIALOGS, ROUNDS = 2027, 1_000, 3
SLOTS = ["first", "last", "city", "state"]


def calls(tracker, dialogs, noise, script):
    events = simulate(tracker.domain, dialogs, SEED, noise, script)
    return [event for event in events if not isinstance(event, Label)]


def time_replay(tracker, events):
    """Microseconds for each turn, with every event since the turn before."""
    lines, log = [encode(event) for event in events], Replay(tracker)
    marks = [perf_counter()]
    for line in lines:
        for belief in log.feed(decode_event(line)):
            encode(belief)
            marks.append(perf_counter())
    return np.diff(marks) * 1e6


def time_dense(dense, events):
    turns = []
    for event in events:
        if isinstance(event, AsrResult):
            pairs = [next(iter(entry.acts[0].values.items())) for entry in event.interpretations]
            p = [entry.p for entry in event.interpretations]
            turns.append((event.turn, dense.prepare(pairs[0][0], [v for _, v in pairs], p)))
    times = []
    for turn, arguments in turns:
        if turn == 0:
            dense.reset()
        start = perf_counter()
        dense.multiply(*arguments)
        dense.top()
        times.append(perf_counter() - start)
    return np.array(times) * 1e6


def time_command(domain, events):
    """Seconds for `belieftrack replay` on these events."""
    write_events(path := domain.with_name("events.jsonl"), events)
    command = [sys.executable, "-m", "belieftrack_worker", "replay", domain, path]
    start = perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def median_round(rounds):
    return sorted(rounds, key=np.mean)[len(rounds) // 2]


def figures(times):
    return " | ".join(f"{x:,.0f}" for x in (times.mean(), *np.percentile(times, [50, 99])))


def beside_dense(domain, tracker):
    dense, size = DenseUpdate(tracker.domain.directory), len(tracker.domain.directory)
    for first in SLOTS:
        order = [first, *(slot for slot in SLOTS if slot != first)]
        events = calls(tracker, DIALOGS, Noise(), Script(questions=[[slot] for slot in order]))
        ours, theirs, commands = [], [], []
        for _ in range(ROUNDS):
            ours.append(time_replay(tracker, events))
            theirs.append(time_dense(dense, events[: len(events) // 4]))
            commands.append(time_command(domain, events) - time_command(domain, []))
        times, peer = median_round(ours), median_round(theirs)
        command = np.median(commands) / len(times) * 1e6
        print(
            f"| {size:,} | {first} | {figures(times)} | {command:,.0f} | {figures(peer)} "
            f"| {peer.mean() / times.mean():.1f}x |",
            flush=True,
        )


def by_length(tracker):
    singly = Script(questions=[["first"], ["last"], ["city"]])
    cases = {
        "one slot a list": (0.0, singly),
        "half the entries fill another slot": (0.5, singly),
        "two slots an entry": (0.0, Script(questions=[["first", "last"], ["city", "state"]])),
    }
    lengths = [1, 10, 100, 300, 1000]
    print("\nMean µs a turn at 300,000 rows, by the length of the list:\n")
    print("| lists |", *(f"{length} |" for length in lengths))
    print("| --- |", *("---: |" for _ in lengths))
    for name, (mix, script) in cases.items():
        runs = [calls(tracker, 200, Noise(length=length, mix=mix), script) for length in lengths]
        print(f"| {name} |", *(f"{time_replay(tracker, run).mean():,.0f} |" for run in runs))


def main():
    print("| rows | asked first | mean µs | p50 | p99 | command | dense mean | p50 | p99 | ratio |")
    print("| ---: | --- |" + " ---: |" * 8)
    with tempfile.TemporaryDirectory() as folder:
        trackers = {}
        for rows in (300_000, 3_000_000):
            domain = write_domain(Path(folder, str(rows)), rows, SEED)
            trackers[rows] = Tracker.load(domain)
            beside_dense(domain, trackers[rows])
        by_length(trackers[300_000])


if __name__ == "__main__":
    main()
