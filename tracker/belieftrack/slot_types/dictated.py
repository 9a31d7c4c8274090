"""Codes and strings of digits, which are said a symbol at a time."""

from functools import cache, cached_property
from math import comb
from string import ascii_uppercase, digits
from typing import ClassVar

from rapidfuzz.distance import OSA

from belieftrack.languages.lattice import keyed, one_by_one
from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Channel, Form, Found, Hearing, ShortForms, SlotType
from belieftrack.slot_types.edits import edit_part
from belieftrack.slot_types.pattern import Guide, Pattern
from belieftrack.slot_types.runs import completed, corrected, find_runs, said_once

_TELLING = 5  # so many symbols are seldom anything but a code or a number of some kind
_CHECK_ODDS = 10.0  # about one string in so many passes a check
_FORBIDDEN = 1e-4
_ZIP = 5


class Dictated(SlotType):
    in_pieces = exact_cells = whole_cells = True
    fickle = 0.003
    symbols: ClassVar[str]
    most_slips: ClassVar[int] = 3

    def _prepare(self) -> None:
        self._letters = not self.symbols.isdigit()
        if self.rules.pattern or self.rules.check:
            self.guide = guide_of(self.rules.pattern or ".+", self.symbols)

    def from_key(self, key: str) -> str:
        return key.upper()

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        runs = [
            completed(each, words, self.language, self.is_whole) if self.guide else each
            for run in find_runs(words, self.language, self._letters)
            for each in said_once(run, words, self.is_whole)
        ]
        return [self._found(*each, words) for each in corrected(runs, words)]

    def is_whole(self, symbols: str) -> bool:
        if self.rules.pattern and self.guide:
            return self.guide.prior(symbols) > 0
        return len(symbols) in self.lengths or bool(self._check and self._check(symbols.upper()))

    def goes_on(self, symbols: str) -> bool:
        return self.guide.goes_on(symbols) if self.guide else len(symbols) < self.lengths.start

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if channel == "keypad":
            return [keyed(words, self._letters)]
        if values and any(word.role in ("fix", "no") for word in words):
            return [one_by_one(self.key(values[0]))]
        return [self._lattices.of(words, "code" if self._letters else "digits")]

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        if edit := edit_part(self.key(value), words, self.language, self._letters):
            return self._allowed(edit._replace(values=[*map(self.from_key, edit.values)]), hearing)
        return None

    def prior(self, value: str) -> float:
        free = super().prior(value)
        if not self.guide:
            return free
        odds = _FORBIDDEN if not self.allows(value) else _CHECK_ODDS if self._check else 1.0
        return odds * ((self.rules.pattern and self.guide.prior(self.key(value))) or free)

    def is_slip(self, one: str, other: str) -> bool:
        """Numbers that were issued together differ only in a few places."""
        return self._distance(one, other) <= min(self.most_slips, max(len(one) // 2, 1))

    def slips(self, value: str, other: str) -> float:
        errors = max(self._distance(value, other), 1)
        return float(comb(len(self.key(value)), errors) * self.alphabet**errors * self.prior(value))

    def _distance(self, one: str, other: str) -> int:
        return OSA.distance(self.key(one), self.key(other))

    def _found(self, start: int, end: int, symbols: str, words: list[Word]) -> Found:
        value = self._value(symbols, words[:start])
        symbols = self.key(value) or symbols
        if self.goes_on(symbols):
            return Found(start, end, [value] * (not self.guide), unfinished=True)
        if not self.allows(value):
            return Found(start, end, [], Form.BROKEN)
        mixed = not self._letters or not (symbols.isdigit() or symbols.isalpha())
        if self.is_whole(symbols):
            form = Form.SHOWN if mixed and len(symbols) >= _TELLING else Form.LIKELY
        else:
            form = Form.LIKELY if mixed and len(symbols) >= _TELLING else Form.BARE
        return Found(start, end, [value], form, merit=-3.0 * symbols.isalpha())

    def _value(self, symbols: str, before: list[Word]) -> str:
        return self.from_key(symbols)


class Code(Dictated):
    """Capitals and digits, with no separators."""

    name, audible, alphabet, symbols = "code", 0.7, 26, ascii_uppercase + digits

    def is_attempted(self, words: list[Word]) -> bool:
        """Talk with no letter or number in it resembles some code by chance."""
        letters = self.language.letters
        return any(w.digits or (not w.role and (w.is_letter or w.text in letters)) for w in words)


class Digits(Dictated):
    """Digits alone, with their leading zeros. A telephone number is in its national form."""

    name, symbols = "digits", digits

    def short_forms(self) -> ShortForms:
        """A ZIP+4 by its first five digits, and a ZIP whose first 0 a spreadsheet has dropped."""
        if not self._is_zip:
            return ShortForms(r"^\d{5}-\d{4}$", [("-.*", "")])
        rewrites = [(r"^(\d{5})[ -]?\d{4}$", r"\1"), (r"^(\d{4})$", r"0\1")]
        return ShortForms(r"^(\d{5}[ -]?)?\d{4}$", rewrites)

    @cached_property
    def _is_zip(self) -> bool:
        return self.is_called(self.language.file.zips)

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        found = super().find(words, hearing)
        if self._is_zip and _ZIP in self.lengths:  # every listing answers to the first five
            return [
                f._replace(values=[v[:_ZIP] if len(v) == 9 else v for v in f.values]) for f in found
            ]
        return found

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if values and self._is_zip and len("".join([word.digits for word in words])) == 9:
            return [one_by_one(values[0])]
        lattices = super().lattices(words, values, channel)
        for value in values[:1]:
            for phone in self.language.file.telephones:
                number = value.removeprefix(phone.trunk)
                if value.startswith(phone.trunk) and len(number) == phone.digits:
                    forms = [phone.code + number, f"00{phone.code}{number}"]
                    is_plain = value == "".join([word.digits for word in words])
                    return [*lattices, *map(one_by_one, forms + [value] * (not is_plain))]
        return lattices

    def _value(self, symbols: str, before: list[Word]) -> str:
        for phone in self.language.file.telephones if is_international(before, self) else ():
            number = symbols.removeprefix(phone.code).removeprefix(phone.trunk)
            if symbols.startswith(phone.code) and len(number) == phone.digits:
                return phone.trunk + number
        return symbols


def is_international(before: list[Word], kind: SlotType) -> bool:
    plus = ["+", *kind.language.file.email.marks.get("+", "").split()]
    return bool(before) and before[-1].text in plus


@cache
def guide_of(pattern: str, symbols: str) -> Guide:
    return Guide(Pattern(pattern), symbols)
