"""A clinic's fictional patients, in households, as its records would hold them."""

import sys
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from faker.providers.person.en import Provider as EnglishNames
from nicknames import NickNamer

from belieftrack.offline.simulate.people import draw_people, write_simulated

TODAY = date(2026, 1, 1)  # fixed, so that a seed always gives the same ages
YEAR = timedelta(days=365)

# Shares of households, and then of the people to whom each can apply.
_DOUBLE_SURNAME, _HOME_PHONE, _COUPLE = 0.08, 0.6, 0.55
_SHARED_SURNAME, _TWIN, _JUNIOR, _PREFERRED = 0.75, 0.03, 0.08, 0.15
_CHILDREN = (0, 1, 1, 2, 2, 3)
# A clinic serves one area, so a ZIP code tells little.
_ZIPS = [f"{43001 + 7 * rank % 300}" for rank in range(150)]
_ZIP_WEIGHTS = [1 / (rank + 5) for rank in range(len(_ZIPS))]
_MALE = frozenset(EnglishNames.first_names_male) - frozenset(EnglishNames.first_names_female)
_DOMAIN_FILE = """\
language = "en-US"

[directory]
source = "directory.csv"
id = "id"

[slots.first]
columns = ["first", "preferred"]
type = "name"

[slots.last]
columns = ["last", "maiden"]
type = "name"

[slots.born]
column = "born"
type = "date"

[slots.zip]
column = "zip"
type = "digits"

[slots.ssn4]
column = "ssn4"
type = "digits"
secret = true

[slots.phone]
columns = ["mobile", "home"]
type = "phone"

[slots.street]
column = "street"
type = "address"

[advice]
questions = [["first", "last"], ["born"], ["zip"], ["ssn4"]]

[verify]
slots = ["born", "zip", "ssn4"]
need = 2
"""


class Patient(NamedTuple):
    id: str
    household: int
    first: str
    last: str
    born: date
    ssn4: str
    street: str
    zip: str
    home: str
    mobile: str
    preferred: str = ""
    maiden: str = ""
    suffix: str = ""

    @property
    def age(self) -> float:
        return (TODAY - self.born) / YEAR

    @property
    def is_male(self) -> bool:
        return self.first in _MALE


class Population:
    """Draws people and their details. A seed that is text keeps its draws apart from others'."""

    def __init__(self, seed: int | str) -> None:
        self._random = Random(seed)
        self._names = draw_people(sys.maxsize, self._random.getrandbits(64))
        self._ids, self._phones = count(1), count()

    def patients(self) -> Iterator[Patient]:
        for number in count(1):
            adults = self._adults(number)
            yield from [*adults, *self._children(adults)]

    def born(self, around: date, earliest: float, latest: float) -> date:
        """A date between these numbers of years after another."""
        return around + YEAR * self._random.uniform(earliest, latest)

    def ssn4(self) -> str:
        return f"{self._random.randrange(1, 10_000):04}"

    def zip(self) -> str:
        return self._random.choices(_ZIPS, _ZIP_WEIGHTS)[0]

    def twin(self, sibling: Patient) -> Patient:
        twin = self._relative(sibling, sibling.born)
        # Until 2011, numbers that were applied for together were issued in a run.
        in_a_run = f"{int(sibling.ssn4) % 9_999 + 1:04}"
        return twin._replace(ssn4=in_a_run) if twin.born.year < 2011 else twin

    def junior(self, father: Patient, born: date) -> Patient:
        return self._relative(father, born)._replace(first=father.first, preferred="", suffix="Jr.")

    def _adults(self, household: int) -> list[Patient]:
        last = self._surname()
        if self._happens(_DOUBLE_SURNAME):
            last += self._random.choice(" -") + self._surname()
        road = self._random.choice(["St", "Ave", "Rd", "Dr", "Ln"])
        street = f"{self._random.randrange(1, 3_000)} {self._surname()} {road}"
        home = self._phone() if self._happens(_HOME_PHONE) else ""
        shared = Patient("", household, "", last, TODAY, "", street, self.zip(), home, "")
        head = self._relative(shared, self.born(TODAY, -88, -23))
        if not self._happens(_COUPLE):
            return [head]
        partner = self._relative(head, self.born(head.born, -5, 5))
        if not self._happens(_SHARED_SURNAME):
            return [head, partner._replace(last=self._surname())]
        return [head, partner if partner.is_male else partner._replace(maiden=self._surname())]

    def _children(self, adults: list[Patient]) -> Iterator[Patient]:
        head = adults[0]
        fathers = [adult for adult in adults if adult.is_male and adult.last == head.last]
        for _ in range(self._random.choice(_CHILDREN)):
            born = self.born(head.born, 20, 40)
            if not TODAY - 25 * YEAR < born < TODAY:
                continue
            is_junior = fathers and self._happens(_JUNIOR)
            child = self.junior(fathers.pop(), born) if is_junior else self._relative(head, born)
            yield child
            if self._happens(_TWIN):
                yield self.twin(child)

    def _relative(self, of: Patient, born: date) -> Patient:
        first = next(first for first, *_ in self._names if first != of.first)
        shorts = nicknames_of(first)
        return of._replace(
            id=f"p{next(self._ids)}",
            first=first,
            born=born,
            ssn4=self.ssn4(),
            mobile=self._phone() if born < TODAY - 14 * YEAR else "",
            preferred=self._random.choice(shorts) if shorts and self._happens(_PREFERRED) else "",
            maiden="",
            suffix="",
        )

    def _surname(self) -> str:
        return next(self._names)[1]

    def _phone(self) -> str:
        """In the exchange 555, and distinct for eight million draws."""
        area, line = divmod(next(self._phones) * 104_729 % 8_000_000, 10_000)
        return f"({200 + area}) 555-{line:04}"

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance


def generate_patients(count: int, seed: int = 0) -> list[Patient]:
    return list(islice(Population(seed).patients(), count))


def write_clinic(folder: Path, patients: list[Patient]) -> Path:
    """Write directory.csv and domain.toml, and give the latter's path."""
    return write_simulated(folder, _DOMAIN_FILE, Patient._fields, patients)


def nicknames_of(name: str) -> list[str]:
    return sorted(short.title() for short in _nicknames().nicknames_of(name) if short.isalpha())


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
