"""An N-best list to weighted texts, each with its answer and spelling hint taken out."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from belieftrack.evidence.turn import Prompt
from belieftrack.languages.language import Language, symbols
from belieftrack.languages.words import BLANK, Word, split_words, tidy
from belieftrack.matching.attempt import USUAL_CONFIDENCE, Hint
from belieftrack.messages import AsrResult, Choose
from belieftrack.messages.events import ScoreType
from belieftrack.nbest import weigh

# These bound the work of a turn. Entries and characters beyond them are not read.
MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_TOTAL_LENGTH = 8, 400, 600
MIN_WEIGHT = 1e-3


class Entry(NamedTuple):
    words: list[Word]
    weight: float  # those of a list sum to 1
    answer: Literal["yes", "no"] | None


class Claim(NamedTuple):
    """Words of one entry that a slot has accounted for."""

    entry: int
    start: int
    end: int


class Utterance(NamedTuple):
    entries: list[Entry]
    confidence: float  # the recogniser's own, or the usual if it gave none
    hint: Hint | None
    keypad: bool
    spell: bool  # whether the caller was asked to
    corrects: bool  # whether it has a no, a "not" or a "sorry" in it

    def without(self, claims: list[Claim]) -> "Utterance":
        """Blank the claimed words, and in other entries the words that stand in their place."""
        if not claims:
            return self
        entries = []
        for words, weight, answer in self.entries:
            words = words.copy()
            for source, start, end in claims:
                # Entries differ in the misheard part, and agree in what lies around it.
                end = max(end + len(words) - len(self.entries[source].words), start)
                words[start:end] = [BLANK] * len(words[start:end])
            entries.append(Entry(words, weight, answer))
        return Utterance(entries, *self[1:])


def read_utterance(
    result: AsrResult, prompt: Prompt, language: Language, listed: Collection[str] = ()
) -> Utterance:
    """`listed` are the tidy values that the domain file lists, which may well be "dont know"."""
    nbest = result.nbest[:MAX_ENTRIES]
    scores = [entry.score for entry in nbest]
    weights, confidence = weigh(scores, result.score_type), _confidence(scores, result.score_type)
    texts: dict[str, float] = {}
    room = MAX_TOTAL_LENGTH
    for hypothesis, weight in zip(nbest, weights, strict=True):
        # Cut again, since normalising can make one character into many.
        text = tidy(hypothesis.text[:MAX_ENTRY_LENGTH], language)[:MAX_ENTRY_LENGTH]
        if (room := room - len(text)) < 0:
            break
        if rest := _drop_non_answers(text, prompt, language, listed):
            texts[rest] = texts.get(rest, 0.0) + max(weight, MIN_WEIGHT)
        elif text and not texts:
            break  # the later entries are mishearings of the same non-answer
    hinted, total = language.any_hint.search("\n".join(texts)), sum(texts.values())
    entries, hints = [], []
    for text, weight in texts.items():
        text, hint = _take_hint(text, language) if hinted else (text, None)
        text, answer = _take_answer(text, bool(prompt.confirmed or hint), language)
        words = split_words(_name_choice(text, prompt, language), language)
        if hint and all(word.text in language.fillers for word in words):
            # "No, with a y" is about the value just read out.
            words = split_words(tidy(" ".join(prompt.confirmed.values()), language), language)
        entries.append(Entry(words[:MAX_ENTRY_LENGTH], weight / total, answer))
        hints.append(hint)
    hint = next(filter(None, hints), None)
    corrects = any(
        answer == "no" or any(word.text in language.cues for word in words)
        for words, _, answer in entries[:1]
    )
    return Utterance(entries, confidence, hint, result.input == "dtmf", prompt.spell, corrects)


def _confidence(scores: list[float | None], score_type: ScoreType) -> float:
    """The chance that the list is more than noise. Log scores say nothing of it."""
    if score_type == "confidence" and scores and (first := scores[0]) and 0 < first <= 1:
        return max(first, MIN_WEIGHT)
    if score_type == "probability" and None not in scores:
        return min(max(sum([max(score or 0, 0) for score in scores]), MIN_WEIGHT), 1)
    return USUAL_CONFIDENCE


def _drop_non_answers(
    text: str, prompt: Prompt, language: Language, listed: Collection[str]
) -> str:
    """The text without its "hang on" or "I don't know", or "" if it says nothing else."""
    rest, count = language.non_answer.subn("", text)
    if not count:
        return text
    if any(f" {value} " in f" {text} " for value in listed if f" {value} " not in f" {rest} "):
        return text
    rest = " ".join(rest.split())
    said = rest if prompt.confirmed else language.answer.sub("", rest)
    answered = prompt.confirmed and language.answer.search(rest)
    return rest if answered or not language.fillers.issuperset(said.split()) else ""


def _take_answer(
    text: str, due: bool, language: Language
) -> tuple[str, Literal["yes", "no"] | None]:
    if not (match := language.answer.search(text)):
        return text, None
    if not match["no"]:
        # "Yeah no" takes the yes back. The no of "yes, no electricity" belongs to the next word.
        for later in language.answer.finditer(text, match.end()):
            following = language.answer.sub("", text[later.end() :]).split()[:1]
            if " " in later[0] or language.fillers.issuperset(following):
                match = later
    # Unless a yes or no is due, the words stay: they may be a name or a misheard letter.
    if due:
        text = language.answer.sub("", text)
    return text, "no" if match["no"] else "yes"


def _take_hint(text: str, language: Language) -> tuple[str, Hint | None]:
    for pattern, (wanted, unwanted) in zip(
        language.hints, ((1, 0), (2, 0), (1, 2), (0, 1)), strict=True
    ):
        if match := pattern.search(text):
            letter = language.letters.get(match[1], [symbols(match[1])])[0]
            if len(letter) <= 2 and match[1] not in language.fillers - {*letter}:
                rest = text[: match.start()] + text[match.end() :]
                return rest, Hint(letter * wanted, letter * unwanted)
    return text, None


def _name_choice(text: str, prompt: Prompt, language: Language) -> str:
    """Put the option in the place of "the second one"."""
    for act in prompt.acts:
        if isinstance(act, Choose):
            for pattern, option in zip(language.choices, act.options, strict=False):
                rest, count = pattern.subn("", text)
                if count and language.fillers.issuperset(rest.split()):
                    return tidy(option, language)
    return text
