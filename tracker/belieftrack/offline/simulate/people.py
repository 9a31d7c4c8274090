"""A directory of fictional people, as skewed as a real one.

Each slot's frequencies follow a Zipf-Mandelbrot law, shaped after the United States:

| slot  | values | commonest | top 100 | top 1,000 |
| ----- | ------ | --------- | ------- | --------- |
| first |  5,000 |      1.5% |     51% |       87% |
| last  | 50,000 |      1.1% |     18% |       37% |
| city  |  5,000 |      3.3% |     31% |       63% |

The common names are Faker's. Rarer surnames and all cities are put together from their parts.
"""

import csv
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, product
from pathlib import Path

import msgspec
import numpy as np
from faker.providers.address.en_US import Provider as Places
from faker.providers.person.en import Provider as EnglishNames
from faker.providers.person.en_US import Provider as CensusNames
from numpy.typing import NDArray

from belieftrack.domain import Directory, Domain, DomainSpec
from belieftrack.errors import DomainError

FIRST_NAMES, SURNAMES, CITIES = 5_000, 50_000, 5_000
_ROWS_A_BATCH = 100_000
_ENDINGS = (
    "son man ley er ton ford well ing wood ett ini ski berg field ard ell ick more land by "
    "den ham lock mond ner ston ers ins ez ano sen dale"
)
_MARK = "# Fictional people. `belieftrack simulate` may write over this file and its directory."
_DOMAIN_FILE = """\
[directory]
source = "directory.csv"

[slots.first]
column = "first"
type = "name"

[slots.last]
column = "last"
type = "name"

[slots.city]
column = "city"
type = "name"

[slots.state]
column = "state"
"""


def generate_domain(rows: int, seed: int = 0) -> Domain:
    """The domain that `write_domain` writes, held in memory."""
    spec = msgspec.convert(tomllib.loads(_DOMAIN_FILE), DomainSpec)
    columns = map(list, zip(*draw_people(rows, seed), strict=True))
    return Domain(spec, Directory.from_columns(dict(zip(spec.slots, columns, strict=True))))


def write_domain(folder: Path, rows: int, seed: int = 0) -> Path:
    """Write directory.csv and domain.toml, and give the latter's path."""
    header = ["first", "last", "city", "state"]
    return write_simulated(folder, _DOMAIN_FILE, header, draw_people(rows, seed))


def write_simulated(
    folder: Path, domain_file: str, header: Sequence[str], rows: Iterable[Iterable[object]]
) -> Path:
    """Only files that were simulated are written over."""
    path, people = folder / "domain.toml", folder / "directory.csv"
    generated = path.exists() and path.read_bytes().startswith(_MARK.encode())
    if not generated and (path.exists() or people.exists()):
        raise DomainError(
            f"{folder} holds a domain or directory that was not simulated; choose another folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{_MARK}\n\n{domain_file}", encoding="utf-8")
    with people.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
    return path


def draw_people(rows: int, seed: int) -> Iterator[tuple[str, str, str, str]]:
    firsts, lasts, cities, states = _vocabulary()
    rng = np.random.default_rng(seed)
    for start in range(0, rows, _ROWS_A_BATCH):
        size = min(_ROWS_A_BATCH, rows - start)
        first = _draw_ranks(rng, size, FIRST_NAMES, power=1.4, offset=30)
        last = _draw_ranks(rng, size, SURNAMES, power=0.8, offset=2)
        city = _draw_ranks(rng, size, CITIES, power=0.75, offset=0)
        yield from zip(firsts[first], lasts[last], cities[city], states[city], strict=True)


def _draw_ranks(
    rng: np.random.Generator, size: int, ranks: int, power: float, offset: float
) -> NDArray[np.intp]:
    cumulative = np.cumsum((np.arange(1.0, ranks + 1) + offset) ** -power)
    return np.asarray(np.searchsorted(cumulative, rng.random(size) * cumulative[-1]))


@cache
def _vocabulary() -> list[NDArray[np.object_]]:
    """First names, surnames and cities, commonest first, and then each city's state."""
    rng = np.random.default_rng(0)

    def shuffled(words: Iterable[str]) -> list[str]:
        return list(map(str, rng.permutation(sorted(set(words)))))

    def commonest(weights: dict[str, float]) -> list[str]:
        return sorted(weights, key=lambda name: -weights[name])

    firsts = [*commonest(CensusNames.first_names), *shuffled(EnglishNames.first_names)]
    census = commonest(CensusNames.last_names)
    stems = {name[:length] for name in census for length in (3, 4, 5)}
    lasts = chain(census, shuffled(map("".join, product(stems, _ENDINGS.split()))))
    towns = shuffled(map("".join, product(census, Places.city_suffixes)))
    states = _draw_ranks(rng, CITIES, len(Places.states), power=1, offset=2)
    return [
        _distinct(firsts, FIRST_NAMES),
        _distinct(lasts, SURNAMES),
        _distinct(towns, CITIES),
        np.array(shuffled(Places.states), object)[states],
    ]


def _distinct(names: Iterable[str], count: int) -> NDArray[np.object_]:
    plain = dict.fromkeys(name.capitalize() for name in names if name.isalpha())
    return np.array(list(islice(plain, count)), object)
