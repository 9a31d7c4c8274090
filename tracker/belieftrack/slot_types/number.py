"""Counts and amounts."""

import re
from decimal import MAX_PREC, Decimal, localcontext
from itertools import pairwise

from belieftrack.languages import Language
from belieftrack.languages.words import Found, Word
from belieftrack.slot_types.quantity import Quantity, found_at, sketch_of

_NUMBER = re.compile(
    r"(?<!\S)(?P<sign>- )?(?P<whole>\d+|(?=\. \d))"
    r"(?: ?\. (?P<fraction>\d+(?: \d+)*)|(?P<half> half))?(?: ?x(?P<scale>\d+))? "
)


class Number(Quantity):
    """In plain decimals, such as `-3.5`."""

    name, precedence, whole_cells = "number", 4, True

    def quantities(self, words: list[Word]) -> list[Found]:
        language = self.language
        marks = dict.fromkeys(language.numbers.minus.split(), "-")
        marks |= dict.fromkeys([".", *language.numbers.point.split()], ".")
        marks |= dict.fromkeys(language.numbers.half.split(), "half")
        sketch, places = sketch_of(_mark_scales(words, language, marks), language, marks.get)
        found = []
        for match in _NUMBER.finditer(sketch):
            fraction = "5" if match["half"] else (match["fraction"] or "").replace(" ", "")
            with localcontext(prec=MAX_PREC):
                size = Decimal(f"{match['whole']}.{fraction}") * int(match["scale"] or 1)
                number = f"{size.normalize():f}"
            found.append(found_at(match, places, ["-" + number if match["sign"] else number]))
        return found

    def share(self, found: list[Found], words: list[Word], place: int, peers: int) -> Found | None:
        # The fifty of "twenty five pounds fifty" is no correction, and neither is the value.
        if len(found) > peers:
            between = [word.text for word in words[found[-2].end : found[-1].start]]
            language = self.language
            if language.cues.isdisjoint(between) and not language.answer.search(" ".join(between)):
                return None
        return super().share(found, words, place, peers)


def _mark_scales(words: list[Word], language: Language, marks: dict[str, str]) -> list[Word]:
    """Set apart the thousand of "2 thousand", "a half thousand" and "point five thousand"."""
    marked, in_fraction = words.copy(), False
    for place, (before, word) in enumerate(pairwise(words), 1):
        mark = marks.get(before.text)
        in_fraction = mark == "." or (in_fraction and bool(before.digits))
        head, _, last = word.text.rpartition(" ")
        if scale := language.numbers.multipliers.get(last):
            if not head and (before.digits or mark == "half"):
                marked[place] = Word(last, f"x{scale}")
            elif in_fraction:
                marked[place] = Word(word.text, f"{int(word.digits) // scale}x{scale}")
    return marked
