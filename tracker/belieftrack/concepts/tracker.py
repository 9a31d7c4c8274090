"""One turn's update of every concept that it touches."""

from belieftrack.concepts.heuristic import apply_rule
from belieftrack.concepts.hypotheses import Concept, ConceptsState, line_up, settle
from belieftrack.concepts.mentions import read_mentions
from belieftrack.concepts.model import HEURISTIC, ConceptModel
from belieftrack.domain import Domain
from belieftrack.evidence import Marginals, Turn
from belieftrack.messages import ConceptBelief, ValueBelief

OPEN_SLOT_SIZE = 1_000
_UNTOUCHED = Concept()


class ConceptTracker:
    def __init__(self, domain: Domain, model: ConceptModel | None) -> None:
        self.model = model or HEURISTIC
        self._sizes = {
            name: len(slot.values) or OPEN_SLOT_SIZE for name, slot in domain.spec.slots.items()
        }

    def warm_up(self) -> None:
        """Have all code compiled before any call."""

    def update(
        self, state: ConceptsState | None, turn: Turn, marginals: Marginals, unlisted: float = 0.0
    ) -> tuple[ConceptsState, dict[str, ConceptBelief]]:
        state = dict(state or {})
        for slot, mentions in read_mentions(turn).items():
            concept = state.get(slot, _UNTOUCHED)
            values, belief = line_up(concept, mentions, self.model.m, self.model.n)
            state[slot] = settle(
                values, apply_rule(values, belief, mentions, turn, self._sizes[slot])
            )
        return state, {
            slot: ConceptBelief(list(map(ValueBelief, c.values, c.p)), c.other, c.unstated)
            for slot, c in state.items()
        }
