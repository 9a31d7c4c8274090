"""The calls that every contender gets: four turns, one slot and one event a turn."""

from itertools import count, islice

from msgspec.structs import replace

from belieftrack import Tracker, encode
from belieftrack.messages import AsrResult
from belieftrack.offline.simulate import Noise, Script, simulate

SEED, DISTINCT_CALLS = 2027, 500
SCRIPT = Script(questions=[["first"], ["last"], ["city"], ["state"]], one_event=True)
TURNS = len(SCRIPT.questions)
_BLANK = "?"


def results(domain, calls, length, text=False):
    events = simulate(domain, calls, SEED, Noise(length=length, text=text), SCRIPT)
    return [event for event in events if isinstance(event, AsrResult)]


class Calls:
    """A few hundred generated calls, repeated under new ids."""

    def __init__(self, domain, length=100, text=False):
        events = results(domain, DISTINCT_CALLS, length, text)
        self._lines = [encode(replace(event, dialog_id=_BLANK)) for event in events]
        self._ids = count()

    def turns(self, total, live):
        """(key, turn, event) for `total` turns, with `live` calls under way at a time."""
        return islice(self._endless(live), total)

    def _endless(self, live):
        while True:
            ids = list(islice(self._ids, live))
            for turn in range(TURNS):
                for number in ids:
                    key = b"%032x" % (number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)
                    line = self._lines[number % DISTINCT_CALLS * TURNS + turn]
                    yield key, turn, line.replace(_BLANK.encode(), key, 1)


def typical_output(domain_file):
    """A real state and belief, from the middle of a 100-best call, for the no-op trackers."""
    tracker, state = Tracker.load(domain_file), None
    for event in results(tracker.domain, 1, 100)[:2]:
        state, [belief] = tracker.step(state, event)
    return state, belief
