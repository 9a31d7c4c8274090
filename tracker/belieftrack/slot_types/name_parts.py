"""A run of said and spelled words, shared out among the slots of a name."""

from math import log
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from belieftrack.languages import Language
from belieftrack.languages.words import Word
from belieftrack.slot_types.name import Name
from belieftrack.slot_types.spelling import LEAST_SPELLED, as_written, stretches

_ALIKE = 0.5
_SPLITS, _LEAD = 3, 6.0
_LEFT_OUT, _LEFT_OVER = log(0.1), log(0.05)  # a slot gets no word; a word is for no slot


class Piece(NamedTuple):
    """One word of a name, as it was said, as it was spelled, or both."""

    text: str
    said: list[Word]
    spelled: list[Word]


def pieces_of(words: list[Word], language: Language) -> list[Piece]:
    spelled = {start: (end, text) for start, end, text in stretches(words, language) if text[1:]}
    particles, pieces, place = language.file.names.particles.split(), list[Piece](), 0
    spaces = language.file.spaces.split()
    while place < len(words):
        word, last = words[place], pieces[-1] if pieces else Piece("", [], [])
        if place in spelled:
            end, letters = spelled[place]
            _spell(pieces, letters, words[place:end], language)
            place = end
            continue
        place += 1
        inside = 1 < place < len(words) or len(words) == 1
        if (
            word.is_letter
            or word.text in spaces
            or (word.role in ("filler", "again") and inside and words[1:])
        ):
            continue
        if last.said and not last.spelled and (word.gap == "-" or last.said[-1].text in particles):
            joint = "-" if word.gap == "-" else " "
            pieces[-1] = Piece(last.text + joint + as_written(word), [*last.said, word], [])
        else:
            pieces.append(Piece(as_written(word), [word], []))
    return _said_once(pieces)


def _said_once(pieces: list[Piece]) -> list[Piece]:
    """As in "Smith, Smith" and "Bond, James Bond". But "Lee Lee" may be a whole name."""
    if len(pieces) == 2 and not (pieces[1].said or pieces[1].spelled)[0].after_pause:
        return pieces
    once: dict[str, Piece] = {}
    for piece in pieces:
        earlier = once.pop(piece.text, piece)
        once[piece.text] = piece._replace(spelled=piece.spelled or earlier.spelled)
    return [*once.values()]


def _spell(pieces: list[Piece], letters: str, words: list[Word], language: Language) -> None:
    """Letters that resemble some said pieces are their spelling. Others are a new piece."""
    windows = [
        (_likeness(letters, "".join([p.text for p in pieces[start:end]]), language), start, end)
        for start in range(len(pieces))
        for end in range(start + 1, min(start + 3, len(pieces)) + 1)
        if not any(piece.spelled for piece in pieces[start:end])
    ]
    likeness, start, end = max(windows, default=(0.0, 0, 0))
    if likeness < _ALIKE:
        if len(letters) >= LEAST_SPELLED or not pieces or len(words) > 1:
            pieces.append(Piece(letters.title(), [], words))
        return
    for place in range(start, end):
        piece, rest = pieces[place], "".join([p.text for p in pieces[place + 1 : end]]).lower()
        own = piece.text.lower()
        size = min(
            range(len(letters), 0, -1) if rest and letters else [len(letters)],
            key=lambda n: (
                Levenshtein.distance(letters[:n], own) + Levenshtein.distance(letters[n:], rest)
            ),
        )
        same = "".join(filter(str.isalpha, own)) == letters[:size]
        count = len(words) - len(letters) + size if rest else len(words)
        pieces[place] = Piece(
            piece.text if same else letters[:size].title(), piece.said, words[:count]
        )
        letters, words = letters[size:], words[count:]


def _likeness(letters: str, text: str, language: Language) -> float:
    pairs = ((letters, text.lower()), (language.sound(letters), language.sound(text)))
    return max([Levenshtein.normalized_similarity(*pair) for pair in pairs])


def share_out(pieces: list[Piece], kinds: list[Name]) -> list[list[tuple[float, int, int]]]:
    """For each slot, the spans of pieces that it may have with their log odds, the best first.

    A slot with no peer leaves out the pieces that belong to the other half of a name.
    """
    texts, size = [piece.text for piece in pieces], len(pieces)

    def fit(kind: Name, start: int, end: int) -> float:
        return kind.log_prior(" ".join(texts[start:end])) if start < end else _LEFT_OUT

    if len(kinds) == 1 and kinds[0].part == "whole":
        return [[(0.0, 0, size)]]
    if len(kinds) > 2:
        return [
            [(0.0, min(at, size - 1), size if kind is kinds[-1] else min(at + 1, size))]
            for at, kind in enumerate(kinds)
        ]
    pair = (
        kinds
        if kinds[1:]
        else sorted([kinds[0], kinds[0].other_half], key=lambda k: k.part != "given")
    )
    cuts = []
    for cut in range(1, size) if kinds[1:] and size > 1 else range(size + 1):
        odds = fit(pair[0], 0, cut) + fit(pair[1], cut, size)
        if not kinds[1:]:
            alone = cut == (size if pair[0] is kinds[0] else 0)
            odds += -_LEFT_OUT if alone else _LEFT_OVER
            if cut == (0 if pair[0] is kinds[0] else size):
                continue
        cuts.append((odds, cut))
    cuts.sort(reverse=True)
    likely = [(odds, cut) for odds, cut in cuts[:_SPLITS] if odds > cuts[0][0] - _LEAD]
    spans = [[(odds, 0, cut) for odds, cut in likely], [(odds, cut, size) for odds, cut in likely]]
    return [own for own, kind in zip(spans, pair, strict=True) if kind in kinds]
