"""An N-best list to weighted entries of marked words."""

from typing import NamedTuple

from belieftrack.languages import Language
from belieftrack.languages.words import split_words
from belieftrack.matching.attempt import USUAL_CONFIDENCE
from belieftrack.messages import AsrResult
from belieftrack.messages.events import ScoreType
from belieftrack.nbest import weigh
from belieftrack.understanding.text.roles import SIGNALS, Entry, Marker

# These bound the work of a turn. Entries, characters and words beyond them are not read.
MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_TOTAL_LENGTH, MAX_WORDS = 8, 400, 600, 100
MIN_WEIGHT = 1e-3
_ASIDE = frozenset([*SIGNALS, "noise", "talk", "ask"])


class Utterance(NamedTuple):
    entries: list[Entry]
    confidence: float  # the recogniser's own, or the usual if it gave none
    scored: bool  # whether the weights are the recogniser's own chances, and not only its order
    cut_short: bool  # whether the first entry goes on beyond what was read


def read_utterance(
    result: AsrResult, asked: tuple[str, ...], marker: Marker, language: Language
) -> Utterance:
    nbest = result.nbest[:MAX_ENTRIES]
    scores = [entry.score for entry in nbest]
    entries: dict[str, Entry] = {}
    room, cut_short = MAX_TOTAL_LENGTH, False
    for hypothesis, weight in zip(nbest, weigh(scores, result.score_type), strict=True):
        text = hypothesis.text[:MAX_ENTRY_LENGTH]
        words = split_words(text, language)
        if not entries:
            cut_short = len(hypothesis.text) > MAX_ENTRY_LENGTH or len(words) > MAX_WORDS
        # Normalising can make one character into many, so it is the words that are measured.
        key = " ".join([word.text for word in words[:MAX_WORDS]])
        if (room := room - len(key)) < 0 and entries:
            break
        weight = max(weight, MIN_WEIGHT)
        if key in entries:
            entries[key] = entries[key]._replace(weight=entries[key].weight + weight)
        elif words:
            entries[key] = entry = marker.mark(words[:MAX_WORDS], weight, asked)
            if (
                len(entries) == 1
                and entry.roles & _ASIDE
                and entry.roles <= _ASIDE | {"filler", "called", "fix"}
            ):
                break  # the later entries are mishearings of the same aside
    total = sum([entry.weight for entry in entries.values()])
    weighed = [entry._replace(weight=entry.weight / total) for entry in entries.values()]
    scored = result.score_type != "log" and len(scores) > 1 and all(scores)
    return Utterance(weighed, _confidence(scores, result.score_type), scored, cut_short)


def _confidence(scores: list[float | None], score_type: ScoreType) -> float:
    """The chance that the list is more than noise. Log scores say nothing of it."""
    if score_type == "confidence" and scores and (first := scores[0]) and 0 < first <= 1:
        return max(first, MIN_WEIGHT)
    if score_type == "probability" and None not in scores:
        return min(max(sum([max(score or 0, 0) for score in scores]), MIN_WEIGHT), 1)
    return USUAL_CONFIDENCE
