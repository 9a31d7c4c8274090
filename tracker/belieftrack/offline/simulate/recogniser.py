"""A recogniser with the error rates of Williams (2010), whose scores are true probabilities."""

from dataclasses import dataclass
from math import prod
from typing import Literal

import numpy as np
from jellyfish import metaphone
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from belieftrack.domain import Domain
from belieftrack.messages import (
    Affirm,
    AsrResult,
    Hypothesis,
    Inform,
    Interpretation,
    Negate,
    UserAct,
)

Confusions = Literal["uniform", "sound-alike"]
# A value that is a tenth more alike is e squared times as likely to be heard.
_SHARPNESS = 20


@dataclass(frozen=True)
class Noise:
    """The defaults are the paper's.

    The paper does not give its Beta distribution. It does report 43% to 44% with 50 entries and 50%
    with 100, so about 81% of the lower ranks' hits are in the first half, as under Beta(1, 2.4).
    """

    length: int = 100
    top: float = 0.70  # the first entry is right
    lower: float = 0.15  # a later one is; otherwise none is
    beta: tuple[float, float] = (1.0, 2.4)
    confusions: Confusions = "uniform"
    mix: float = 0.0  # the share of wrong entries that fill another slot
    yes_no: float = 0.95  # a yes or a no is heard rightly
    text: bool = False  # give `nbest` texts in place of `interpretations`

    def rank_probabilities(self, length: int) -> list[float]:
        """The probability that each entry of a list of this length is right."""
        middles = (np.arange(length - 1) + 0.5) / max(length - 1, 1)
        density = middles ** (self.beta[0] - 1) * (1 - middles) ** (self.beta[1] - 1)
        return [self.top, *(float(f"{p:.4g}") for p in self.lower * density / density.sum())]


class Recogniser:
    """Turns what a caller said into an N-best list."""

    def __init__(
        self, domain: Domain, rng: np.random.Generator, noise: Noise | None = None
    ) -> None:
        self._rng = rng
        self._noise = noise or Noise()
        self._ranks: dict[int, list[float]] = {}
        self._sounds: dict[str, list[str]] = {}
        self.vocabulary: dict[str, list[str]] = {}
        for name, slot in domain.spec.slots.items():
            values = (
                domain.directory.values(name) if slot.column and domain.directory else slot.values
            )
            # Sorted, so that a seed gives the same calls however the directory was indexed.
            if words := sorted(filter(None, values)):
                self.vocabulary[name] = words

    def hear(self, dialog_id: str, turn: int, said: list[UserAct]) -> AsrResult:
        """The result for a yes or no, some values, or both. Anything else is silence."""
        parts = [
            self._hear_values(act.values) if isinstance(act, Inform) else self._hear_answer(act)
            for act in said
            if isinstance(act, Inform | Affirm | Negate)
        ]
        if not parts:
            return AsrResult(dialog_id, turn, status="no_input")
        entries = parts[0]
        for part in parts[1:]:
            joined = (Interpretation(a.acts + b.acts, a.p * b.p) for a in entries for b in part)
            entries = sorted(joined, key=lambda entry: -entry.p)
        entries = entries[: self._noise.length]
        if not self._noise.text:
            return AsrResult(dialog_id, turn, interpretations=entries)
        texts = [Hypothesis(" ".join(map(_words, entry.acts)), entry.p) for entry in entries]
        return AsrResult(dialog_id, turn, nbest=texts, score_type="probability")

    def _hear_answer(self, said: UserAct) -> list[Interpretation]:
        answers = [said, Negate() if isinstance(said, Affirm) else Affirm()]
        right = self._noise.yes_no
        first, second = answers if self._rng.random() < right else answers[::-1]
        return [Interpretation([first], right), Interpretation([second], round(1 - right, 12))]

    def _hear_values(self, said: dict[str, str]) -> list[Interpretation]:
        # A small vocabulary shortens the list, since the right answer must be able to be absent.
        rivals = prod(len(self.vocabulary[slot]) for slot in said) - 1
        if not rivals:
            return [Interpretation([Inform(said)], self._noise.top + self._noise.lower)]
        length = min(self._noise.length, rivals)
        if length not in self._ranks:
            self._ranks[length] = self._noise.rank_probabilities(length)
        ranks = self._ranks[length]
        heard = self._confuse(said, length)
        self._mix_slots(heard, [slot for slot in self.vocabulary if slot not in said])
        rank = int(np.cumsum(ranks).searchsorted(self._rng.random(), side="right"))
        heard.insert(rank, said)
        return [Interpretation([Inform(v)], p) for v, p in zip(heard, ranks, strict=False)]

    def _confuse(self, said: dict[str, str], count: int) -> list[dict[str, str]]:
        """`count` distinct wrong answers that fill the same slots."""
        truth = tuple(said.values())
        wrong: dict[tuple[str, ...], None] = {}
        while len(wrong) < count:
            columns = [self._rivals(slot, said, count) for slot in said]
            wrong.update(dict.fromkeys(zip(*columns, strict=True)))
            wrong.pop(truth, None)
        return [dict(zip(said, values, strict=True)) for values in list(wrong)[:count]]

    def _rivals(self, slot: str, said: dict[str, str], count: int) -> list[str]:
        """`count` + 1 values that may be heard for the one said, which can be among them."""
        words = self.vocabulary[slot]
        if self._noise.confusions == "uniform":
            return [words[i] for i in self._rng.integers(len(words), size=count + 1)]
        if slot not in self._sounds:
            self._sounds[slot] = list(map(_sound, words))
        likeness = cdist(
            [_sound(said[slot])], self._sounds[slot], scorer=Indel.normalized_similarity
        )
        # Gumbel noise makes the sort a draw without replacement.
        costs = -_SHARPNESS * likeness[0] - self._rng.gumbel(size=len(words))
        least = np.argpartition(costs, min(count, len(words) - 1))[: count + 1]
        order = least[np.argsort(costs[least])]
        # With fewer values than entries, as for two small slots, any combination may be needed.
        nearest = order if len(order) > count else self._rng.choice(order, count + 1)
        rivals = [words[i] for i in nearest]
        # A longer answer is mostly misheard in part.
        kept = self._rng.random(count + 1) >= 1 / len(said)
        return [said[slot] if keep else rival for keep, rival in zip(kept, rivals, strict=True)]

    def _mix_slots(self, heard: list[dict[str, str]], others: list[str]) -> None:
        if not (others and self._noise.mix):
            return
        for place in np.flatnonzero(self._rng.random(len(heard)) < self._noise.mix):
            slot = others[self._rng.integers(len(others))]
            words = self.vocabulary[slot]
            if (entry := {slot: words[self._rng.integers(len(words))]}) not in heard:
                heard[place] = entry


def _sound(value: str) -> str:
    """Spelling counts as well as sound, since codes and numbers have no phonetic key."""
    return f"{metaphone(value)} {value.lower()}"


def _words(act: UserAct) -> str:
    if isinstance(act, Inform):
        return " ".join(act.values.values()).lower()
    return "yes" if isinstance(act, Affirm) else "no"
