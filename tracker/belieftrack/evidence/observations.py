"""What one source says of one slot, and what is kept of them all."""

from typing import Literal

from msgspec import Struct

from belieftrack.evidence.likelihood import Likelihood
from belieftrack.matching import Attempt
from belieftrack.slot_types import Channel

ERRORS_REPEAT = 0.4  # the share of misheard values that come back the same at the next attempt
VOLUNTEERED = 0.1  # the least chance that a slot was given, for that to count as an attempt
_REFUSED = 20.0  # odds that a no to one of several values does not reach


class Observation(Struct, frozen=True, gc=False, array_like=True):
    turn: int
    channel: Channel | Literal["answer", "doubt", "none"]  # errors repeat within one
    likelihood: Likelihood = Likelihood()
    echo: float = ERRORS_REPEAT  # the chance that it errs just as its channel did before
    stated: float = 0.0  # the chance that the caller gave the slot at all
    change: float = 0.0  # the chance that they now mean a new value
    said: tuple[str, ...] = ()  # the values that may be read back
    attempt: Attempt | None = None  # the text, which gives the likelihood of any further value
    piece: str = ""  # its words, on which the next turn may go on
    unfinished: bool = False
    joins: bool = False  # whether it holds the piece before it, and so takes its place

    @property
    def gives_value(self) -> bool:
        return self.channel not in ("answer", "doubt", "none")

    @property
    def leader(self) -> str:
        named = self.likelihood.named
        return max(named, key=named.__getitem__, default="")


class SlotEvidence(Struct, frozen=True, gc=False, array_like=True):
    """A slot's observations, and the likelihood that they give together."""

    observations: list[Observation] = []
    likelihood: Likelihood = Likelihood()
    mean: float = 1.0  # of its ratios, for a stranger
    posterior: dict[str, float] = {}  # a stranger's leading values, most probable first
    unstated: float = 1.0
    refused: dict[str, float] = {}  # the odds of each no that nothing has answered since
    own: list[str] = []  # the values that came from the caller's words, and from no list

    def was_said(self, value: str) -> bool:
        """Whether the caller gave this value, and has not refused it since."""
        said = any(value in each.said for each in self.observations)
        return said and self.refused.get(value, 0.0) < _REFUSED

    def yeses(self, value: str) -> int:
        answers = [each.likelihood for each in self.observations if each.channel == "answer"]
        return sum([each.ratio(value) > 1 for each in answers])

    def is_echo(self) -> bool:
        """Whether the last attempt came out just as the one before it did."""
        by_turn = {each.turn: each for each in self.observations if each.gives_value}
        last = [*by_turn.values()][-2:]
        return len(last) == 2 and len({(each.channel, each.leader) for each in last}) == 1


Evidence = dict[str, SlotEvidence]
NO_EVIDENCE = SlotEvidence()
