"""What one message from a recogniser says, and how a turn's pieces make one list."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from belieftrack.errors import EventError
from belieftrack.limits import MAX_LIST_LENGTH, MAX_TEXT_LENGTH
from belieftrack.messages import Hypothesis
from belieftrack.messages.events import ScoreType, Status

Piece = list[Hypothesis]  # rival texts for one stretch of audio, best first


class Heard(Struct, frozen=True):
    """`pieces` are consecutive, and hold only what the recogniser will not revise."""

    pieces: list[Piece] = []
    score_type: ScoreType = "confidence"
    if_empty: Status = "no_match"
    input: Literal["speech", "dtmf"] = "speech"
    final: bool = True


INTERIM = Heard(final=False)


def mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return sum(score / len(known) for score in known) if known else None


def join(pieces: list[Piece], score_type: ScoreType) -> list[Hypothesis]:
    """Every piece's best text, then the same with one piece's rival put in, rank by rank."""
    spoken = [kept for piece in pieces if (kept := [entry for entry in piece if entry.text])]
    if not spoken:
        return []
    if sum(len(piece) - 1 for piece in spoken) >= MAX_LIST_LENGTH:
        raise EventError(f"Expected at most {MAX_LIST_LENGTH} alternatives - at `$.raw`")
    if sum(max(len(entry.text) for entry in piece) + 1 for piece in spoken) > MAX_TEXT_LENGTH + 1:
        raise EventError(f"Expected a transcript of length <= {MAX_TEXT_LENGTH} - at `$.raw`")
    if len(spoken) == 1:
        return spoken[0]
    best, *ranks = zip_longest(*spoken)
    paths = [best] + [
        (*best[:place], rival, *best[place + 1 :])
        for rank in ranks
        for place, rival in enumerate(rank)
        if rival is not None
    ]
    return [_concatenate(path, score_type) for path in paths]


def _concatenate(path: tuple[Hypothesis, ...], score_type: ScoreType) -> Hypothesis:
    text = " ".join([entry.text for entry in path])
    scores = [entry.score for entry in path if entry.score is not None]
    if len(scores) < len(path):
        return Hypothesis(text)
    return Hypothesis(text, sum(scores) if score_type == "log" else mean(scores))
