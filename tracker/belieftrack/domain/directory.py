"""The directory: who may be calling."""

import re
from collections.abc import Container, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from belieftrack.domain.index import Column, Index, build_index, rank_weights, read_rows
from belieftrack.packed import UNKNOWN, Codes, Floats, look_up, pack, unpack


def fingerprint(slots: Sequence[str], index: Index) -> str:
    """Depends on the content alone, so it is the same on every host."""
    digest = blake2b(pack(slots), digest_size=8)
    for array in index[:-1]:  # the tallies follow from the rest
        digest.update(array.reshape(-1).data)
    return digest.hexdigest()


class Directory:
    """Listings and their values, read through an index.

    Rows and codes are positions in that index. They are for use within a turn and never stored.
    """

    def __init__(
        self, slots: Sequence[str], index: Index, fingerprint: str, folder: Path | None = None
    ) -> None:
        self.slots = tuple(slots)
        self.index = index
        self.fingerprint = fingerprint
        self.folder = folder  # where the index is cached; indexes derived from it go there too
        self.words = index.text, index.starts, index.first_codes, index.table
        self.total_weight = float(index.masses[: index.first_codes[1]].sum())
        self.listings = round(index.tallies[: index.first_codes[1]].sum(dtype=np.float64))
        self._text, self._starts = index.text.data, index.starts.data
        self._id_text, self._id_starts = index.id_text.data, index.id_starts.data

    @classmethod
    def from_columns(
        cls,
        columns: Mapping[str, Sequence[str]],
        ids: Sequence[str] | None = None,
        weights: Sequence[float] | Floats | None = None,
    ) -> "Directory":
        """Index each slot's values in memory. Ids default to the rows' numbers, from 1."""
        size = len(next(iter(columns.values())))
        order, ranked = np.arange(size), None
        if weights is not None:
            order, ranked = rank_weights(np.asarray(weights, np.float64))
        indexed = []
        for values in columns.values():
            known: dict[str, int] = {}
            places = np.array([known.setdefault(value, len(known)) for value in values], np.int32)
            indexed.append(Column(pack(list(known)), places[order]))
        packed_ids = pack([ids[row] if ids else str(row + 1) for row in order.tolist()])
        index = build_index(packed_ids, indexed, ranked)
        return cls(list(columns), index, fingerprint(list(columns), index))

    def __len__(self) -> int:
        """The number of rows. A listing has one for each combination of its values' forms."""
        return len(self.index.places)

    def code_range(self, slot: str) -> range:
        number = self.slots.index(slot)
        return range(*self.index.first_codes[number : number + 2])

    def codes(self, slot: str, values: Sequence[str]) -> Codes:
        """Each value's code, or UNKNOWN."""
        slots = np.full(len(values), self.slots.index(slot), np.int32)
        return look_up(self.words, pack(values), slots)

    def value(self, code: int) -> str:
        return str(self._text[self._starts[code] : self._starts[code + 1] - 1], "utf-8")

    def values(self, slot: str) -> list[str]:
        """The slot's distinct values in the order of their codes; "" stands for empty cells."""
        codes = self.code_range(slot)
        return unpack(bytes(self._text[self._starts[codes.start] : self._starts[codes.stop]]))

    def shares(self, slot: str, values: Sequence[str]) -> Floats:
        """Each value's prior probability."""
        codes = self.codes(slot, values)
        return np.where(codes == UNKNOWN, 0.0, self.index.masses[codes] / self.total_weight)

    def listing_id(self, row: int) -> str:
        return str(self._id_text[self._id_starts[row] : self._id_starts[row + 1] - 1], "utf-8")

    def listing_ids(self) -> list[str]:
        """Every row's id, in the order of rows."""
        return unpack(bytes(self._id_text))

    def rows_of(self, listing_id: str) -> list[int]:
        """The rows with this id, that of its first forms first. It reads every id."""
        matches = re.finditer(re.escape(pack([listing_id])), self._id_text)
        places = [match.start() for match in matches]
        rows = np.searchsorted(self.index.id_starts, places).tolist()
        return [row for row, at in zip(rows, places, strict=True) if self._id_starts[row] == at]

    def first_rows(self, listing_ids: Container[object]) -> dict[str, int]:
        """For each of these listings that there is, the row of its first forms."""
        rows = reversed([*enumerate(self.listing_ids())])
        return {listing: row for row, listing in rows if listing in listing_ids}

    def row_codes(self, rows: Codes) -> Codes:
        """The codes of these rows, a line for each slot."""
        index = self.index
        return read_rows(index.cells, index.layout, index.postings, index.places[rows]).T

    def row_weights(self, rows: Codes) -> Floats:
        if not self.index.weights.size:
            return np.ones(len(rows))
        return np.asarray(self.index.weights[0, self.index.places[rows]], np.float64)

    def row_values(self, row: int) -> dict[str, str]:
        codes = self.row_codes(np.array([row], np.int32))[:, 0].tolist()
        return {slot: self.value(code) for slot, code in zip(self.slots, codes, strict=True)}
