"""Text to words, with spoken numbers and spelled letters put together."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import regex
from msgspec import Struct

from belieftrack.languages.language import Language, rewrite
from belieftrack.languages.symbols import APOSTROPHES, plain

# What comes before a word, and the word: a number, letters, or a sign that is said aloud.
_TOKEN = regex.compile(
    rf"(.*?)(\d{{1,3}}(?:,\d{{3}})+(?!,?\d)|\d+|[\p{{L}}\p{{M}}]+(?:[{APOSTROPHES}]\p{{L}}+)*|[\p{{Sc}}@+%])",
    regex.DOTALL,
)
# What recognisers write for a sound that is no speech, such as [BLANK_AUDIO] or (coughs).
_TAG = regex.compile(r"\[[^\]\d]*\]|\([^)\d]*\)|<[^>\d]*>|\*[^*\d]+\*|♪[^♪]*♪?")
_PAUSES = frozenset(",.;:!?…—。、¿¡")
MAX_NUMBER = 10**12
# The roles of words that a value may also be made of, as in Mr Good or "A 1".
OPEN_ROLES = frozenset(["", "filler", "yes", "no", "unsure", "but", "fix", "not", "or", "called"])


class Word(Struct, gc=False):
    text: str  # in lower case, with no apostrophe
    digits: str = ""  # if it is a number
    raw: str = ""  # as it was written
    gap: str = " "  # what stood before it, which is nothing in "KBE123"
    role: str = ""  # what it does in the utterance, if it is not part of a value
    # The symbols that it stands for, the likeliest first, if they are not just its own.
    readings: tuple[str, ...] = ()
    ordinal: bool = False

    @property
    def is_letter(self) -> bool:
        """Whether it can only be one or more spelled letters."""
        return not self.digits and bool(
            self.readings or (len(self.text) == 1 and self.text.isalpha())
        )

    @property
    def stem(self) -> str:
        """Without the "'s" of "the time's wrong"."""
        return self.text[:-1] if self.raw[2:] and self.raw[-2] in APOSTROPHES else self.text

    @property
    def after_pause(self) -> bool:
        return len(self.gap) > 1 and not _PAUSES.isdisjoint(self.gap)


class Phrasing:
    """Words as one text, for a pattern to search."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = " ".join(texts)
        self._starts = [*accumulate([len(text) + 1 for text in texts], initial=0)]

    def places(self, start: int, end: int) -> range:
        """The words that these characters begin."""
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def offset(self, place: int) -> int:
        return self._starts[place]


def split_words(text: str, language: Language) -> list[Word]:
    text = rewrite(_TAG.sub(" , ", unicodedata.normalize("NFKC", text)), language.rewrites)
    tokens = [_token(gap, raw) for gap, raw in _TOKEN.findall(text)]
    numbers, words, place = language.numbers, list[Word](), 0
    while place < len(tokens):
        word, end = tokens[place], place + 1
        if word.text in numbers.repeats and tokens[end:] and _symbol(tokens[end], language):
            word, end = _repeated(word, tokens[end], language), end + 1
        elif word.text in language.number_words:
            word, end = _spoken_number(tokens, place, language)
        elif words and words[-1].digits and not word.gap:
            words[-1].ordinal = word.text in numbers.ordinal_marks.split()
        words.append(word)
        place = end
    return _join_spelling_words(words, language)


def said(words: Sequence[Word]) -> str:
    """The words as they were written."""
    return "".join([word.gap + word.raw for word in words])


def _token(gap: str, raw: str) -> Word:
    if raw[0].isdecimal():
        digits = (
            raw.replace(",", "") if raw.isascii() else "".join([str(int(d)) for d in plain(raw)])
        )
        return Word(digits, digits, raw, gap)
    return Word(plain(raw) or raw, "", raw, gap)


def _symbol(word: Word, language: Language) -> str:
    """The letter or digits that a word surely stands for."""
    if word.text in language.cardinals:
        return str(language.cardinals[word.text])
    own = word.text if len(word.text) == 1 and word.text.isalpha() else ""
    return word.digits or own or language.letters.get(word.text, [""])[0]


def _repeated(times: Word, word: Word, language: Language) -> Word:
    """In "double 47" only the 4 is doubled."""
    count = language.numbers.repeats[times.text]
    meanings = dict.fromkeys([_symbol(word, language), *language.letters.get(word.text, ())])
    readings = tuple([each[0] * (count - 1) + each for each in meanings])
    digits = readings[0] if readings[0].isdigit() else ""
    raw = times.raw + word.gap + word.raw
    return Word(f"{times.text} {word.text}", digits, raw, times.gap, readings=readings)


def _join_spelling_words(words: list[Word], language: Language) -> list[Word]:
    """Make one word of "K as in kite". The example is the surer of the two."""
    phrasing = Phrasing([word.text for word in words])
    for match in reversed([*language.as_in.finditer(phrasing.text)]):
        places = phrasing.places(*match.span())
        if not 0 < places.start <= places.stop < len(words):
            continue
        letter, example = words[places.start - 1], words[places.stop]
        if example.digits or len(example.text) < 2 or example.after_pause:
            continue
        first = language.letters.get(example.text, [""])[0] if len(example.text) > 3 else ""
        meant, heard = first or example.text[0], _symbol(letter, language)
        agree = meant in (heard, *language.misheard.get(letter.text, ()))
        # "For" and "like" are common words, so with them the letter must bear the example out.
        if agree or (len(places) > 1 and not letter.digits and len(letter.text) < 5):
            whole = words[places.start - 1 : places.stop + 1]
            raw = said(whole)[len(letter.gap) :]
            words[places.start - 1 : places.stop + 1] = [
                Word(f"{meant} {example.text}", "", raw, letter.gap, readings=(meant,))
            ]
    return words


def _starts_digits(pair: list[Word], language: Language) -> bool:
    digits = [
        language.cardinals.get(word.text, 10) < 10
        or word.text in language.numbers.repeats
        or "0" in language.letters.get(word.text, ())
        for word in pair
    ]
    return digits == [True, True]


def _spoken_number(tokens: list[Word], start: int, language: Language) -> tuple[Word, int]:
    """The longest number that starts here, and where it ends."""
    numbers = language.numbers
    total, end, ordinal, parts = 0, start, False, []
    for place in range(start, len(tokens)):
        token = tokens[place].text
        part = language.ordinals.get(token, None if ordinal else language.cardinals.get(token))
        if place > start and tokens[place].after_pause and total < 1000:
            break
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
    whole, gap = tokens[start:end], tokens[start].gap
    # "Twenty three" may also be 20 and then 3.
    readings = (str(total), "".join(parts)) if len(parts) > 1 else ()
    text, raw = " ".join([each.text for each in whole]), said(whole)[len(gap) :]
    return Word(text, str(total), raw, gap, readings=readings, ordinal=ordinal), end
