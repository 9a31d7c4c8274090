"""Telephone numbers."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from string import digits

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumberFormat, ValidationResult

from belieftrack.languages.lattice import one_by_one
from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Channel, Found, Hearing, as_lines
from belieftrack.slot_types.dictated import Dictated, guide_of, is_international

_NO_DIGIT = re.compile(r"(?i)(?:ext|x|#)\W*\d+$|[^\d\n]", re.MULTILINE)
_INVALID = 0.1  # beside a valid number


class Phone(Dictated):
    """In E.164. A number of the language's own regions is compared without its prefix."""

    name, symbols, least_novel = "phone", digits, 0.9
    most_slips = 2  # neighbours share all but the last four digits anyway

    def _prepare(self) -> None:
        self._letters = False
        found = map(PhoneMetadata.metadata_for_region, self.language.regions)
        regions = [(each, _lengths(each)) for each in found if each]
        self._regions = tuple([str(each.id) for each, _ in regions])
        self._sizes = sorted({size for _, sizes in regions for size in sizes})
        prefixes = [
            rf"^(?:(?:00)?{each.country_code})?(?:{each.national_prefix or ''})?(?=\d{{{size}}}$)"
            for each, sizes in regions
            for size in sizes
        ]
        self._prefix = re.compile("|".join([*prefixes, "^00"]), re.MULTILINE)
        if self._sizes:
            self.guide = guide_of("|".join(f"[1-9][0-9]{{{n - 1}}}" for n in self._sizes), digits)

    def keys(self, values: list[str], sound: bool = False) -> str:
        return self._prefix.sub("", _NO_DIGIT.sub("", as_lines(values)))

    def from_key(self, key: str) -> str:
        return _standard(key, self._regions)[0] or _standard(f"+{key}", ())[0]

    def allows(self, value: str, today: date | None = None) -> bool:
        return bool(_standard(value, self._regions)[0]) and super().allows(value)

    def is_whole(self, symbols: str) -> bool:
        return len(self.key(symbols)) in self._sizes

    def goes_on(self, symbols: str) -> bool:
        return len(symbols.lstrip("0")) < max(self._sizes, default=7) and not self.from_key(symbols)

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        found = super().find(words, hearing)
        return [f._replace(start=f.start - is_international(words[: f.start], self)) for f in found]

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if values:
            return [one_by_one(self.key(values[0]))]
        return super().lattices(words, values, channel)

    def prior(self, value: str) -> float:
        size, valid = len(self.key(value)), _standard(value, self._regions)[1]
        return 10.0**-size * (1.0 if valid else _INVALID)

    def _value(self, symbols: str, before: list[Word]) -> str:
        return _standard("+" * is_international(before, self) + symbols, self._regions)[0]


def _lengths(region: PhoneMetadata) -> set[int]:
    """Those of the numbers that people have. A region's rare short ones would hide a pause."""
    return {max(kind.possible_length) for kind in (region.mobile, region.fixed_line) if kind}


@lru_cache(1024)
def _standard(text: str, regions: tuple[str, ...]) -> tuple[str, bool]:
    """The number in E.164, or "" if there is no such, and whether it is a valid one."""
    readings = [("", False, 0)]
    for region in regions or (None,):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(text, region)
            valid = phonenumbers.is_valid_number(number)
            reason = phonenumbers.is_possible_number_with_reason(number)
            size, own = (
                len(str(number.national_number)),
                PhoneMetadata.metadata_for_region(region or ""),
            )
            usual = text.startswith("+") or bool(own and size in _lengths(own))
            if reason == ValidationResult.IS_POSSIBLE and (valid or usual):
                national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
                as_dialled = _NO_DIGIT.sub("", national) == text
                standard = phonenumbers.format_number(number, PhoneNumberFormat.E164)
                readings.append((standard, valid, 1 + 2 * as_dialled + valid))
    return max(readings, key=lambda reading: reading[2])[:2]
