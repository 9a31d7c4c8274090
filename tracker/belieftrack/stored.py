"""What is stored of a dialog: a byte that names the format, and then MessagePack."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import msgspec

from belieftrack.errors import StateError

T = TypeVar("T")


class Format(Generic[T]):
    """`earlier` has, for each older format's number, its type and how that becomes a `kind`."""

    def __init__(
        self,
        name: str,
        number: int,
        kind: type[T],
        earlier: Mapping[int, tuple[type[Any], Callable[[Any], T]]] = {},
    ) -> None:
        self._name, self._number, self._header = name, number, bytes([number])
        self._encoder, self._decoder = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(kind)
        self._earlier = earlier

    def encode(self, value: T) -> bytes:
        return self._header + self._encoder.encode(value)

    def decode(self, data: bytes) -> T:
        try:
            if data[:1] == self._header:
                return self._decoder.decode(memoryview(data)[1:])
            if data and data[0] in self._earlier:
                kind, migrate = self._earlier[data[0]]
                return migrate(msgspec.msgpack.decode(data[1:], type=kind))
        except (msgspec.DecodeError, ValueError):
            raise StateError(f"{self._name} is damaged") from None
        raise StateError(
            f"{self._name} is not in format {self._number}; did a later release write it?"
        )
