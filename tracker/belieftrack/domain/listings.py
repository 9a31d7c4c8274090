"""From a source's cells to the index, in SQL and arrays, with no Python object for a row.

The table `listings` has the columns `id`, `weight`, and s0_0, s0_1, s1_0 and so on for the slots'
columns. A message gives a row's number, from 1 below the header and leaving out empty rows,
and never its content.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from belieftrack.domain.cells import NOTHING
from belieftrack.domain.dates import TIME_OF_DAY, DateError, normalise_dates
from belieftrack.domain.forms import MAX_COMBINATIONS, Forms, combinations, spread
from belieftrack.domain.index import Column, Index, build_index, rank_weights
from belieftrack.domain.sources.base import quoted
from belieftrack.domain.spec import DomainSpec, Slot
from belieftrack.errors import DomainError
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.packed import Floats, pack
from belieftrack.slot_types import TYPES
from belieftrack.slot_types.base import ShortForms

_NOTHING = f"""('{"', '".join(NOTHING)}')"""
_NUMBERS = {
    ".": r"[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?([eE][+-]?\d+)?",
    ",": r"[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][+-]?\d+)?",
}


def index_listings(
    db: DuckDBPyConnection,
    spec: DomainSpec,
    short_forms: dict[str, ShortForms | None],
    decimal: str | None,
    advance: Callable[[], None],
) -> Index:
    """Index the table `cells`. `advance` is called after the checks, and after each slot."""
    directory = spec.directory
    assert directory is not None
    cells = {
        slot: {f"s{i}_{j}": title for j, title in enumerate(spec.slots[slot].all_columns)}
        for i, slot in enumerate(spec.listed_slots)
    }
    titles = {name: title for own in cells.values() for name, title in own.items()}
    extras = {"id": directory.id, "weight": directory.weight}
    listings = _Listings(
        db, titles | {n: title for n, title in extras.items() if title}, spec.columns
    )
    for slot, own in cells.items():
        for name in own:
            listings.tidy_values(name, spec.slots[slot])
    if directory.weight:
        listings.parse_weights(decimal)
    if directory.id:
        listings.order_by_id()
    advance()

    slots = []
    for slot, own in cells.items():
        slots.append(listings.encode([*own], spec.slots[slot].separator, short_forms[slot]))
        advance()
    sizes = combinations(slots)
    if sizes.max() > MAX_COMBINATIONS:
        raise DomainError(f"a listing has over {MAX_COMBINATIONS:,} combinations of its values")
    if not directory.weight and sizes.max() == 1:
        ids, columns = listings.pack_ids(None), [Column(each.values, each.places) for each in slots]
        db.close()
        return build_index(ids, columns, None)
    order, weights = rank_weights((listings.weights() if directory.weight else 1.0) / sizes)
    repeats = sizes[order]
    rows = order.astype(np.int32).repeat(repeats)
    ids = listings.pack_ids(rows)
    db.close()
    columns = [*map(Column, [each.values for each in slots], spread(slots, rows, sizes))]
    return build_index(ids, columns, weights.repeat(repeats), 1 / repeats.repeat(repeats))


class _Listings:
    def __init__(self, db: DuckDBPyConnection, titles: dict[str, str], columns: list[str]) -> None:
        self._db, self._titles = db, titles
        tidied = (f"tidy(c{columns.index(title)}) AS {name}" for name, title in titles.items())
        db.execute(f"CREATE TABLE listings AS SELECT {', '.join(tidied)} FROM cells")
        db.execute("DROP TABLE cells")
        self._size = self._one("SELECT count(*) FROM listings")
        if not self._size:
            raise DomainError("it has no rows")

    def tidy_values(self, name: str, slot: Slot) -> None:
        kind = TYPES[slot.type]
        self.check_values(name, kind.exact_cells, slot.separator)
        if kind.whole_cells:
            self.drop_point_zero(name)
        if kind.dated_cells:
            self.normalise_dates(name, slot)

    def check_values(self, name: str, exact: bool, separator: str | None = None) -> None:
        length = f"length({name})"
        if separator:
            length = f"list_max([length(each) FOR each IN {_split(name, separator)}])"
        self._refuse(
            name, f"{length} > {MAX_VALUE_LENGTH}", f"is over {MAX_VALUE_LENGTH} characters"
        )
        if exact:
            self._refuse(
                name,
                rf"regexp_full_match({name}, '\d[.,]\d+E\+\d\d')",
                "was rounded by a spreadsheet; format the column as text and export it again",
            )

    def drop_point_zero(self, name: str) -> None:
        """Data frames write a column of whole numbers with gaps as 90210.0."""
        decimal = rf"contains({name}, '.') AND regexp_full_match({name}, '\d+\.\d+')"
        if not self._first_row(f"{decimal} AND NOT ends_with({name}, '.0')"):
            self._db.execute(f"UPDATE listings SET {name} = {name}[:-3] WHERE {decimal}")

    def normalise_dates(self, name: str, slot: Slot) -> None:
        self._db.execute(
            f"UPDATE listings SET {name} = regexp_replace({name}, ?, '')", [TIME_OF_DAY]
        )
        self._db.execute(f"UPDATE listings SET {name} = '' WHERE lower({name}) IN {_NOTHING}")
        distinct = f"SELECT {name} FROM listings WHERE {name} <> '' GROUP BY 1 ORDER BY min(rowid)"
        texts = (text for (text,) in self._db.sql(distinct).fetchall())
        try:
            dates = normalise_dates(texts, slot.date_order, slot.first_year)
        except DateError as error:
            row = self._one(f"SELECT min(rowid) + 1 FROM listings WHERE {name} = ?", error.text)
            raise self._fault(name, row, str(error)) from None
        self._db.execute(
            f"""UPDATE listings SET {name} = iso FROM (
                SELECT unnest(split(?, chr(10))) AS text, unnest(split(?, chr(10))) AS iso
            ) WHERE {name} = text AND text <> iso""",
            ["\n".join(dates), "\n".join(dates.values())],
        )

    def parse_weights(self, decimal: str | None) -> None:
        """Make `weight` a number, under whichever decimal mark fits the whole column."""
        bare = r"regexp_replace(weight, '[ ''%\p{Sc}]', '', 'g')"
        bare = f"if(lower(weight) IN {_NOTHING}, '0', {bare})"
        self._db.execute(
            f"UPDATE listings SET weight = {bare} WHERE try_cast(weight AS UBIGINT) IS NULL"
        )
        numbers = {}
        for mark in decimal or ".,":
            digits = f"replace(replace(weight, '{'.,'.replace(mark, '')}', ''), ',', '.')"
            fits = f"regexp_full_match(weight, '{_NUMBERS[mark]}')"
            numbers[mark] = f"if({fits}, try_cast({digits} AS DOUBLE), NULL)"
        first_misfits = {
            number: self._first_row(f"{number} IS NULL") or np.inf for number in numbers.values()
        }
        number, *others = sorted(first_misfits, key=lambda n: -first_misfits[n])
        self._refuse("weight", f"{number} IS NULL", "is not a number")
        self._refuse("weight", f"NOT {number} BETWEEN 0 AND 1e100", "is negative or too large")
        for other in (other for other in others if first_misfits[other] == np.inf):
            # Readings that differ by one factor give the same priors.
            ratio = f"round(log({number} / {other}))"
            if self._one(f"SELECT count(DISTINCT {ratio}) FROM listings WHERE {other} > 0") > 1:
                cause = 'can be read in two ways; set `decimal` in [directory] to "." or ","'
                self._refuse("weight", f"{number} <> {other}", cause)
        self._db.execute(f"ALTER TABLE listings ALTER weight TYPE DOUBLE USING {number}")

    def order_by_id(self) -> None:
        """Keep one of each repeated row, in an order that does not depend on the source's."""
        self.check_values("id", exact=True)
        self._refuse("id", "id = ''", "is empty")
        self.drop_point_zero("id")
        repeated = "id IN (SELECT id FROM listings GROUP BY id HAVING count(*) > 1)"
        self._db.execute(
            f"""CREATE TABLE repeats AS SELECT rowid AS row,
            min(rowid) OVER (PARTITION BY id) AS first,
            min(rowid) OVER (PARTITION BY {", ".join(self._titles)}) AS twin
            FROM listings WHERE {repeated}"""
        )
        clashes = "SELECT row + 1, first + 1 FROM repeats WHERE twin <> first ORDER BY row LIMIT 1"
        for row, first in self._db.sql(clashes).fetchall():
            raise self._fault("id", row, f"is the same as in row {first}, but the rows differ")
        self._db.execute(
            """CREATE OR REPLACE TABLE listings AS FROM listings
            WHERE rowid NOT IN (SELECT row FROM repeats WHERE row <> first)
            ORDER BY strlen(id), id"""
        )
        self._size = self._one("SELECT count(*) FROM listings")

    def weights(self) -> Floats:
        """An empty or zero weight becomes half the least, so that the customer can be found."""
        weights = np.array(self._db.sql("SELECT weight FROM listings").fetchnumpy()["weight"])
        positive = weights[weights > 0]
        return np.where(weights > 0, weights, positive.min() / 2 if positive.size else 1.0)

    def encode(self, names: list[str], separator: str | None, short: ShortForms | None) -> Forms:
        """A slot's columns. Values are numbered in the order in which they first occur."""
        cells = [_split(name, separator) if separator else f"[{name}]" for name in names]
        first, further = names[0], "SELECT 0 AS row, '' AS value WHERE false"
        if names[1:] or separator:
            first = f"coalesce([each FOR each IN {' || '.join(cells)} IF each <> ''][1], '')"
        given = f"""SELECT rowid AS row, {first} AS first, unnest({" || ".join(cells)}) AS value
            FROM listings"""
        if first != names[0]:
            further = f"SELECT row, value FROM ({given}) WHERE value NOT IN ('', first)"
        if short:
            rewritten = [
                f"regexp_replace(value, {_text(a)}, {_text(b)})" for a, b in short.rewrites
            ]
            further += f""" UNION SELECT row, form FROM (
                SELECT row, first, unnest([{", ".join(rewritten)}]) AS form FROM ({given})
                WHERE regexp_matches(value, {_text(short.long)})
            ) WHERE form <> first AND NOT regexp_full_match(form, {_text(short.empty)})"""
        self._db.execute(
            f"""CREATE OR REPLACE TABLE further AS SELECT DISTINCT * FROM ({further}) ORDER BY ALL;
            CREATE OR REPLACE TEMP VIEW forms AS
            SELECT rowid AS place, {first} AS value FROM listings
            UNION ALL SELECT rowid + {self._size}, value FROM further;
            CREATE OR REPLACE TABLE distinct_values AS
            SELECT value FROM forms GROUP BY 1 ORDER BY min(place)"""
        )
        pairs = self._db.sql(
            """SELECT place::INTEGER AS form, d.rowid::INTEGER AS place
            FROM forms JOIN distinct_values d USING (value)"""
        ).fetchnumpy()
        places = np.empty(len(pairs["form"]), np.int32)
        places[np.asarray(pairs["form"])] = pairs["place"]
        owners = self._db.sql("SELECT row::INTEGER AS row FROM further").fetchnumpy()["row"]
        values = self._pack("SELECT value, rowid AS place FROM distinct_values")
        return Forms(values, places[: self._size], np.asarray(owners), places[self._size :])

    def pack_ids(self, order: np.ndarray | None) -> bytes:
        value = "id" if "id" in self._titles else "(rowid + 1)::VARCHAR"
        ids = f"SELECT {value} AS value, rowid AS place FROM listings"
        if order is not None:
            self._db.register("ranks", {"row": order, "rank": np.arange(len(order))})
            ids = f"SELECT value, rank AS place FROM ({ids}) JOIN ranks ON place = row"
        return self._pack(ids)

    def _pack(self, query: str) -> bytes:
        """A tidy cell holds no line break, so one can stand for the end mark."""
        batches = self._db.sql(
            f"""SELECT encode(string_agg(value || chr(10), '' ORDER BY place)) FROM ({query})
            GROUP BY place // 100000 ORDER BY place // 100000"""
        ).fetchall()
        return b"".join(batch for (batch,) in batches).replace(b"\n", pack([""]))

    def _one(self, query: str, *parameters: str) -> Any:
        return self._db.execute(query, parameters).fetchall()[0][0]

    def _first_row(self, condition: str) -> int | None:
        row: int | None = self._one(f"SELECT min(rowid) + 1 FROM listings WHERE {condition}")
        return row

    def _refuse(self, name: str, condition: str, cause: str) -> None:
        if row := self._first_row(condition):
            raise self._fault(name, row, cause)

    def _fault(self, name: str, row: int, cause: str) -> DomainError:
        return DomainError(f"`{self._titles[name]}` in row {row} {cause}")


def _split(name: str, separator: str) -> str:
    return f"[trim(piece) FOR piece IN split({name}, {_text(separator)})]"


def _text(text: str) -> str:
    return quoted(text, "'")
