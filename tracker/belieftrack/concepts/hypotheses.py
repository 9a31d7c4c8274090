"""The compressed belief: k hypotheses, other and unstated.

An update keeps the best m hypotheses, takes up to n new ones from the turn, and lumps the rest as
other. An updater then gives a distribution over those outcomes. A place that no hypothesis fills
is no outcome at all, so its mass needs no moving to other afterwards.
"""

from msgspec import Struct

from belieftrack.concepts.mentions import Mentions

UNSTATED, OTHER, FIRST = 0, 1, 2  # the order of outcomes; hypotheses start at FIRST


class Concept(Struct, frozen=True, gc=False, array_like=True):
    """One slot's belief, with its hypotheses most probable first."""

    values: list[str] = []
    p: list[float] = []
    other: float = 0.0
    unstated: float = 1.0


ConceptsState = dict[str, Concept]


def line_up(concept: Concept, mentions: Mentions, m: int, n: int) -> tuple[list[str], list[float]]:
    """The hypotheses of this update, and the initial belief in each outcome."""
    values = concept.values[:m]
    heard = mentions.parsed or mentions.spoken
    ranked = dict.fromkeys(
        [*mentions.prompted, *sorted(heard, key=heard.__getitem__, reverse=True)]
    )
    values += [value for value in ranked if value not in values][:n]
    held = dict(zip(concept.values, concept.p, strict=True))
    initial = [held.pop(value, 0.0) for value in values]
    return values, [concept.unstated, concept.other + sum(held.values()), *initial]


def settle(values: list[str], belief: list[float]) -> Concept:
    ranked = sorted(zip(belief[FIRST:], values, strict=True), reverse=True)
    kept = [(p, value) for p, value in ranked if p > 0]
    return Concept([v for _, v in kept], [p for p, _ in kept], belief[OTHER], belief[UNSTATED])
