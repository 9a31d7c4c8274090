"""What the caller asks of the system, besides giving values."""

from typing import NamedTuple

from belieftrack.evidence import Observation
from belieftrack.messages import Signal
from belieftrack.understanding.text.mentions import LIKELY, Scene
from belieftrack.understanding.text.roles import SIGNALS, Entry


class Signals(NamedTuple):
    signals: list[Signal]
    lacking: tuple[str, ...]
    unfinished: tuple[str, ...]


def signals_of(entry: Entry, scene: Scene, observations: dict[str, list[Observation]]) -> Signals:
    """A caller who goes on to give the value lacks nothing, and needs no more time."""
    given = [slot for slot, views in observations.items() if views[-1].stated > LIKELY]
    unfinished = tuple([slot for slot in given if observations[slot][-1].unfinished])
    if entry.roles.isdisjoint(SIGNALS):
        return Signals([], (), unfinished)
    roles = [word.role for word in entry.words]
    lacking: tuple[str, ...] = ()
    if "lacks" in roles:
        named = [cue.slots for cue in entry.cues if cue.own and cue.start >= roles.index("lacks")]
        lacking = tuple(sorted({*(named[0] if named else scene.asked)}.difference(given)))
    said = [role for role in roles if role not in ("filler", "talk")]
    holds = {
        "lacks": bool(lacking) or not (given or scene.confirmed),
        "wait": said[-1:] == ["wait"] or not (len(given) > len(unfinished) or "no" in said),
    }
    signals = [each for each in SIGNALS if each in entry.roles and holds.get(each, True)]
    return Signals(signals, lacking, unfinished)
