"""Text as it is compared: letters, marks and digits of any script, with no case."""

import unicodedata
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

Symbols = NDArray[np.uint16]
CACHED_WORDS = 20_000
# A symbol's base is its ASCII letter or digit, which the model of mishearing goes by.
BASES, NO_BASE = 128, 127
APOSTROPHES = "'`\u00b4\u2018\u2019\u02bc"
_NO_SYMBOL = regex.compile(r"[^\p{L}\p{M}\p{N}\n]+|\u02bc")
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "t", "æ": "a", "œ": "o", "\u0131": "i"}


def lower(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def symbols(text: str) -> str:
    """Line ends stay, so that many values can be done at once."""
    return _NO_SYMBOL.sub("", lower(text))


@lru_cache(CACHED_WORDS)
def plain(text: str) -> str:
    """One value's symbols."""
    return symbols(text).replace("\n", "")


def _base(letter: str) -> str:
    first = unicodedata.normalize("NFD", _PLAIN.get(letter, letter))[0]
    return first if first.isascii() and first.isalpha() else letter


UNACCENTED = {p: _base(chr(p)) for p in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))}
BASE = np.full(2**16, NO_BASE, np.uint8)
BASE[:BASES] = np.arange(BASES)
BASE[list(UNACCENTED)] = [min(ord(letter), NO_BASE) for letter in UNACCENTED.values()]
BASE.flags.writeable = False
# One byte for each symbol, for an index: its base, or else a hash.
FOLDED = np.where(BASE == NO_BASE, BASES + np.arange(2**16) % BASES, BASE).astype(np.uint8)
FOLDED.flags.writeable = False


def unaccented(text: str) -> str:
    return text if text.isascii() else text.translate(UNACCENTED)


def as_array(text: str) -> Symbols:
    return np.frombuffer(text.encode("utf-16-le", "surrogatepass"), np.uint16)


def as_text(array: Symbols) -> str:
    return array.tobytes().decode("utf-16-le", "surrogatepass")
