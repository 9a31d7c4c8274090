"""The hand-written rule that the paper's models replace."""

from belieftrack.concepts.hypotheses import FIRST, OTHER, UNSTATED
from belieftrack.concepts.mentions import Mentions
from belieftrack.evidence import Turn
from belieftrack.evidence.answers import answers

CONFIRMED = 0.95  # no value is ever believed more; the rest is kept for other


def apply_rule(
    values: list[str], belief: list[float], mentions: Mentions, turn: Turn, size: int
) -> list[float]:
    """A yes sets 0.95, a no deletes, and new values, of `size` possible, are multiplied in."""
    parses = bool(turn.result.interpretations)
    groups = turn.parsed if parses else turn.spoken
    yes, no = answers(groups)
    likeliest = max([max(group.p) for group in groups if not group.shape.answer], default=0.0)
    heard = mentions.parsed if parses else mentions.spoken
    belief = belief.copy()
    for place, value in enumerate(values, FIRST):
        asked = mentions.prompted.get(value) == "confirm"
        if asked and yes > max(no, likeliest):
            belief = [0.0] * len(belief)
            belief[place], belief[OTHER] = CONFIRMED, 1 - CONFIRMED
            return belief
        if (asked and no > max(yes, likeliest)) or mentions.denied.get(value, 0.0) > 0.5:
            belief[place], belief[OTHER] = 0.0, belief[OTHER] + belief[place]
            heard = {other: p for other, p in heard.items() if other != value}
    evidence = [heard.get(value, 0.0) for value in values]
    return _multiply(belief, evidence, max(size, len(values) + 1)) if any(evidence) else belief


def _multiply(belief: list[float], evidence: list[float], size: int) -> list[float]:
    """Each side spreads what it leaves of 1 evenly over the values that it does not name."""
    held = belief[FIRST:]
    unheld, unheard = _share(held, size), _share(evidence, size)
    products = [(b or unheld) * (e or unheard) for b, e in zip(held, evidence, strict=True)]
    total = sum(products) + unheld * unheard * (size - len(held))
    scale = min(1 / total, CONFIRMED / sum(products))
    rest = 1 - scale * sum(products)
    unstated = (rest - (1 - CONFIRMED)) * belief[UNSTATED] / (sum(belief[:FIRST]) or 1.0)
    unstated = max(unstated, 0.0)
    return [unstated, rest - unstated, *[scale * product for product in products]]


def _share(p: list[float], size: int) -> float:
    return max(1 - sum(p), 1 - CONFIRMED) / (size - sum(map(bool, p)))
