"""Fit the concept model that ships: `python -m benchmarks.concepts.default`."""

import sys

import msgspec
from msgspec.structs import replace

from belieftrack import Model, Tracker
from belieftrack.concepts import HEURISTIC
from belieftrack.concepts.model import DEFAULT
from belieftrack.messages import AsrResult
from belieftrack.offline.closed_loop.calls import play_calls
from belieftrack.offline.concepts.calls import read_calls
from belieftrack.offline.concepts.fit import Lessons, blank_model, fit_network
from belieftrack.offline.concepts.practice import practice_calls, practice_domain
from benchmarks.concepts import corpus as dstc2

M, N = 4, 4
PRACTICE, ADVISED = 4_000, 200
ERROR_RATES = (0.03, 0.1, 0.2, 0.3, 0.35, 0.45)


def one_view(split, every, first, **dropped):
    """Some calls as a sender with raw text only, or with parses only, would have sent them."""
    events = dstc2.events(split)
    chosen = set([*dict.fromkeys(event.dialog_id for event in events)][first::every])
    kept = [event for event in events if event.dialog_id in chosen]
    stripped = [replace(e, **dropped) if isinstance(e, AsrResult) else e for e in kept]
    return read_calls(dstc2.domain(), stripped)


def from_dstc2(splits):
    """Once with its lexicon, and once as a domain of which nothing is known."""
    familiar, strange = [], []
    for split in splits:
        familiar += dstc2.calls(split) + one_view(split, 6, 0, interpretations=[])
        familiar += one_view(split, 6, 1, nbest=[])
        strange += dstc2.calls(split)[::4] + one_view(split, 4, 1, interpretations=[])
        strange += one_view(split, 4, 2, nbest=[])
    return [Lessons(dstc2.domain(), familiar), Lessons(dstc2.domain(), strange, lexicon=False)]


def from_simulation():
    """Calls with no plan, and calls that follow the advice over a line that repeats its errors."""
    practice, domain = Lessons(*practice_calls(PRACTICE), lexicon=False), practice_domain(seed=1)
    events = []
    for seed, model in enumerate([HEURISTIC, fit([practice])], 1_000):
        tracker = Tracker(domain, Model(concepts=model))
        for rate in ERROR_RATES:
            events += [e for call in play_calls(tracker, rate, ADVISED, seed) for e in call.events]
    return [practice, Lessons(domain, read_calls(domain, events), lexicon=False)]


def fit(lessons):
    # Senders' `features` have no common units, and words and slots' names do not carry over.
    return fit_network(lessons, blank_model(lessons, M, N, {"prosody", "word", "concept"}))


def write():
    if not dstc2.archive():
        sys.exit("BELIEFTRACK_DATA must name a folder with dstc2/")
    model = fit([*from_dstc2(["train", "dev"]), *from_simulation()])
    DEFAULT.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    write()
