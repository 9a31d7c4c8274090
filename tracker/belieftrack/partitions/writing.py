"""MessagePack from compiled code, so that one call to msgspec makes all of a result's objects.

Each function writes at `out[at]` and returns the place after.
"""

import numpy as np
from msgspec import msgpack

from belieftrack.compiled import inlined
from belieftrack.domain.words import Bytes, Texts

# The kinds of header. Each is followed by four bytes, so its size can be filled in later.
INTEGER, TEXT, LIST, MAP = 0xCE, 0xDB, 0xDD, 0xDF
HEADER_BYTES = 5
_FLOAT = 0xCB


def constant(text: str) -> Bytes:
    return np.frombuffer(msgpack.encode(text), np.uint8)


@inlined
def put_header(out: Bytes, at: int, kind: int, number: int) -> int:
    out[np.uint64(at)] = kind
    for byte in range(4):
        out[np.uint64(at + 1 + byte)] = number >> (24 - 8 * byte)
    return at + HEADER_BYTES


@inlined
def put_probability(out: Bytes, at: int, p: float) -> int:
    bits = np.float64(min(max(p, 0.0), 1.0)).view(np.int64)
    out[np.uint64(at)] = _FLOAT
    for byte in range(8):
        out[np.uint64(at + 1 + byte)] = bits >> (56 - 8 * byte)
    return at + 9


@inlined
def put_constant(out: Bytes, at: int, encoded: Bytes) -> int:
    for byte in range(len(encoded)):
        out[np.uint64(at + byte)] = encoded[byte]
    return at + len(encoded)


@inlined
def length(texts: Texts, code: int) -> int:
    return int(texts[1][np.uint64(code + 1)] - texts[1][np.uint64(code)] - 1)


@inlined
def put_word(out: Bytes, at: int, texts: Texts, code: int) -> int:
    start, size = texts[1][np.uint64(code)], length(texts, code)
    at = put_header(out, at, TEXT, size)
    for byte in range(size):
        out[np.uint64(at + byte)] = texts[0][np.uint64(start + byte)]
    return at + size
