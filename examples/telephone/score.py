"""Score the recorded calls with the default model: `python score.py FOLDER`."""

import csv
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from belieftrack import Directory, Domain, Tracker, replay
from belieftrack.messages import AsrResult, Hypothesis, Label
from belieftrack.offline.evaluate.calibration import calibration_error, reliability
from belieftrack.offline.logs import read_events

SURE = 0.95
LISTED_TO_STRANGER = 19


def without(domain, listings):
    """The same domain less these customers, so that their calls come from strangers."""
    with (domain.folder / "customers.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for at, row in enumerate(csv.DictReader(file), 1) if str(at) not in listings]
    columns = {slot: [row[slot] for row in rows] for slot in domain.spec.slots}
    return Domain(domain.spec, Directory.from_columns(columns))


def first_entry(result):
    """What Whisper's usual interface gives: one text."""
    return replace(result, nbest=[Hypothesis(result.nbest[0].text)])


def main(folder):
    events = list(read_events(folder / "calls.jsonl"))
    truth = {event.dialog_id: event.listing for event in events if isinstance(event, Label)}
    results = [
        event for event in events if isinstance(event, AsrResult) and event.dialog_id in truth
    ]
    domain = Domain.load(folder / "domain.toml")
    trackers = Tracker(domain), Tracker(without(domain, set(truth.values())))

    print(f"{len(truth)} calls, {len(domain.directory):,} customers\n")
    print("| list | after | top-1 | right at 0.95 | wrong at 0.95 | strangers at 0.95 | ECE |")
    print("| --- " * 7 + "|")
    for name, heard in (("beams", results), ("first only", list(map(first_entry, results)))):
        listed, strangers = (list(replay(tracker, heard)) for tracker in trackers)
        for turn, asked in enumerate(("name", "city", "account")):
            firsts = [(b.listings[0], truth[b.dialog_id]) for b in listed if b.turn == turn]
            p = np.array([first.p for first, _ in firsts])
            right = np.array([first.id == listing for first, listing in firsts])
            strange = np.array([b.listings[0].p for b in strangers if b.turn == turn])
            bins = reliability(
                [*p.repeat(LISTED_TO_STRANGER), *strange],
                [*right.repeat(LISTED_TO_STRANGER), *[False] * len(strange)],
            )
            shares = right, right & (p >= SURE), ~right & (p >= SURE), strange >= SURE
            cells = [name, asked, *(f"{share.mean():.0%}" for share in shares)]
            print("|", " | ".join(cells), f"| {calibration_error(bins):.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
