"""The tables. Name some of `peers`, `no_op`, `latency`, `scale` and `inputs` to run only those."""

import logging
import os
import tempfile
from contextlib import ExitStack
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from belieftrack import Tracker
from belieftrack.offline.simulate import write_domain
from belieftrack_worker.broker import LocalBroker
from benchmarks.kafka_speed.calls import SEED, TURNS, Calls
from benchmarks.kafka_speed.track import Track

SMALL, LARGE = 300_000, 2_000_000
BACKLOG = 40_000
WARM_UP_RATE, WARM_UP_SECONDS = 1_000, 40


def _row(*cells):
    print(
        "|",
        " | ".join(f"{c:,.0f}" if isinstance(c, int | float) else c for c in cells),
        "|",
        flush=True,
    )


def _head(title, *columns):
    print(f"\n{title}\n")
    _row(*columns)
    _row("---", *["---:"] * (len(columns) - 1))


def peers(track):
    title = "One worker on a backlog of 100-best turns, beside Quix Streams with the dense update:"
    _head(title, "rows", "turns/s", "CPU µs", "Quix turns/s", "Quix CPU µs", "ratio", "by CPU")
    for rows, peer_turns in ((SMALL, 16_000), (LARGE, 4_000)):
        with track(rows) as worker:
            ours = worker.drain(BACKLOG)
        with track(rows, "quix_dense") as quix:
            theirs = quix.drain(peer_turns)
        ratios = ours.turns_a_second / theirs.turns_a_second, theirs.cpu_us / ours.cpu_us
        _row(rows, *ours[:2], *theirs[:2], *(f"{ratio:.1f}x" for ratio in ratios))


def no_op(track):
    title = "With no tracker: a 3-best event in, a real state read and written, a real belief out:"
    _head(title, "worker", "turns/s", "CPU µs a turn", "share of stock Faust's")
    stock = None
    for name, contender, turns in (
        ("stock Faust", "faust_no_op", BACKLOG),
        ("belieftrack", "worker_no_op", 3 * BACKLOG),
        ("Quix Streams", "quix_no_op", 6 * BACKLOG),
    ):
        with track(SMALL, contender, length=3) as worker:
            speed = worker.drain(turns)
        stock = stock or speed
        _row(name, *speed[:2], f"{speed.cpu_us / stock.cpu_us:.0%}")


def latency(track):
    """Runs differ widely, so three are shown."""
    title = f"From event sent to belief received, in ms, with {LARGE:,} rows:"
    _head(title, "broker", "load", "turns/s", "p50", "p90", "p99")
    for name, quick_start in (("optimised", False), ("quick start", True)):
        with track(LARGE, quick_start=quick_start) as worker:
            if not quick_start:
                worker.latencies(WARM_UP_RATE, WARM_UP_SECONDS)
            full = worker.drain(BACKLOG).turns_a_second
            for share, runs, seconds in ((0.5, 3, 16), (0.1, 1, 10)):
                times = [worker.latencies(full * share, seconds) for _ in range(runs)]
                lines = np.percentile(times, [50, 90, 99], axis=1)
                cells = (", ".join(f"{time:.1f}" for time in line) for line in lines)
                _row(name, f"{share:.0%} of full", full * share, *cells)


def scale(track):
    title = f"By workers and live dialogs, with {SMALL:,} rows, on {os.cpu_count()} cores:"
    _head(title, "workers", "live dialogs", "turns/s", "CPU µs a turn", "memory MB", "store MB")
    for workers, live in ((1, 1_000), (2, 1_000), (4, 1_000), (1, 10_000), (1, 100_000)):
        with track(SMALL, workers=workers) as group:
            speed = group.drain(max(BACKLOG, live * TURNS), live)
            _row(workers, live, *speed, sum(w.metric("store_bytes") for w in group.workers) / 1e6)


def inputs(track):
    _head("One worker, by input:", "list", "rows", "turns/s", "CPU µs a turn")
    for rows, text, length in product((10_000, SMALL), (False, True), (5, 100)):
        with track(rows, length=length, text=text) as worker:
            speed = worker.drain(2_000 if text else 12_000)
        _row(f"{length} {'texts' if text else 'parses'}", rows, *speed[:2])


def main(names=()):
    logging.getLogger("kafka").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as name, ExitStack() as brokers:

        @cache
        def broker(quick_start):
            folder = Path(name, f"kafka-{quick_start}")
            return brokers.enter_context(LocalBroker(folder, quick_start=quick_start))

        @cache
        def domain(rows):
            return write_domain(Path(name, str(rows)), rows, SEED)

        @cache
        def calls(rows, length, text):
            return Calls(Tracker.load(domain(rows)).domain, length, text)

        def track(rows, contender=None, workers=1, length=100, text=False, quick_start=True):
            played = calls(rows, length, text)
            return Track(broker(quick_start), Path(name), domain(rows), played, contender, workers)

        for table in (peers, no_op, latency, scale, inputs):
            if not names or table.__name__ in names:
                table(track)
