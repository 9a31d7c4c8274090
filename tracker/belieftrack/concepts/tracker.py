"""One turn's update of every concept that it touches."""

from belieftrack.compiled import doubles
from belieftrack.concepts.features import Facts, Features, TurnFacts
from belieftrack.concepts.glm import Logit
from belieftrack.concepts.heuristic import apply_rule
from belieftrack.concepts.hypotheses import UNTOUCHED, ConceptsState, line_up, settle
from belieftrack.concepts.lexicon import Listener
from belieftrack.concepts.mentions import Distributions
from belieftrack.concepts.model import ConceptModel, Glm, default_model
from belieftrack.concepts.network import predict
from belieftrack.concepts.vocabulary import Vocabulary
from belieftrack.domain import Domain
from belieftrack.evidence import Turn
from belieftrack.messages import ConceptBelief, ValueBelief

OPEN_SLOT_SIZE = 1_000  # what the heuristic rule assumes of a slot that lists no values


class ConceptTracker:
    """Follows the slots that stand alone through the caller's changes of mind."""

    def __init__(self, domain: Domain, model: ConceptModel | None) -> None:
        self.model = model = model or default_model()
        self.slots = slots = model.followed(domain.spec.slots)
        numbers = Vocabulary(model.features)
        self.features = Features(slots, numbers, Listener(model.lexicon, slots), model.scales)
        self._weights = model.network(numbers)
        terms = model.updater.terms if isinstance(model.updater, Glm) else {}
        self._logits = {action: Logit(terms[action], numbers) for action in terms}

    def warm_up(self) -> None:
        """Have all code compiled before any call."""
        self.features.warm_up()
        if self._weights is not None:
            predict(self._weights, doubles([1.0, 0.0]), 2)
        for logit in self._logits.values():
            logit.predict([1.0, 0.0], [])

    def update(
        self, state: ConceptsState, turn: Turn, posteriors: Distributions, marginals: Distributions
    ) -> tuple[ConceptsState, dict[str, ConceptBelief]]:
        """`posteriors` are from the slots' likelihoods, and `marginals` from a partition class."""
        state = state.copy()
        # Only the logits are fitted with marginals.
        described = self.features.read(turn, posteriors, marginals if self._logits else {})
        for slot, mentions in described.touched.items():
            if slot in self.slots:
                concept = state.get(slot, UNTOUCHED)
                values, belief = line_up(concept, mentions, self.model.m, self.model.n)
                facts = self.features.describe(described, slot, values)
                state[slot] = settle(values, self.revise(described, slot, values, belief, facts))
        return state, {
            slot: ConceptBelief([*map(ValueBelief, each.values, each.p)], each.other, each.unstated)
            for slot, each in state.items()
            if slot in self.slots
        }

    def revise(
        self, described: TurnFacts, slot: str, values: list[str], belief: list[float], facts: Facts
    ) -> list[float]:
        """The paper's update function: the new belief in each outcome."""
        if self._weights is not None:
            revised: list[float] = predict(
                self._weights, doubles(belief + facts), len(belief)
            ).tolist()
            return revised
        mentions = described.touched[slot]
        if logit := self._logits.get(mentions.action):
            return logit.predict(belief, facts)
        size = len(self.slots[slot].values) or OPEN_SLOT_SIZE
        return apply_rule(values, belief, mentions, described.turn, size)
