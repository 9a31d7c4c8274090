"""Time to index a directory, and the start-up time and memory of a process that serves it.

Each step is a process of its own, with the compiled code cached. Peak memory counts the index's
mapped pages, which the workers on a host share.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from belieftrack import Domain
from belieftrack.offline.logs import write_events
from belieftrack.offline.simulate import Script, simulate, write_domain

SIZES, DIALOGS = (300_000, 3_000_000, 10_000_000), 1_000
REPLAY = [sys.executable, "-m", "belieftrack_worker", "replay"]
# A child's peak starts from its parent's size, so a small parent measures it.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def replay(domain, events):
    """Seconds, CPU seconds and peak megabytes of `belieftrack replay`."""
    write_events(path := domain.with_name("events.jsonl"), events)
    start = perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", MEASURED, *REPLAY, domain, path])
    return perf_counter() - start, *map(float, printed.split())


def measure(folder, rows):
    os.environ["BELIEFTRACK_CACHE_DIR"] = str(folder / "cache")
    domain = write_domain(folder, rows)
    seconds, cpu, peak = replay(domain, [])
    start_up = sorted(replay(domain, []) for _ in range(3))[1]
    serving = replay(domain, simulate(Domain.load(domain), DIALOGS, script=Script(shuffle=True)))[2]
    size = sum(file.stat().st_size for file in (folder / "cache").rglob("*")) / 1e6
    return (
        f"| {rows:,} | {seconds:.1f} ({cpu:.1f}) | {peak:,.0f} | {size:,.0f} "
        f"| {start_up[0]:.1f} ({start_up[1]:.1f}) | {serving:,.0f} |"
    )


def main(sizes=SIZES):
    print(
        "| rows | first start, s (CPU) | its peak MB | index MB | start-up, s (CPU) | serving MB |"
    )
    print("|" + " ---: |" * 6)
    for rows in (100, *sizes):
        with tempfile.TemporaryDirectory() as folder:
            row = measure(Path(folder), rows)
        if rows in sizes:  # the first run only has the code compiled
            print(row, flush=True)


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or SIZES)
