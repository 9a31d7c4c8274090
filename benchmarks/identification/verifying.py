"""Verifying EVI's callers on their postcode and their date of birth."""

import random
from contextlib import suppress
from datetime import date

import numpy as np
from msgspec.structs import replace

from belieftrack import Tracker
from belieftrack.domain.spec import VerifySpec
from belieftrack.messages import Accept
from benchmarks.identification.corpus import LANGUAGES

VERIFY = VerifySpec(["postcode", "dob"], need=2, attempts=3)
CHOICES = {"day": range(1, 32), "month": range(1, 13), "year": range(1900, 2022)}


def another_date(row, rows, rng):
    born = date.fromisoformat(row["dob"])
    while True:
        part = rng.choice([*CHOICES])
        with suppress(ValueError):
            if (other := born.replace(**{part: rng.choice(CHOICES[part])})) != born:
                return {"dob": other.isoformat()}


def another_postcode(row, rows, rng):
    while (other := rng.choice(rows)["postcode"]) == row["postcode"]:
        pass
    return {"postcode": other}


def with_impostors(corpus, change):
    """The same calls, but each caller's row says something else."""
    rng, callers = random.Random(0), {call.label.listing for call in corpus.calls}
    rows = corpus.rows
    return corpus._replace(
        rows=[r | change(r, rows, rng) if r["id"] in callers else r for r in rows]
    )


def first_accepted(tracker, call):
    state = None
    for turn in call.turns:
        state, [belief] = tracker.step(state, turn)
        if isinstance(belief.advice, Accept):
            return belief.advice.listing
    return None


def accepted(corpus, models):
    domain = corpus._replace(spec=replace(corpus.spec, verify=VERIFY)).domain()
    trackers = [Tracker(domain, model) for model in models]
    return [first_accepted(trackers[call.fold], call) for call in corpus.calls]


def line(corpus, models):
    own = [call.label.listing for call in corpus.calls]
    shares = [np.mean(np.array(accepted(corpus, models)) == own)]
    for change in (another_date, another_postcode):
        shares.append(np.mean([*map(bool, accepted(with_impostors(corpus, change), models))]))
    return [LANGUAGES[corpus.spec.language], *(f"{share:.1%}" for share in shares)]
