"""Text to words, with spoken numbers put together."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from belieftrack.languages.language import Language, lower, rewrite

_TOKEN = re.compile(r"\d+|[^\W\d_]+|(?<=\d)[.:](?=\d)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_MINUS = re.compile(r"(?:^|(?<= ))-(?=\d)")
MAX_NUMBER = 10**12


class Word(Struct, frozen=True, gc=False, cache_hash=True):
    text: str
    digits: str = ""  # if it is a number
    apart: str = ""  # "twenty three" may also be 20 and then 3


class Found(NamedTuple):
    """The words from `start` up to `end` mean one of `values`, the likeliest first."""

    start: int
    end: int
    values: list[str]


# Stands in for a word that is already accounted for, so that the others keep their places.
BLANK = Word("")


@lru_cache(64)  # a turn's first entry is read again
def tidy(text: str, language: Language) -> str:
    """Lower-case words with one space between them. Digits and letters are words apart."""
    text = rewrite(lower(text), language.rewrites)
    if "," in text:
        text = _DECIMAL_COMMA.sub(".", _THOUSANDS.sub("", text))
    if "-" in text:
        text = _MINUS.sub(language.numbers.minus.partition(" ")[0] + " ", text)
    return " ".join(_TOKEN.findall(text))


def split_words(text: str, language: Language) -> list[Word]:
    """The words of a tidy text."""
    tokens, numbers = text.split(), language.numbers
    words: list[Word] = []
    place, times = 0, 1
    while place < len(tokens):
        token, end = tokens[place], place + 1
        if token.isdecimal():
            word = Word(token, token if token.isascii() else "".join(str(int(d)) for d in token))
        elif (
            token in language.cardinals
            or token in language.ordinals
            or token in numbers.multipliers
        ):
            word, end = _spoken_number(tokens, place, language)
        else:
            word = Word(token)
        if token in numbers.repeats and end < len(tokens) and _is_symbol(tokens[end], language):
            times = numbers.repeats[token]
        elif times > 1 and token.isdecimal():  # in "double 47" only the 4 is doubled
            words.append(Word(token, word.digits[0] * (times - 1) + word.digits))
            times = 1
        else:
            words += [word] * times
            times = 1
        place = end
    return words


def is_denied(words: list[Word], place: int, language: Language) -> bool:
    """Whether only fillers lie between a "not" and this word."""
    for word in reversed(words[:place]):
        if word.text in language.cues or word.text not in language.fillers:
            return word.text in language.denials
    return False


def _is_symbol(token: str, language: Language) -> bool:
    named = token in language.letters or token in language.cardinals
    return named or len(token) == 1 or token.isdecimal()


def _starts_digits(pair: list[str], language: Language) -> bool:
    digits = [
        language.cardinals.get(token, 10) < 10
        or token in language.numbers.repeats
        or "0" in language.letters.get(token, ())
        for token in pair
    ]
    return digits == [True, True]


def _spoken_number(tokens: list[str], start: int, language: Language) -> tuple[Word, int]:
    """The longest number that starts here, and where it ends."""
    numbers = language.numbers
    total, end, ordinal, parts = 0, start, False, []
    for place in range(start, len(tokens)):
        token = tokens[place]
        part = language.ordinals.get(token, None if ordinal else language.cardinals.get(token))
        if part is not None:
            fits = total >= 20 and part > 0 and total % 10 ** len(str(part)) == 0
            # In "eight hundred one two three" the one begins a run of digits.
            round_ = place == end and total % 100 == 0 and total % 1000 > 0
            dictated = round_ and _starts_digits(tokens[place : place + 2], language)
            if place > start and (dictated or not fits):
                break
            total, ordinal = total + part, token in language.ordinals
            parts.append(str(part))
        elif token in numbers.multipliers and not ordinal and total < MAX_NUMBER:
            low = total % numbers.multipliers[token]
            total += max(low, 1) * numbers.multipliers[token] - low
            parts = [str(total)]
        elif token == numbers.joiner and total >= 100 and place == end:
            continue
        else:
            break
        end = place + 1
    apart = "".join(parts) if len(parts) > 1 else ""
    return Word(" ".join(tokens[start:end]), str(total), apart), end
