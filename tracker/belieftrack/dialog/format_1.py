"""Dialog state of format 1, and how a call that began in it goes on.

Its tree held the parses alone, and its text was kept apart. What the two say of each slot is read
out here. It becomes evidence at the next turn, when the domain is at hand.
"""

from math import exp, log
from typing import Any

import numpy as np
from msgspec import Struct

from belieftrack.advice.asked import AdviceState, Asked
from belieftrack.concepts import ConceptsState
from belieftrack.concepts.hypotheses import UNTOUCHED
from belieftrack.evidence import Likelihood, Observation
from belieftrack.evidence.pooling import Pool
from belieftrack.matching import Matcher
from belieftrack.partitions import PartitionsState
from belieftrack.partitions.state import FILLED
from belieftrack.partitions.tree import OPEN
from belieftrack.understanding.given import likelihood_of

_WRONG_ANSWER, _REFUSED = 0.01, 0.75  # as format 1 weighed a no


class _Text(Struct, frozen=True, array_like=True):
    attempts: list[Any]
    gains: dict[str, float]
    novel: float
    answers: dict[str, float]

    def likelihood(self) -> Likelihood:
        def credit(answer: float) -> float:
            return 1 - _REFUSED * min(max(answer / log(_WRONG_ANSWER), 0.0), 1.0)

        gains = self.gains | {
            v: self.gains.get(v, 0) * credit(a) + a for v, a in self.answers.items()
        }
        novel = self.novel * credit(min(self.answers.values(), default=0.0))
        return Likelihood({value: exp(gain) for value, gain in gains.items()}, novel=exp(novel))


class _Note(Struct, frozen=True, array_like=True):
    attempts: int = 0
    spelled: bool = False
    last: str = ""
    echoed: bool = False
    said: tuple[str, ...] = ()
    confirms: int = 0
    refused: str = ""


class _Advice(Struct, frozen=True, array_like=True):
    notes: dict[str, _Note] = {}


class Inherited(Struct, frozen=True, gc=False, array_like=True):
    """What format 1 had heard of one slot."""

    text: Likelihood | None
    belief: dict[str, float]
    unstated: float
    said: tuple[str, ...]
    refused: str


class Tracks1(Struct, frozen=True, array_like=True):
    partitions: PartitionsState | None  # but for its links
    concepts: ConceptsState | None
    advice: _Advice | None
    text: dict[str, _Text] | None
    directory: str

    def tree(self) -> PartitionsState | None:
        """A node's links were its parent, its end, and a bit for each slot that has a value."""
        if (old := self.partitions) is None:
            return None
        links = np.frombuffer(old.links, np.int32).reshape(-1, 3)
        marks = np.where(links[:, 2:] >> np.arange(len(old.slots)) & 1, FILLED, OPEN)
        stored = np.hstack([links[:, :2], marks], dtype=np.int32).tobytes()
        return PartitionsState(
            old.fingerprint, old.slots, stored, old.values, old.weights, old.histories
        )

    def questions(self) -> AdviceState:
        notes = (self.advice or _Advice()).notes
        return {slot: Asked(n.attempts, n.spelled, n.confirms) for slot, n in notes.items()}

    def inherited(self) -> dict[str, Inherited]:
        concepts, text, notes = (
            self.concepts or {},
            self.text or {},
            (self.advice or _Advice()).notes,
        )
        heard = {}
        for slot in concepts | text:
            concept, note = concepts.get(slot, UNTOUCHED), notes.get(slot, _Note())
            belief = dict(zip(concept.values, concept.p, strict=True))
            likelihood = text[slot].likelihood() if slot in text else None
            heard[slot] = Inherited(likelihood, belief, concept.unstated, note.said, note.refused)
        return heard


def take_over(inherited: dict[str, Inherited], matchers: dict[str, Matcher], pool: Pool) -> None:
    for slot in filter(matchers.__contains__, inherited):
        heard, known = inherited[slot], matchers[slot].known
        likelihood = heard.text or likelihood_of(heard.belief, known)
        channel = known.type.name if likelihood.named else "none"
        observation = Observation(
            -1, channel, likelihood, stated=1 - heard.unstated, said=heard.said
        )
        refused = {heard.refused: 1 / _WRONG_ANSWER} if heard.refused else {}
        pool.inherit(slot, observation, refused, weighed=heard.text is None)
