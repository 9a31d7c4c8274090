"""Time to index a directory, and the start-up time and memory of a process that serves it.

Each step is a process of its own, with the compiled code cached. Peak memory counts the index's
mapped pages, which the workers on a host share. It reads /proc, so it needs Linux.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from belieftrack import Domain
from belieftrack.offline.logs import write_events
from belieftrack.offline.simulate import Script, simulate, write_domain

SIZES, DIALOGS = (300_000, 3_000_000, 10_000_000), 1_000
MEASURED = """
import atexit, pathlib, sys, time
from belieftrack_worker.cli import main
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(f"CPU: {time.process_time()}", status.read_text(), file=sys.stderr))
main()
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    peak: float  # MB
    private: float  # MB, at the end

    def __str__(self):
        return f"{self.seconds:.1f} ({self.cpu:.1f})"


def replay(domain, events):
    write_events(path := domain.with_name("events.jsonl"), events)
    command = [sys.executable, "-c", MEASURED, "replay", domain, path]
    start = perf_counter()
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    cpu, peak, private = map(float, re.findall(r"(?:CPU|VmHWM|RssAnon):\s+([\d.]+)", printed))
    return Cost(perf_counter() - start, cpu, peak * 1024 / 1e6, private * 1024 / 1e6)


def with_maiden_names(domain):
    """Every customer also answers to another's surname, which doubles the index."""
    people, longer = domain.with_name("directory.csv"), domain.with_name("longer.csv")
    with people.open() as lines, longer.open("w") as file:
        maiden = "maiden"
        for line in lines:
            file.write(f"{line.rstrip()},{maiden}\n")
            maiden = line.split(",")[1]
    longer.replace(people)
    text = domain.read_text().replace('column = "last"', 'columns = ["last", "maiden"]')
    domain.write_text(text)


def measure(folder, rows, two_columns):
    os.environ["BELIEFTRACK_CACHE_DIR"] = str(folder / "cache")
    domain = write_domain(folder, rows)
    if two_columns:
        with_maiden_names(domain)
    first = replay(domain, [])
    start_up = sorted(replay(domain, []) for _ in range(3))[1]
    serving = replay(domain, simulate(Domain.load(domain), DIALOGS, script=Script(shuffle=True)))
    size = sum(file.stat().st_size for file in (folder / "cache").rglob("*")) / 1e6
    title = f"{rows:,}" + ", two surnames each" * two_columns
    return (
        f"| {title} | {first} | {first.peak:,.0f} | {size:,.0f} "
        f"| {start_up} | {serving.peak:,.0f} | {serving.private:,.0f} |"
    )


def main(sizes=SIZES):
    print(
        "| rows | first start, s (CPU) | its peak MB | index MB "
        "| start-up, s (CPU) | serving, peak MB | of which private |"
    )
    print("|" + " ---: |" * 7)
    for rows, two_columns in [(100, True), *((n, False) for n in sizes), (sizes[-1], True)]:
        with tempfile.TemporaryDirectory() as folder:
            row = measure(Path(folder), rows, two_columns)
        if rows in sizes:  # the first run only has the code compiled
            print(row, flush=True)


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or SIZES)
