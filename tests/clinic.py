"""A clinic of four patients, with forms of names, a secret and `[verify]`."""

from datetime import date

from belieftrack.messages import AsrResult, Hypothesis, Request
from belieftrack.offline.simulate import Patient, write_clinic

_ROWS = [
    ("rowe", "Jessica", "Rowe", "1977-11-18", "2962", "43004", "(614) 555-0198", "Abbott"),
    ("maria", "Maria", "Keller", "1984-02-07", "7351", "02139", "(617) 555-0142", ""),
    ("daniel", "Daniel", "Keller", "2015-09-03", "8816", "02139", "(617) 555-0142", ""),
    ("hodgson", "Arthur", "Hodgson", "1966-08-27", "5473", "19104", "(215) 555-0111", ""),
]
SECRETS = [row[4] for row in _ROWS]


def small_clinic(folder):
    """The path of its domain file."""
    patients = [
        Patient(id_, 0, first, last, date.fromisoformat(born), ssn4, "", zip_, home, "", "", maiden)
        for id_, first, last, born, ssn4, zip_, home, maiden in _ROWS
    ]
    return write_clinic(folder, patients)


def spoken(*turns, dialog_id="c1"):
    """Each turn is the slots asked for and the words heard."""
    return [
        AsrResult(dialog_id, number, [Hypothesis(text, 0.95)], system=[Request(slots.split())])
        for number, (slots, text) in enumerate(turns)
    ]
