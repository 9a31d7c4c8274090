"""What is stored of a dialog: a byte that names the format, and then MessagePack."""

from typing import Generic, TypeVar

import msgspec

from belieftrack.errors import StateError

T = TypeVar("T")


class Format(Generic[T]):
    def __init__(self, name: str, number: int, kind: type[T]) -> None:
        self._name, self._number, self._header = name, number, bytes([number])
        self._encoder, self._decoder = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(kind)

    def encode(self, value: T) -> bytes:
        return self._header + self._encoder.encode(value)

    def decode(self, data: bytes) -> T:
        if data[:1] != self._header:
            raise StateError(
                f"{self._name} is not in format {self._number}; did a later release write it?"
            )
        try:
            return self._decoder.decode(memoryview(data)[1:])
        except (msgspec.DecodeError, UnicodeError):
            raise StateError(f"{self._name} is damaged") from None
