"""How long jobs report their progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
# Wraps a job's items, and is given its title.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def quietly(items: Sequence[T], _title: str) -> Iterable[T]:
    return items
