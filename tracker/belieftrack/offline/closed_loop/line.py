"""A telephone line with a given word error rate, whose scores are no probabilities.

Each value, and each yes or no, counts as one word. Scores are drawn in the same way at every error
rate, so they hint at whether the first entry is right and say nothing of how often it is.
"""

import numpy as np

from belieftrack.domain import Domain
from belieftrack.messages import Affirm, AsrResult, Inform, Interpretation, Negate, UserAct
from belieftrack.offline.simulate import Noise, Recogniser

LENGTH = 5
LOST_VALUES, LOST_ANSWERS = 0.2, 0.7  # the shares of errors in which nothing is understood
STILL_LISTED = 0.5  # a misheard answer is lower on the list, as in Williams (2010)
REPEATED = 0.38  # a misheard value comes back the same at the next attempt, as in EVI
RIGHT_SCORES, WRONG_SCORES = (6.0, 1.5), (3.0, 2.0)  # Beta distributions, with means 0.8 and 0.6
LOWER_SCORES = 0.4  # each lower entry takes this share of what those above leave of 1


class Line:
    def __init__(self, domain: Domain, rng: np.random.Generator, error_rate: float) -> None:
        self._rng, self._error_rate = rng, error_rate
        never_right = Noise(LENGTH, top=0.0, lower=0.0, confusions="sound-alike")
        self._confuser = Recogniser(domain, rng, never_right)
        self.slots = self._confuser.vocabulary.keys()  # those that a caller can give
        self._misheard: dict[tuple[str, ...], UserAct] = {}

    def hear(self, dialog_id: str, turn: int, said: UserAct, spelled: bool) -> AsrResult:
        if turn == 0:
            self._misheard.clear()
        acts = (
            self._hear_values(said, spelled)
            if isinstance(said, Inform)
            else self._hear_answer(said)
        )
        if not acts:
            return AsrResult(dialog_id, turn, status="no_match")
        scores = [self._rng.beta(*(RIGHT_SCORES if acts[0] == said else WRONG_SCORES))]
        for _ in acts[1:]:
            scores.append(min((1 - sum(scores)) * LOWER_SCORES, scores[-1]))
        entries = [Interpretation([act], round(p, 6)) for act, p in zip(acts, scores, strict=True)]
        return AsrResult(dialog_id, turn, interpretations=entries)

    def _hear_values(self, said: Inform, spelled: bool) -> list[UserAct]:
        slots = tuple(said.values)
        rivals = [entry.acts[0] for entry in self._confuser.hear("", 0, [said]).interpretations]
        earlier = self._misheard.pop(slots, None)
        if earlier and not spelled and self._happens(REPEATED):
            rivals = [earlier, *(act for act in rivals if act != earlier)][:LENGTH]
        elif self._happens((1 - self._error_rate) ** len(slots)) or said in rivals:
            return [said, *(act for act in rivals if act != said)][:LENGTH]
        elif self._happens(LOST_VALUES):
            return []
        self._misheard[slots] = rivals[0]
        if self._happens(STILL_LISTED):
            rivals.insert(min(self._rng.geometric(0.5), LENGTH - 1), said)
        return rivals[:LENGTH]

    def _hear_answer(self, said: UserAct) -> list[UserAct]:
        if not self._happens(self._error_rate):
            return [said]
        if self._happens(LOST_ANSWERS):
            return []
        opposite = Negate() if isinstance(said, Affirm) else Affirm()
        return [opposite, said] if self._happens(STILL_LISTED) else [opposite]

    def _happens(self, chance: float) -> bool:
        return self._rng.random() < chance
