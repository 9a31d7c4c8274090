"""A likelihood over the values of one slot."""

from math import prod

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled, doubles
from belieftrack.matching.values import SlotValues
from belieftrack.packed import Floats, Offsets

LEADERS = 8


class Likelihood(Struct, frozen=True, gc=False, array_like=True):
    """P(what was heard | v), up to a constant."""

    named: dict[str, float] = {}
    floor: float = 1.0  # that of any other value
    # What the novel values that are not named have on average, beside the floor. Text can be near
    # to a value that nobody has thought of, and a parse cannot.
    novel: float = 1.0

    def ratio(self, value: str) -> float:
        """Beside a value of which nothing was heard."""
        return self.named.get(value, self.floor) / self.floor

    def only(self, values: list[str]) -> "Likelihood":
        named = self.named
        return Likelihood({v: named[v] for v in values if v in named}, self.floor, self.novel)

    def posterior(self, known: SlotValues) -> tuple[float, dict[str, float]]:
        """For a stranger: the mean ratio, and the probabilities of the leading values."""
        values, named = list(self.named), doubles([*self.named.values()])
        priors, _ = known.priors(values)
        mean, leaders, shares = _lead(named, self.floor, self.novel, priors, known.novel)
        return mean, dict(zip(map(values.__getitem__, leaders.tolist()), shares.tolist()))  # noqa: B905


def product(parts: list[Likelihood], values: list[str]) -> Likelihood:
    """That of independent observations, over these values."""
    named = {value: prod([part.ratio(value) for part in parts], start=1.0) for value in values}
    return Likelihood(named, 1.0, prod([part.novel for part in parts], start=1.0))


@compiled
def _lead(
    named: bytes, floor: float, novel: float, priors: Floats, novel_prior: float
) -> tuple[float, Offsets, Floats]:
    leaders, masses = np.empty(LEADERS + 1, np.int64), np.empty(LEADERS + 1)
    mean, unnamed, size = novel_prior * novel, 1 - novel_prior, 0
    for value, likelihood in enumerate(np.frombuffer(named, np.float64)):
        mass, rank = priors[value] * likelihood / floor, size
        mean, unnamed, size = mean + mass, unnamed - priors[value], min(size + 1, LEADERS)
        while rank and masses[rank - 1] < mass:
            leaders[rank], masses[rank], rank = leaders[rank - 1], masses[rank - 1], rank - 1
        leaders[rank], masses[rank] = value, mass
    mean += max(unnamed, 0.0)
    for rank in range(size):
        masses[rank] /= mean
    return mean, leaders[:size], masses[:size]
