"""Callers who know their own values and answer what they are asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from belieftrack.domain import Directory, Domain
from belieftrack.messages import (
    Affirm,
    Choose,
    Confirm,
    Inform,
    Negate,
    Request,
    SystemAct,
    UserAct,
)


@dataclass
class Caller:
    """`listing` is None for a stranger. `stated` is what the caller has told the system so far.

    `forms` are the further (slot, value) pairs that they answer to, such as a maiden name.
    """

    listing: str | None
    values: dict[str, str]
    stated: dict[str, str] = field(default_factory=dict)
    forms: set[tuple[str, str]] = field(default_factory=set)

    def agrees(self, slot: str, value: str) -> bool:
        return self.values.get(slot) == value or (slot, value) in self.forms

    def answer(self, prompt: Sequence[SystemAct]) -> list[UserAct]:
        """Yes or no to a confirmation, and the slots asked for.

        An open question gets the next slot that is not yet stated.
        """
        acts: list[UserAct] = []
        asked: list[str] = []
        for act in prompt:
            if isinstance(act, Confirm):
                right = all(self.agrees(*pair) for pair in act.values.items())
                acts.append(Affirm() if right else Negate())
                self.stated.update(act.values if right else {})
            elif isinstance(act, Choose):
                asked.append(act.slot)
            elif isinstance(act, Request):
                asked += act.slots or [slot for slot in self.values if slot not in self.stated][:1]
        given = {slot: self.values[slot] for slot in asked if slot in self.values}
        self.stated.update(given)
        return [*acts, Inform(given)] if given else acts


class Callers:
    """Draws callers by the domain's priors. `strangers` is the share who are in no row."""

    def __init__(self, domain: Domain, rng: np.random.Generator, strangers: float = 0.0) -> None:
        self._slots = domain.spec.slots
        self._directory = directory = domain.directory
        self._rng = rng
        self._strangers = strangers
        if directory:
            weights = directory.row_weights(np.arange(len(directory), dtype=np.int32))
            self._cumulative = np.cumsum(weights)

    def draw(self) -> Caller:
        """A stranger takes each value from a different row. So does an empty cell."""
        listing, known, forms = None, {}, set()
        if self._directory and self._rng.random() >= self._strangers:
            row = self._draw_row()
            listing, known = self._directory.listing_id(row), self._directory.row_values(row)
            forms = _forms(self._directory, row)
        values = {slot: known.get(slot) or self._draw_value(slot) for slot in self._slots}
        return Caller(
            listing, {slot: value for slot, value in values.items() if value}, forms=forms
        )

    def _draw_row(self) -> int:
        return int(self._cumulative.searchsorted(self._rng.random() * self._cumulative[-1]))

    def _draw_value(self, name: str) -> str:
        """A value by its prior, or "" where the domain knows none."""
        slot = self._slots[name]
        if slot.column and self._directory:
            drawn = (self._directory.row_values(self._draw_row())[name] for _ in range(100))
            return next(filter(None, drawn), "")
        if not slot.values:
            return ""
        weights = np.array([slot.prior.get(value, 1.0) for value in slot.values])
        return slot.values[self._rng.choice(len(weights), p=weights / weights.sum())]


def _forms(directory: Directory, row: int) -> set[tuple[str, str]]:
    """The values in all rows of this row's listing, which follow each other."""
    listing = directory.listing_id(row)
    return {
        pair
        for side in (range(row, -1, -1), range(row + 1, len(directory)))
        for each in takewhile(lambda other: directory.listing_id(other) == listing, side)
        for pair in directory.row_values(each).items()
    }
