"""User actions as sums of plain conditions on the goal.

"No, Smythe" fits the goals that have Smythe and lack the confirmed values. That is all that have
Smythe, less those that have both. Written so, Algorithm 1 only ever splits on "has these values".
"""

from functools import lru_cache

from msgspec import Struct

from belieftrack.evidence import Group, Shape
from belieftrack.evidence.answers import subject


class Condition(Struct, frozen=True, gc=False):
    """A weight, and the values that a goal must have for each action of a group."""

    weight: float
    slots: tuple[str, ...]
    columns: list[list[str]]
    impossible: bytes = b""  # whether the values contradict each other, for each action


def project(groups: list[Group], slots: tuple[str, ...], confirming: bool) -> list[Group]:
    """What the actions say about these slots. Those that say nothing are left off the list."""
    if all(_projected(group.shape, slots, confirming) == group.shape for group in groups):
        return groups
    shapes: dict[Shape, dict[tuple[str, ...], float]] = {}
    for group in groups:
        shape = _projected(group.shape, slots, confirming)
        columns = [group.columns[group.shape.slots.index(slot)] for slot in shape.slots]
        actions = shapes.setdefault(shape, {})
        for p, *values in zip(group.p, *columns, strict=True):
            actions[tuple(values)] = actions.get(tuple(values), 0.0) + p
    shapes.pop(Shape(), None)
    return [
        Group(shape, list(map(list, zip(*actions, strict=True))), list(actions.values()))
        for shape, actions in shapes.items()
    ]


@lru_cache(maxsize=1024)
def _projected(shape: Shape, slots: tuple[str, ...], confirming: bool) -> Shape:
    # To deny a combination says nothing certain about a part of it.
    denied = [pairs for pairs in shape.denied if all(slot in slots for slot, _ in pairs)]
    kept = [slot for slot in shape.slots if slot in slots]
    return Shape(tuple(kept), shape.answer if confirming else None, tuple(denied))


def expand(group: Group, confirmed: dict[str, str], blame: float, wrong: float) -> list[Condition]:
    """The conditions that sum to each action's fit with a goal.

    `blame` is the chance that a no is about these confirmed values rather than others in the same
    question, and `wrong` the chance that the caller answers yes for no or no for yes.
    """
    shape = group.shape
    if not shape.answer and not shape.denied:
        return [Condition(1.0, shape.slots, group.columns)]

    # Each factor is a constant plus a weight on some values.
    factors = [(1.0, -1.0, dict(pairs)) for pairs in shape.denied]
    if shape.answer == "yes":
        factors.append((wrong, 1 - 2 * wrong, subject(shape, confirmed)))
    elif shape.answer == "no":
        factors.append((1 - wrong, -(1 - 2 * wrong) * blame, subject(shape, confirmed)))

    products: list[tuple[float, dict[str, str]]] = [(1.0, {})]
    for constant, weight, values in factors:
        with_values = [
            (factor * weight, fixed | values)
            for factor, fixed in products
            if all(fixed.get(slot, value) == value for slot, value in values.items())
        ]
        products = [(factor * constant, fixed) for factor, fixed in products] + with_values
    return [_condition(group, factor, fixed) for factor, fixed in products if factor]


def _condition(group: Group, weight: float, fixed: dict[str, str]) -> Condition:
    columns = dict(zip(group.shape.slots, group.columns, strict=True))
    clashes = [
        [value != fixed[slot] for value in columns[slot]] for slot in fixed.keys() & columns.keys()
    ]
    impossible = bytes(map(any, zip(*clashes, strict=True)))
    columns |= {
        slot: [value] * len(group.p) for slot, value in fixed.items() if slot not in columns
    }
    return Condition(weight, tuple(columns), list(columns.values()), impossible)
