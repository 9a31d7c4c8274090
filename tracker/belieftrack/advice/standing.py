"""All that the advice goes by: the belief, and what has been asked."""

from typing import NamedTuple

from belieftrack.advice.asked import UNASKED, AdviceState, Asked
from belieftrack.evidence import Evidence, SlotEvidence, Turn
from belieftrack.evidence.background import Background
from belieftrack.evidence.observations import NO_EVIDENCE
from belieftrack.messages import Agreement, ConceptBelief
from belieftrack.partitions import Head


class Standing(NamedTuple):
    head: Head
    concepts: dict[str, ConceptBelief]
    agreement: dict[str, Agreement]
    evidence: Evidence
    questions: AdviceState
    turn: Turn
    background: Background
    verified: list[str]

    def asked(self, slot: str) -> Asked:
        return self.questions.get(slot, UNASKED)

    def is_sure(self, risk: float) -> bool:
        """Of the first listing. An application that passes on a claim expects no other."""
        claimed, first = self.background.claimed, self.head.listings[:1]
        return any(1 - each.p <= risk and claimed in ("", each.id) for each in first)

    def heard(self, slot: str) -> SlotEvidence:
        return self.evidence.get(slot, NO_EVIDENCE)
