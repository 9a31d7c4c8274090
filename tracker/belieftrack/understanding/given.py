"""The values that one view of an utterance gives for a slot, as an observation."""

from itertools import islice

from belieftrack.evidence import Likelihood
from belieftrack.matching.values import SlotValues

LEAST_HEARD = 0.1  # a less probable value is the recogniser's noise, not something the caller said
_RUNNERS_UP, _LEAST_OFF_LIST = 4, 1e-9


def likelihood_of(given: dict[str, float], known: SlotValues) -> Likelihood:
    """A parser takes the known values as equally likely, and a novel one as one more.

    What the list leaves of 1 is spread over the values that are not on it, as in Williams (2010).
    """
    values, size = list(given), max(known.alternatives, 1)
    priors, novel = known.priors(values)
    left = max(1 - sum(given.values()), _LEAST_OFF_LIST)
    if novel:
        shares = {values[at]: known.novel / size / priors.item(at) for at in novel}
        given = given | {value: given[value] * share for value, share in shares.items()}
    return Likelihood(given, left / max(size - len(values) + len(novel), 1))


def may_be_read_back(given: dict[str, float], stored: bool, least: float) -> tuple[str, ...]:
    """Reading out a runner-up that the directory favours would tell the caller what it holds."""
    leaders = islice(given.items(), 1 if stored else _RUNNERS_UP)
    return tuple([value for value, p in leaders if p >= (LEAST_HEARD if stored else least)])
