"""Dates."""

import re
from contextlib import suppress
from datetime import date
from itertools import pairwise
from string import digits
from typing import Any

from belieftrack.languages.lattice import keyed
from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Channel, Form, Found, Hearing
from belieftrack.slot_types.calendar import DATES, PARTS, Calendar, dates_of, full_years
from belieftrack.slot_types.dictated import guide_of
from belieftrack.slot_types.edits import is_denied
from belieftrack.slot_types.quantity import Quantity

_ISO = re.compile(r"(\d{4}|-)-(\d\d)-(\d\d)")
_KEYS = "(0[1-9]|[12][0-9]|3[01])(0[1-9]|1[0-2])(19|20)[0-9]{2}"
_CENTURY, _YEAR = 36_525, 366


class Date(Quantity):
    """In ISO 8601. One without a year is written `--05-15`."""

    name, dated_cells, in_pieces, fickle = "date", True, True, 0.02

    def _prepare(self) -> None:
        super()._prepare()
        self._calendar, self.guide = Calendar(self.language), guide_of(_KEYS, digits)
        self._birth = self.is_called(self.language.file.calendar.births)
        self._until = self.language.file.clock.until.split()
        least, most = self._bounds
        self._days = min((most - least).days + 1, _CENTURY) if least and most else _CENTURY

    @property
    def _needs_year(self) -> bool:
        """Nobody is born on the next 9th of March, so there the year is still to come."""
        return self._birth or self.lengths.start > 4

    def rank(self, standard: str) -> date:
        return date.fromisoformat(standard)

    def _bound(self, key: str, given: object) -> Any:
        return None if given == "today" else super()._bound(key, given)

    def allows(self, value: str, today: date | None = None) -> bool:
        if value.startswith("--"):
            return True
        least = today if self.rules.min == "today" else None
        most = today if self.rules.max == "today" or self._birth else None
        return self._is_within(value, least, most) and super().allows(value)

    def quantities(self, words: list[Word], hearing: Hearing) -> list[Found]:
        needs_year = self._needs_year
        today, sketch = hearing.today, self._calendar.sketch(words)

        def read(match: re.Match[str]) -> list[str] | None:
            with suppress(ValueError):  # "yes, Tuesday" is the Tuesday that was read out
                if match[0] == f"w{date.fromisoformat(hearing.held).weekday()} ":
                    return [hearing.held]
            return self._calendar.read(match, today, needs_year)

        found = sketch.scan(DATES, read)
        return [
            each._replace(unfinished=needs_year and all(v.startswith("--") for v in each.values))
            for each in found
        ]

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        """In "the third of June, sorry, the fourth" only a part is put right."""
        found = super().find(words, hearing)
        for place, (first, last) in enumerate(pairwise(found)):
            # In "the third to the ninth of March" the month is said once for both.
            between = {word.text for word in words[first.end : last.start]}
            if first.form < last.form and last.values and not between.isdisjoint(self._until):
                start = self.amend(last.values[0], words[first.start : first.end], hearing)
                if start and start.values and start.values[0] < last.values[0]:
                    found[place] = first._replace(values=start.values, form=start.form)
        for place, each in enumerate(found):
            rest = words[each.end :]
            corrects = any(word.role in ("fix", "no") for word in rest[:3])
            if corrects and each.values and (part := self.amend(each.values[0], rest, hearing)):
                return [*found[:place], each._replace(end=each.end + part.end, values=part.values)]
        return found

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        """A day, a month or a year takes the place of the value's own."""
        if not (old := _ISO.fullmatch(value)):
            return None
        sketch, parts = self._calendar.sketch(words), dict(zip("ymd", old.groups(), strict=True))
        given, places = dict[str, str](), list[int]()
        for match in PARTS.finditer(sketch.text):
            start, end = sketch.span(match)
            if not is_denied(words, start):
                given |= {part[0]: text for part, text in match.groupdict().items() if text}
            places += start, end
        numbers = [at for at, word in enumerate(words) if word.digits and word.role != "filler"]
        if not 0 < len(given) < 3 or (
            numbers and not places[0] <= numbers[0] <= numbers[-1] < places[-1]
        ):
            return None
        parts |= given
        values = dates_of(full_years(parts["y"]), int(parts["m"]), int(parts["d"]))
        shown = re.search(r"\do|m\d|\d{4}|19 \d\d", sketch.text)
        found = Found(places[0], places[-1], values, Form.SHOWN if shown else Form.BARE)
        return self._allowed(found, hearing)

    def standard_key(self, standard: str) -> str:
        return "".join(reversed(standard.split("-")))

    def from_key(self, key: str) -> str:
        with suppress(ValueError):
            return date(int(key[4:]), int(key[2:4]), int(key[:2])).isoformat()
        return ""

    def is_attempted(self, words: list[Word]) -> bool:
        return any(word.digits or word.text in self.language.months for word in words)

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if whole := super().lattices(words, values, channel):
            sketch = self._calendar.sketch(words).text
            if (
                (len(values[0]) > 7 or not self._needs_year)
                and "?" not in sketch
                and sketch.count(" ") - sketch.count("_") <= 5
            ):
                return whole
        if not (values or self.lengths) and self._is_plain(words):
            return []  # the caller means a date that the slot does not allow, and no other
        if channel == "keypad":
            return whole or [keyed(words, letters=False)]
        return [*whole, self._lattices.of(words, "date")]

    def _is_plain(self, words: list[Word]) -> bool:
        return any(f.values and f.form == Form.SHOWN for f in self.quantities(words, Hearing()))

    def prior(self, value: str) -> float:
        if value.startswith("--"):
            return 1 / (_CENTURY if self.lengths else 4 * _YEAR)
        return 1 / self._days

    def slips(self, value: str, other: str) -> float:
        return 30 * self.prior(value)

    def _key_of_text(self, value: str) -> str:
        return self.standard_key(value) if _ISO.fullmatch(value) else super()._key_of_text(value)
