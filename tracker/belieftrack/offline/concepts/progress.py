"""How long jobs report their progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def quietly(items: Sequence[T], _title: str) -> Iterable[T]:
    return items
