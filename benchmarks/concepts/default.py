"""Fit the concept model that ships: `python -m benchmarks.concepts.default`."""

import sys

import msgspec
from msgspec.structs import replace

from belieftrack import Model, Tracker
from belieftrack.concepts import HEURISTIC
from belieftrack.concepts.model import DEFAULT
from belieftrack.offline.closed_loop.calls import play_calls
from belieftrack.offline.concepts.calls import read_calls
from belieftrack.offline.concepts.fit import Lessons, blank_model, fit_network
from belieftrack.offline.concepts.practice import practice_calls, practice_domain
from benchmarks.concepts import corpus as dstc2
from benchmarks.identification import corpus as evi

M, N = 4, 4
PRACTICE, ADVISED, EVI_CALLS = 4_000, 200, 250
ERROR_RATES = (0.03, 0.1, 0.2, 0.3, 0.35, 0.45)


def one_view(calls, text):
    """The calls as a sender with raw text only, or with parses only, would have sent them."""

    def stripped(turn):
        if text:
            return replace(turn, parsed=[], result=replace(turn.result, interpretations=[]))
        return replace(turn, spoken=[], result=replace(turn.result, nbest=[]))

    return [
        call._replace(moments=[m._replace(turn=stripped(m.turn)) for m in call.moments])
        for call in calls
    ]


def from_dstc2(splits):
    """Once with its lexicon, and once as a domain of which nothing is known."""
    domain, calls = dstc2.domain(), [call for split in splits for call in dstc2.calls(split)]
    familiar = calls + one_view(calls[::6], True) + one_view(calls[1::6], False)
    strange = calls[::4] + one_view(calls[1::4], True) + one_view(calls[2::4], False)
    return [Lessons(domain, familiar), Lessons(domain, strange, lexicon=False)]


def from_evi():
    for language in evi.LANGUAGES:
        corpus = evi.load(language)
        corpus = corpus._replace(calls=corpus.calls[:: len(corpus.calls) // EVI_CALLS])
        domain = corpus.domain()
        yield Lessons(domain, read_calls(domain, corpus.events()), lexicon=False)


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
    if not (dstc2.archive() and evi.source_folder()):
        sys.exit("BELIEFTRACK_DATA must name a folder with dstc2/ and evi/")
    model = fit([*from_dstc2(["train", "dev"]), *from_evi(), *from_simulation()])
    DEFAULT.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    write()
