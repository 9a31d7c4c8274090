"""One turn's update of every concept that it touches."""

from operator import attrgetter

from belieftrack.compiled import doubles
from belieftrack.concepts.features import Facts, Features, Reading
from belieftrack.concepts.glm import Logit
from belieftrack.concepts.heuristic import apply_rule
from belieftrack.concepts.hypotheses import UNTOUCHED, Concept, ConceptsState, line_up, settle
from belieftrack.concepts.lexicon import Listener
from belieftrack.concepts.model import ConceptModel, Glm, Heuristic, default_model
from belieftrack.concepts.network import predict
from belieftrack.concepts.vocabulary import Vocabulary
from belieftrack.domain import Domain
from belieftrack.evidence import Marginals, Turn
from belieftrack.messages import ConceptBelief, ValueBelief

_P = attrgetter("p")
SLIGHT_DOUBT = 0.02
OPEN_SLOT_SIZE = 1_000  # what the heuristic rule assumes of a slot that lists no values


class ConceptTracker:
    def __init__(self, domain: Domain, model: ConceptModel | None) -> None:
        self.model = model = model or default_model()
        self._directory = directory = domain.directory
        self._sizes = (
            {s: len(directory.code_range(s)) for s in directory.slots} if directory else {}
        )
        self._slots = slots = domain.spec.slots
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
        self, state: ConceptsState | None, turn: Turn, marginals: Marginals, unlisted: float = 0.0
    ) -> tuple[ConceptsState, dict[str, ConceptBelief]]:
        """`marginals` are joint with the caller's being listed; `unlisted` is the rest."""
        state = dict(state or {})
        # The network weighs speech alone, since `_report` brings in the latest marginals.
        reading = self.features.read(turn, marginals if self._logits else {})
        for slot in turn.prompt.requested:
            state.setdefault(slot, UNTOUCHED)
        for slot, mentions in reading.touched.items():
            values, belief = line_up(
                state.get(slot, UNTOUCHED), mentions, self.model.m, self.model.n
            )
            facts = self.features.describe(reading, slot, values)
            state[slot] = settle(values, self.revise(reading, slot, values, belief, facts))
        if isinstance(self.model.updater, Heuristic):
            marginals = {}
        return state, {
            slot: _report(concept, marginals.get(slot), unlisted, self._sizes.get(slot, 1))
            for slot, concept in state.items()
        }

    def forget_erased(self, state: ConceptsState) -> ConceptsState:
        """Fold into other the hypotheses that no row has: text may have found them in one."""
        state, directory = state.copy(), self._directory
        for slot, concept in state.items():
            if directory and slot in directory.slots:
                known = (directory.shares(slot, concept.values) > 0).tolist()
                p = [share * is_known for share, is_known in zip(concept.p, known, strict=True)]
                other = concept.other + sum(concept.p) - sum(p)
                state[slot] = settle(concept.values, [concept.unstated, max(other, 0.0), *p])
        return state

    def revise(
        self, reading: Reading, slot: str, values: list[str], belief: list[float], facts: Facts
    ) -> list[float]:
        """The paper's update function: the new belief in each outcome."""
        if self._weights is not None:
            revised: list[float] = predict(
                self._weights, doubles(belief + facts), len(belief)
            ).tolist()
            return revised
        mentions = reading.touched[slot]
        if logit := self._logits.get(mentions.action):
            return logit.predict(belief, facts)
        size = len(self._slots[slot].values) or OPEN_SLOT_SIZE
        return apply_rule(values, belief, mentions, reading.turn, size)


def _report(
    concept: Concept, marginal: dict[str, float] | None, unlisted: float, size: int
) -> ConceptBelief:
    """A directory slot has its listing's value, or, if the caller is unlisted, the value heard."""
    if marginal is None:
        values = list(map(ValueBelief, concept.values, concept.p))
        return ConceptBelief(values, concept.other, concept.unstated)
    unstated = doubt = concept.unstated
    shares, stated = marginal.copy(), 1 - doubt
    for value in marginal:
        shares[value] *= stated
    for value, p in zip(concept.values, concept.p):  # noqa: B905  (`strict` is slow)
        if value not in marginal:
            shares[value] = p * unlisted
            continue
        if doubt > SLIGHT_DOUBT:
            # Had nothing been said, a listing would have this very value one time in `size`.
            cleared = marginal[value] * max(doubt - doubt / (doubt + p * size), 0.0)
            shares[value], unstated = shares[value] + cleared, max(unstated - cleared, 0.0)
        shares[value] = min(shares[value] + p * unlisted, 1.0)
    values = sorted(map(ValueBelief, shares, shares.values()), key=_P, reverse=True)
    return ConceptBelief(values, max(1 - unstated - sum(shares.values()), 0.0), unstated)
