"""Scored user acts to groups of one shape."""

from collections.abc import Collection
from functools import lru_cache

from belieftrack.errors import EventError
from belieftrack.evidence.turn import Group, Shape
from belieftrack.messages import Affirm, Deny, Inform, Interpretation, Negate, UserAct
from belieftrack.understanding.prompts import check_slots

MAX_DENIALS = 4
LEAST_P = 1e-30  # an entry with less is as good as rounded to 0
# Scores that sum to more than 1 say nothing of the chance that the list is wrong.
OVERSHOOT, OVERSHOOT_TOTAL = 1.001, 0.95


def group_interpretations(entries: list[Interpretation], slots: Collection[str]) -> list[Group]:
    """Group the entries by shape, and add up repeated ones. Empty parses are off the list."""
    if not entries:
        return []
    if groups := _one_slot(entries, slots):
        total = sum(groups[0].p)
    else:
        groups, total = _any_shapes(entries, slots), sum([entry.p for entry in entries])
    if total <= OVERSHOOT:
        return groups
    scale = OVERSHOOT_TOTAL / total
    return [Group(group.shape, group.columns, [p * scale for p in group.p]) for group in groups]


def _one_slot(entries: list[Interpretation], slots: Collection[str]) -> list[Group]:
    """The usual long list, of distinct values for one slot, read without a call for each entry."""
    try:
        [first] = entries[0].acts
        [slot] = first.values if type(first) is Inform else {}
        heard = {
            act.values[slot]: entry.p
            for entry in entries
            for [act] in [entry.acts]
            if type(act) is Inform and len(act.values) == 1
        }
    except (LookupError, ValueError):
        return []
    scores = list(heard.values())
    if slot not in slots or len(heard) < len(entries) or "" in heard or min(scores) < LEAST_P:
        return []
    return [Group(_informing((slot,)), [list(heard)], scores, heard)]


def _any_shapes(entries: list[Interpretation], slots: Collection[str]) -> list[Group]:
    shapes: dict[Shape, dict[tuple[str, ...], float]] = {}
    for number, entry in enumerate(entries):
        shape, values = _read_acts(entry.acts, slots, number)
        # A probability rounded to 0 would rule the value out for the rest of the call.
        if entry.p >= LEAST_P:
            actions = shapes.setdefault(shape, {})
            actions[values] = actions.get(values, 0.0) + entry.p
    shapes.pop(Shape(), None)
    return [
        Group(shape, [list(column) for column in zip(*actions, strict=True)], [*actions.values()])
        for shape, actions in shapes.items()
    ]


def _read_acts(
    acts: list[UserAct], slots: Collection[str], number: int
) -> tuple[Shape, tuple[str, ...]]:
    """Of two answers, or two values for a slot, the later one is the caller's correction."""
    if len(acts) == 1 and type(only := acts[0]) is Inform and all(only.values.values()):
        check_slots(only.values, slots, f"interpretations[{number}].acts")
        shape = _informing(tuple(only.values))
        return shape, tuple(map(only.values.__getitem__, shape.slots))
    given: dict[str, str] = {}
    denied = set()
    shape = Shape()
    for act in acts:
        if isinstance(act, Inform | Deny):
            check_slots(act.values, slots, f"interpretations[{number}].acts")
            values = {slot: value for slot, value in act.values.items() if value}
            if isinstance(act, Inform):
                given.update(values)
            elif values:
                denied.add(tuple(sorted(values.items())))
        elif isinstance(act, Affirm | Negate):
            shape = Shape(answer="yes" if isinstance(act, Affirm) else "no")
    if len(denied) > MAX_DENIALS:
        raise EventError(f"More than {MAX_DENIALS} denials - at `$.interpretations[{number}].acts`")
    filled = tuple(sorted(given))
    return Shape(filled, shape.answer, tuple(sorted(denied))), tuple([given[s] for s in filled])


@lru_cache(maxsize=1024)
def _informing(slots: tuple[str, ...]) -> Shape:
    return Shape(tuple(sorted(slots)))
