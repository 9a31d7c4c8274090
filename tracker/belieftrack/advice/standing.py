"""All that the advice goes by: the belief, and what has been asked."""

from typing import NamedTuple

from belieftrack.advice.asked import UNASKED, AdviceState, Asked
from belieftrack.evidence import Evidence, SlotEvidence, Turn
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
    wants_agent: bool

    def asked(self, slot: str) -> Asked:
        return self.questions.get(slot, UNASKED)

    def heard(self, slot: str) -> SlotEvidence:
        return self.evidence.get(slot, NO_EVIDENCE)
