"""Lists of strings held in flat arrays, so that they can be memory-mapped and searched by numba."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined, prefetch

Bytes = NDArray[np.uint8]
Codes = NDArray[np.int32]
Offsets = NDArray[np.int64]
# Packed words, and where each starts. A word's number is its code.
Texts = tuple[Bytes, Offsets]
# The same, then each slot's first code, and a hash table of the codes.
Words = tuple[Bytes, Offsets, Offsets, Codes]

UNKNOWN = -1
# Ends every word. It occurs in no UTF-8 text, and Python's surrogate escape writes it.
_END, _END_BYTE = "\udcff", 0xFF


def pack(words: Sequence[str]) -> bytes:
    """The words in UTF-8, each followed by an end mark."""
    text = "\0".join([*words, ""])
    if text.count("\0") == len(words):  # three times as fast as the general way
        return text.encode().replace(b"\0", b"\xff")
    return _END.join([*words, ""]).encode(errors="surrogateescape")


def unpack(text: bytes) -> list[str]:
    return text.decode(errors="surrogateescape").split(_END)[:-1]


def word_starts(text: Bytes) -> Offsets:
    """Where each word of a packed text starts, and lastly where the text ends."""
    return np.concatenate(([0], np.flatnonzero(text == _END_BYTE) + 1))


def as_texts(words: Sequence[str]) -> Texts:
    text = np.frombuffer(pack(words), np.uint8)
    freeze(starts := word_starts(text))
    return text, starts


def index_words(columns: Sequence[bytes]) -> Words:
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
def hash_word(text: Bytes | bytes, start: int, slot: int) -> tuple[int, int]:
    """40 bits of FNV-1a of the word at `start`, salted by its slot, and where the next word starts."""
    digest = np.uint64(0xCBF29CE484222325) + np.uint64(slot)
    while text[start] != _END_BYTE:
        digest = (digest ^ np.uint64(text[start])) * np.uint64(0x100000001B3)
        start += 1
    return int(np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(24))), start + 1


@compiled
def _build_table(text: Bytes, starts: Offsets, first_codes: Offsets) -> Codes:
    """An open-addressing table of codes, where slot s owns the codes from `first_codes[s]` on."""
    size = 2
    while size < 2 * len(starts):
        size *= 2
    table = np.full(size, UNKNOWN, np.int32)
    for slot in range(len(first_codes) - 1):
        for code in range(first_codes[slot], first_codes[slot + 1]):
            place, _ = hash_word(text, starts[code], slot)
            while table[place & (size - 1)] != UNKNOWN:
                place += 1
            table[place & (size - 1)] = code
    return table


@compiled
def look_up(words: Words, wanted: bytes, slots: Codes) -> Codes:
    """The code of each word of the packed text `wanted` in its slot, or UNKNOWN."""
    text, starts, first_codes, table = words
    codes, mask = np.empty(len(slots), np.int32), len(table) - 1
    places, bounds = np.empty(len(slots), np.int64), np.zeros(len(slots) + 1, np.int64)
    # In separate passes, the words' waits for memory overlap.
    for word, slot in enumerate(slots):
        places[word], bounds[word + 1] = hash_word(wanted, bounds[word], slot)
        prefetch(table, places[word] & mask)
    for place in places:
        prefetch(text, starts[table[place & mask]])
    for word, slot in enumerate(slots):
        place, start, end = places[word], bounds[word], bounds[word + 1]
        while table[place & mask] != UNKNOWN:
            code = table[place & mask]
            if first_codes[slot] <= code < first_codes[slot + 1]:
                same = 0
                while start + same < end and wanted[start + same] == text[starts[code] + same]:
                    same += 1
                if start + same == end:
                    break
            place += 1
        codes[word] = table[place & mask]
    return codes


@compiled
def gather(text: Bytes, starts: Offsets, codes: Codes) -> Bytes:
    """The words of these codes, packed."""
    size = 0
    for code in codes:
        size += starts[code + 1] - starts[code]
    packed, size = np.empty(size, np.uint8), 0
    for code in codes:
        for place in range(starts[code], starts[code + 1]):
            packed[size] = text[place]
            size += 1
    return packed
