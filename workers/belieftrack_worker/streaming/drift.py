"""Signs that the callers, the producers, the recogniser or the directory have changed."""

from belieftrack.messages import AsrResult, Belief, Event, Label, TurnTimeout
from belieftrack_worker import metrics


def observe_result(result: AsrResult) -> None:
    length = max(len(result.nbest), len(result.interpretations))
    metrics.LIST_LENGTH.observe(length)
    if not length:
        metrics.EMPTY_LISTS.add()


def observe_unchanged(event: Event) -> None:
    """Labels, interim results and timeouts that lost change nothing, but are no repeats."""
    if not isinstance(event, Label | TurnTimeout) and getattr(event, "final", True):
        metrics.REPEATED.add()


def observe_belief(belief: Belief) -> None:
    metrics.TURNS.add()
    metrics.UNLISTED.observe(belief.unlisted)
    if belief.listings:
        metrics.TOP_BELIEF.observe(belief.listings[0].p)
    elif tops := [concept.values[0].p for concept in belief.concepts.values() if concept.values]:
        metrics.TOP_BELIEF.observe(max(tops))
    if belief.advice is not None:
        metrics.ADVICE.add(1, str(belief.advice.__struct_config__.tag))
