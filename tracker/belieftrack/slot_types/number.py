"""Counts and amounts."""

import re
from decimal import MAX_PREC, Decimal, localcontext
from typing import ClassVar

from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Form, Found, Hearing, TypeName
from belieftrack.slot_types.quantity import Quantity, Sketch

# The marks: a sign, a point, a half, a scale, a unit of money, its cents, and "a" as in "a dollar".
_AMOUNT = re.compile(
    r"(?<!\S)(?P<sign>- )?(?P<before>\$ )?(?=\d|\. \d|a [$xc])(?P<whole>\d+(?: \d+)*? |a )?"
    r"(?:\. (?P<fraction>\d+(?: \d+)*) |(?:_ |a )*(?P<half>half) |(?!\d))(?:x(?P<scale>\d+) )?"
    r"(?:(?P<small>c) |(?P<unit>\$) (?:(?P<cents>\d\d?) (?![$\d])(?:c )?|_ (?P<named>\d\d?) c )?"
    r"|(?(before)(?:_ )?(?P<more>\d\d?) c |(?!)))?"
)
_LONGEST = 18


class Number(Quantity):
    """In plain decimals, such as `-3.5`."""

    name: ClassVar[TypeName] = "number"
    whole_cells = True

    def _prepare(self) -> None:
        super()._prepare()
        numbers, money = self.language.numbers, self.language.file.money
        marks = {"a": numbers.one, "-": numbers.minus, ".": numbers.point, "half": numbers.half}
        marks |= {"$": money.units, "c": money.cents}
        self._marks = {word: mark for mark, words in marks.items() for word in words.split()}
        self._scales = numbers.scales | numbers.multipliers
        self._in_money = self.name == "money" or self.is_called(self.language.cues("money").names)

    def rank(self, standard: str) -> Decimal:
        return Decimal(standard) + 0

    def quantities(self, words: list[Word], hearing: Hearing) -> list[Found]:
        sketch = Sketch.of(words, self.language, lambda place: self._mark(words, place, hearing))
        found = []
        for match in _AMOUNT.finditer(sketch.text):
            if match[0] and len(match[0]) < 3 * _LONGEST:
                start, end = sketch.span(match)
                priced = bool(match["before"] or match["unit"] or match["small"])
                form = Form.SHOWN if priced and self._in_money else Form.BARE
                unlike = (
                    (priced and not self._in_money) or words[start].ordinal
                ) and not hearing.due
                # "One" is mostly a pronoun, and numbers in a row are mostly something else.
                merit = -3.0 * unlike - 2.0 * (words[start].role == "filler" and end == start + 1)
                merit -= 2.0 * (match["whole"] or "").strip().count(" ")
                values = [self._written(size) for size in self._sizes(match, words[start])]
                found.append(Found(start, end, values, form, merit=merit))
        return found

    def _mark(self, words: list[Word], place: int, hearing: Hearing) -> str | None:
        word, before = words[place], words[place - 1] if place else Word("")
        follows = before.digits or self._marks.get(before.text) in ("half", "a")
        if follows and word.text in self._scales:
            return f"x{self._scales[word.text]}"
        if not word.digits:
            mark = self._marks.get(word.text)
            return None if mark == "c" and not before.digits else mark
        head, _, last = word.text.rpartition(" ")
        if head and last in self._scales and self._marks.get(before.text) == ".":
            return f"{int(word.digits) // self._scales[last]} x{self._scales[last]}"
        if before.digits and (word.gap in (".", ",") or (hearing.keypad and "*" in word.gap)):
            return f". {word.digits}"
        if word.gap in ("-", ".") * (place == 0) or word.gap[-2:] in (" -", " ."):
            return f"{word.gap[-1]} {word.digits}"
        return f"? {word.digits}" if before.digits and word.gap.strip() else None

    def _sizes(self, match: re.Match[str], first: Word) -> list[Decimal]:
        whole = (match["whole"] or "0").replace("a", "1").split()
        fraction = "5" if match["half"] else (match["fraction"] or "").replace(" ", "")
        cents = match["cents"] or match["named"] or match["more"] or 0
        with localcontext(prec=MAX_PREC):
            size = Decimal(f"{''.join(whole)}.{fraction}") * int(match["scale"] or 1)
            size = size.scaleb(-2) if match["small"] else size + Decimal(cents).scaleb(-2)
            sizes = [size]
            if self._in_money and len(whole) == 2 and len(whole[1]) == 2 and size % 1 == 0:
                # "Twelve fifty" is a price, and "twelve fifty dollars" is not.
                sizes.insert(bool(match["unit"]) or self.name != "money", size.scaleb(-2))
            return [-each if match["sign"] else each for each in sizes]

    def _written(self, size: Decimal) -> str:
        with localcontext(prec=MAX_PREC):
            return f"{size.normalize():f}"


class Money(Number):
    """With two decimals and no sign of currency."""

    name, whole_cells = "money", False

    def standard_key(self, standard: str) -> str:
        return standard.removesuffix(".00")

    def _written(self, size: Decimal) -> str:
        return f"{size:.2f}"
