"""Simulated callers, a simulated recogniser, and a generated directory for them to be found in."""

from belieftrack.offline.simulate.callers import Caller, Callers
from belieftrack.offline.simulate.clinic import Patient, generate_patients, write_clinic
from belieftrack.offline.simulate.dialogs import Script, simulate
from belieftrack.offline.simulate.patients import KINDS, ClinicCallers
from belieftrack.offline.simulate.people import generate_domain, write_domain
from belieftrack.offline.simulate.recogniser import Noise, Recogniser
from belieftrack.offline.simulate.voice import CLINIC_NOISE, Voice

__all__ = [
    "CLINIC_NOISE",
    "KINDS",
    "Caller",
    "Callers",
    "ClinicCallers",
    "Noise",
    "Patient",
    "Recogniser",
    "Script",
    "Voice",
    "generate_domain",
    "generate_patients",
    "simulate",
    "write_clinic",
    "write_domain",
]
