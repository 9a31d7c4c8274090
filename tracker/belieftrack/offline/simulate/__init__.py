"""Simulated callers, a simulated recogniser, and a generated directory for them to be found in."""

from belieftrack.offline.simulate.callers import Caller, Callers
from belieftrack.offline.simulate.dialogs import Script, simulate
from belieftrack.offline.simulate.people import generate_domain, write_domain
from belieftrack.offline.simulate.recogniser import Noise, Recogniser

__all__ = [
    "Caller",
    "Callers",
    "Noise",
    "Recogniser",
    "Script",
    "generate_domain",
    "simulate",
    "write_domain",
]
