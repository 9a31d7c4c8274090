"""The compressed belief: k hypotheses, other and unstated.

An update keeps the best m hypotheses, takes up to n new ones from the turn, and lumps the rest as
other. An updater then gives a distribution over those outcomes. A place that no hypothesis fills
is no outcome at all, so its mass needs no moving to other afterwards.
"""

from msgspec import Struct

from belieftrack.concepts.mentions import Mentions

UNSTATED, OTHER, FIRST = 0, 1, 2  # the order of outcomes; hypotheses start at FIRST
NEGLIGIBLE = 1e-4


class Concept(Struct, frozen=True, gc=False, array_like=True):
    """One slot's belief, with its hypotheses most probable first."""

    values: list[str] = []
    p: list[float] = []
    other: float = 0.0
    unstated: float = 1.0


ConceptsState = dict[str, Concept]
UNTOUCHED = Concept()


def line_up(concept: Concept, mentions: Mentions, m: int, n: int) -> tuple[list[str], list[float]]:
    """The hypotheses of this update, and the initial belief in each outcome."""
    values, belief = concept.values[:m], [concept.unstated, concept.other, *concept.p[:m]]
    dropped = dict(zip(concept.values[m:], concept.p[m:], strict=True))
    full = len(values) + n
    for value in mentions.ranked():
        if value not in values:
            values.append(value)
            belief.append(dropped.pop(value, 0.0))
            if len(values) == full:
                break
    belief[OTHER] = min(belief[OTHER] + sum(dropped.values()), 1.0)
    return values, belief


def settle(values: list[str], belief: list[float]) -> Concept:
    """Put the hypotheses in order, and fold the hopeless ones into other."""
    kept, shares, other = [], [], belief[OTHER]
    for p, value in sorted(zip(belief[FIRST:], values, strict=True), reverse=True):
        if p >= NEGLIGIBLE:
            kept.append(value)
            shares.append(p)
        else:
            other += p
    return Concept(kept, shares, min(other, 1.0), belief[UNSTATED])
