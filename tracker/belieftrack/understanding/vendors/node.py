"""Reading a vendor's JSON, whose keys each of its SDKs spells in its own way."""

from functools import cached_property
from typing import Any

from belieftrack.errors import EventError

_LARGEST = 1e100  # so that a sum of scores stays finite


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


class Node:
    """A value and the path to it. `isFinal`, `is_final` and `IsFinal` are one key.

    An absent or null value reads as empty. One of the wrong type raises `EventError`.
    """

    def __init__(self, value: Any, path: str) -> None:
        self.value, self.path = value, path

    def fault(self, cause: str) -> EventError:
        return EventError(f"{cause} - at `{self.path}`")

    def __getitem__(self, key: str) -> "Node":
        return Node(self._fields.get(_plain(key)), f"{self.path}.{key}")

    def __contains__(self, key: str) -> bool:
        return self._fields.get(_plain(key)) is not None

    def expect(self, *keys: str) -> None:
        """Refuse what has none of these keys, lest another vendor's result pass for silence."""
        if not any(key in self for key in keys):
            raise self.fault(f"Not a result of this vendor: it has no `{keys[0]}`")

    def inside(self, key: str) -> "Node":
        """What an optional envelope holds."""
        inner = self[key]
        return self if inner.value is None else inner

    def entries(self) -> list["Node"]:
        values = self._typed(list, "array") or []
        return [Node(value, f"{self.path}[{number}]") for number, value in enumerate(values)]

    def text(self) -> str:
        return (self._typed(str, "str") or "").strip()

    def flag(self) -> bool | None:
        return self._typed(bool, "bool")  # type: ignore[no-any-return]

    def number(self) -> float | None:
        """Several vendors write their numbers as strings."""
        if self.value is None or self.value == "":
            return None
        try:
            if abs(number := float(self.value)) < _LARGEST:
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.fault("Expected a finite number")

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return {_plain(key): value for key, value in (self._typed(dict, "object") or {}).items()}

    def _typed(self, kind: type, name: str) -> Any:
        if self.value is None or isinstance(self.value, kind):
            return self.value
        raise self.fault(f"Expected `{name}`")
