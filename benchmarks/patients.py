"""Each kind of caller to a simulated clinic, beside an exact date of birth and RapidFuzz.

The baseline asks for the name and the date, and once more if nothing fits. It is spared the
reading of text: it gets each entry's values, and of a parent's words only the child's name.
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from rapidfuzz import fuzz, utils

from belieftrack import Domain, Tracker, replay
from belieftrack.messages import AsrResult, Label, Request
from belieftrack.offline.closed_loop import play_clinic
from belieftrack.offline.simulate import (
    CLINIC_NOISE,
    KINDS,
    ClinicCallers,
    Recogniser,
    generate_patients,
    write_clinic,
)
from belieftrack.offline.wording import describe, pairs

PATIENTS, CALLS, SEED = 50_000, 150, 16
# Of 80, 85, 90 and 95, the lowest that keeps twins within the target: 85 accepts 6% of them.
THRESHOLD, ROUNDS = 90, 2
MOST_WRONG, LEAST_FOUND, MOST_TURNS = 0.01, 0.95, 3


class Baseline:
    def __init__(self, domain, patients):
        self.recogniser = Recogniser(domain, np.random.default_rng(SEED), CLINIC_NOISE)
        self.by_date = defaultdict(list)
        for patient in patients:
            for first in filter(None, [patient.first, patient.preferred]):
                for last in filter(None, [patient.last, patient.maiden]):
                    self.by_date[str(patient.born)].append((patient.id, f"{first} {last}"))

    def call(self, caller):
        """Whether the caller was found, whether another was accepted, and the turns."""
        names, dates = [], []
        for turns in range(2, 2 * ROUNDS + 1, 2):
            names += self.ask(caller, "first", "last")
            dates += self.ask(caller, "born")
            if accepted := self.match(names, dates):
                return accepted == caller.listing, accepted != caller.listing, turns
        return False, False, turns

    def ask(self, caller, *slots):
        result = self.recogniser.hear("", 0, caller.answer([Request(list(slots))]))
        return [" ".join(entry.acts[0].values.values()) for entry in result.interpretations]

    def match(self, names, dates):
        """The most similar patient born on a date that was heard, if similar enough."""
        scored = [
            (fuzz.token_set_ratio(heard, name, processor=utils.default_process), listing)
            for date in dates
            for listing, name in self.by_date[date]
            for heard in names
        ]
        score, listing = max(scored, key=lambda pair: pair[0], default=(0, None))
        return listing if score >= THRESHOLD else None


def is_listed(call):
    return call.events[-1].listing is not None


def ending(call):
    return call.success and is_listed(call), call.ending == "wrong accept", call.turns


def cells(endings, listed):
    """A figure that misses its target is in bold."""
    found, wrong, turns = np.mean(endings, axis=0)
    figures = [
        (f"{found:.1%}" if listed else "", listed and found < LEAST_FOUND),
        (f"{wrong:.1%}", wrong > MOST_WRONG),
        (f"{turns:.1f}", listed and turns > MOST_TURNS),
    ]
    return [f"**{text}**" if missed else text for text, missed in figures]


def transcript(tracker, call):
    results = [event for event in call.events if isinstance(event, AsrResult)]
    labels = [event for event in call.events if isinstance(event, Label)]
    yield f"{results[0].dialog_id}: {call.ending}; the caller is {labels[-1].listing or 'unlisted'}"
    for result, label, belief in zip(results, labels, replay(tracker, results), strict=False):
        first = ", ".join(f"{each.id} {each.p:.3f}" for each in belief.listings[:2])
        yield f"  {describe(result.system[0])}; meant: {describe(label.acts[0])}"
        yield f"    heard: {' | '.join(entry.text for entry in result.nbest)}"
        yield f"    {first}, unlisted {belief.unlisted:.3f}; {pairs(belief.agreement)}"
    yield f"  {describe(belief.advice)}"


def failures(tracker, calls, count):
    """The wrong accepts first."""
    failed = sorted((c for c in calls if not c.success), key=lambda c: c.ending != "wrong accept")
    return ["\n".join(transcript(tracker, call)) for call in failed[:count]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=CALLS, help="of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--examples", type=int, default=0, help="failed calls to show for each")
    options = parser.parse_args()

    patients = generate_patients(PATIENTS, SEED)
    with tempfile.TemporaryDirectory() as folder:
        domain = Domain.load(write_clinic(Path(folder), patients))
    unverified = Domain(replace(domain.spec, verify=None), domain.directory)
    trackers = {"`[verify]`": Tracker(domain), "no `[verify]`": Tracker(unverified)}
    baseline, examples = Baseline(domain, patients), []

    print(f"{PATIENTS:,} patients, {options.calls} calls a kind. Bold misses a target.\n")
    titles = [f"{title}: found | wrong | turns" for title in [*trackers, "date and RapidFuzz"]]
    print(f"| caller | {' | '.join(titles)} |\n| --- |{' ---: |' * 3 * len(titles)}")
    for kind in options.kinds:
        row = [KINDS[kind]]
        for title, tracker in trackers.items():
            calls = list(islice(play_clinic(tracker, patients, kind, SEED), options.calls))
            row += cells([*map(ending, calls)], is_listed(calls[0]))
            shown = failures(tracker, calls, options.examples)
            examples += [f"\n{title}\n\n```\n{text}\n```" for text in shown]
        callers = islice(ClinicCallers(patients, kind, SEED), options.calls)
        row += cells([*map(baseline.call, callers)], is_listed(calls[0]))
        print(f"| {' | '.join(row)} |", flush=True)
    print(*examples, sep="\n", end="")


if __name__ == "__main__":
    main()
