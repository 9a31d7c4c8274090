"""Lists of strings held in flat arrays, so that they can be memory-mapped and searched by numba."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined, prefetch

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Offsets = NDArray[np.int64]
# Packed words, where each starts, each slot's first code, and a hash table. A word's number is its
# code.
WordTable = tuple[Bytes, Offsets, Offsets, Codes]

Unit = TypeVar("Unit", np.uint8, np.uint16)

UNKNOWN = -1
# Ends every word. It occurs in no UTF-8 text, and Python's surrogate escape writes it.
_END, _END_BYTE = "\udcff", 0xFF
_NUL_TO_END = bytes.maketrans(b"\0", b"\xff")


def pack(words: Sequence[str]) -> bytes:
    """The words in UTF-8, each followed by an end mark."""
    text = "\0".join([*words, ""])
    if text.count("\0") == len(words):  # three times as fast as the general way
        return text.encode().translate(_NUL_TO_END)
    return _END.join([*words, ""]).encode(errors="surrogateescape")


def unpack(text: bytes) -> list[str]:
    return text.decode(errors="surrogateescape").split(_END)[:-1]


@compiled
def word_starts(text: Bytes) -> Offsets:
    """Where each word of a packed text starts, and lastly where the text ends."""
    starts, count = np.zeros((text == _END_BYTE).sum() + 1, np.int64), 0
    for place, byte in enumerate(text):
        count += byte == _END_BYTE
        starts[count] += (place + 1) * (byte == _END_BYTE)
    return starts


def index_words(columns: Sequence[bytes]) -> WordTable:
    """Index each slot's packed words."""
    text = np.frombuffer(b"".join(columns), np.uint8)
    starts = word_starts(text)
    first_codes = np.searchsorted(starts, np.cumsum([0, *map(len, columns)]))
    words = text, starts, first_codes, _build_table(text, starts, first_codes)
    freeze(*words)
    return words


def freeze(*arrays: NDArray[np.generic]) -> None:
    """As when memory-mapped, so that numba compiles each function for one type."""
    for array in arrays:
        array.flags.writeable = False


@inlined
def _hash_word(text: Bytes, start: int) -> tuple[int, int]:
    """40 bits of FNV-1a of the word at `start`, and where the next word starts."""
    digest = np.uint64(0xCBF29CE484222325)
    while text[np.uint64(start)] != _END_BYTE:
        digest = (digest ^ np.uint64(text[np.uint64(start)])) * np.uint64(0x100000001B3)
        start += 1
    return int(np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(24))), start + 1


@inlined
def _seat(table: Codes, digest: int, slot: int, probe: int) -> np.uint64:
    return np.uint64((digest + slot * 0x9E3779B9 + probe) & (len(table) - 1))


@compiled
def _build_table(text: Bytes, starts: Offsets, first_codes: Offsets) -> Codes:
    """An open-addressing table of codes, where slot s owns the codes from `first_codes[s]` on."""
    size = 2
    while size < 2 * len(starts):
        size *= 2
    table = np.full(size, UNKNOWN, np.int32)
    for slot in range(len(first_codes) - 1):
        for code in range(first_codes[slot], first_codes[slot + 1]):
            digest, probe = _hash_word(text, starts[code])[0], 0
            while table[_seat(table, digest, slot, probe)] != UNKNOWN:
                probe += 1
            table[_seat(table, digest, slot, probe)] = code
    return table


@compiled
def look_up(words: WordTable, packed: bytes, slots: Codes) -> Codes:
    """The code of each word of a packed text in its slot, or UNKNOWN."""
    (text, starts, first_codes, table), size = words, len(slots)
    wanted = np.frombuffer(packed, np.uint8)
    codes, digests, ends = (
        np.empty(size, np.int32),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    # In separate passes, the words' waits for memory overlap.
    start = 0
    for word in range(size):
        digests[word], start = _hash_word(wanted, start)
        ends[word] = start
        prefetch(table, _seat(table, digests[word], slots[word], 0))
    for word in range(size):
        codes[word] = table[_seat(table, digests[word], slots[word], 0)]
        prefetch(starts, codes[word])
    for word in range(size):
        prefetch(text, starts[codes[word]])
    start = 0
    for word in range(size):
        slot, code, probe = slots[word], codes[word], 0
        while code != UNKNOWN:
            at = starts[np.uint32(code)]
            alike = starts[np.uint32(code + 1)] - at == ends[word] - start
            if alike and first_codes[slot] <= code < first_codes[slot + 1]:
                for byte in range(ends[word] - start - 1):
                    alike &= wanted[np.uint64(start + byte)] == text[np.uint64(at + byte)]
                if alike:
                    break
            probe += 1
            code = table[_seat(table, digests[word], slot, probe)]
        codes[word], start = code, ends[word]
    return codes


@compiled
def gather(text: NDArray[Unit], starts: Offsets, codes: Codes) -> NDArray[Unit]:
    """The words of these codes, packed."""
    size = 0
    for code in codes:
        size += starts[code + 1] - starts[code]
    packed, size = np.empty(size, text.dtype), 0
    for code in codes:
        for place in range(starts[code], starts[code + 1]):
            packed[size] = text[place]
            size += 1
    return packed
