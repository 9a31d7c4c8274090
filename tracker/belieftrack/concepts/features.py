"""The features of an update, for training and for serving alike.

They are sparse. A fact is three numbers: the outcome that it describes, or SHARED for all of them;
the feature's number; and its value.
"""

from collections import defaultdict
from math import log1p

from msgspec import Struct
from rapidfuzz.fuzz import partial_ratio

from belieftrack.concepts import vocabulary as f
from belieftrack.concepts.hypotheses import FIRST
from belieftrack.concepts.lexicon import Listener
from belieftrack.concepts.mentions import Distributions, Mentions, is_open, is_silent, read_mentions
from belieftrack.concepts.phrases import Phrases, read_phrases, spaced
from belieftrack.domain import Slot
from belieftrack.evidence import Prompt, Turn
from belieftrack.evidence.answers import answers
from belieftrack.messages import Other

SHARED = -1
Facts = list[float]
Scales = dict[str, tuple[float, float]]  # the mean and deviation of each of the events' `features`

_FEW_PARSES = 10  # a longer list is not searched for named acts
_OUTLIER = 4.0
_NO_TEXT = Phrases()


class TurnFacts(Struct, frozen=True, gc=False):
    """A turn, with the features that all its concepts share."""

    turn: Turn
    touched: dict[str, Mentions]
    words: Phrases
    facts: Facts
    posteriors: Distributions
    marginals: Distributions


class Features:
    def __init__(
        self, slots: dict[str, Slot], numbers: f.Vocabulary, listener: Listener, scales: Scales
    ) -> None:
        self._numbers, self._listener, self._scales = numbers, listener, scales
        self._priors = {name: _priors(slot) for name, slot in slots.items()}
        self._of_slot = {name: self._describe_slot(name, slot) for name, slot in slots.items()}

    def warm_up(self) -> None:
        if self._listener.shares:
            self._listener.suggest(Prompt([]), _NO_TEXT, defaultdict(Mentions))

    def read(self, turn: Turn, posteriors: Distributions, marginals: Distributions) -> TurnFacts:
        if is_silent(turn.result):
            return TurnFacts(turn, {}, _NO_TEXT, [], posteriors, marginals)
        touched, words = read_mentions(turn), _NO_TEXT
        if turn.result.nbest:
            words = read_phrases(turn.result)
        if self._listener.shares:
            self._listener.suggest(turn.prompt, words, touched)
        return TurnFacts(turn, touched, words, self._describe_turn(turn), posteriors, marginals)

    def describe(self, described: TurnFacts, slot: str, values: list[str]) -> Facts:
        """All facts for one concept and its hypotheses, but for the initial belief."""
        mentions, prompt = described.touched[slot], described.turn.prompt
        parsed, spoken, prompted = mentions.parsed, mentions.spoken, mentions.prompted
        facts = described.facts + self._of_slot[slot]
        if mentions.requested:
            facts += (SHARED, f.REQUESTED, 1)
        elif (prompt.requested or prompt.explicit) and not mentions.asked:
            facts += (SHARED, f.ASKED_ELSEWHERE, 1)
        if parsed:
            facts += (SHARED, f.ANY_PARSED, sum(parsed.values()))
        if spoken:
            facts += (SHARED, f.ANY_SPOKEN, sum(spoken.values()))
        if mentions.cued:
            facts += (SHARED, f.ANY_CUED, sum(mentions.cued.values()))
        if len(described.touched) > 1:
            heard = [
                m.cued or m.parsed or m.spoken
                for m in described.touched.values()
                if m is not mentions
            ]
            facts += (SHARED, f.ELSEWHERE, max([sum(p.values()) for p in heard]))
        sources = [
            (f.PARSED, parsed),
            (f.SPOKEN, spoken),
            (f.CUED, mentions.cued),
            (f.DENIED, mentions.denied),
            (f.POSTERIOR, described.posteriors.get(slot)),
            (f.MARGINAL, described.marginals.get(slot)),
            (f.PRIOR, self._priors[slot]),
            (f.SHARE, self._listener.shares.get(slot)),
        ]
        for feature, source in sources:
            if source:
                for row, value in enumerate(values, FIRST):
                    if value in source:
                        facts += (row, feature, source[value])
        if prompted:
            for row, value in enumerate(values, FIRST):
                if role := prompted.get(value):
                    facts += (row, f.PROMPTED[role], 1)
                    if role in ("implicit_confirm", "mention"):
                        facts += (row, f.ECHOED, 1)
        if described.words.entries:
            facts += self._describe_words(described.words, slot, values)
        return facts

    def _describe_slot(self, name: str, slot: Slot) -> Facts:
        facts: Facts = [SHARED, self._numbers[f"concept: {name}"], 1]
        if slot.values:
            facts += (SHARED, f.SMALLNESS, len(slot.values) ** -0.5)
        if name in self._listener.shares:
            facts += (SHARED, f.FAMILIAR, 1)
        return facts

    def _describe_turn(self, turn: Turn) -> Facts:
        result, prompt, numbers = turn.result, turn.prompt, self._numbers
        facts: Facts = [SHARED, f.TURN, min(turn.number, 10) / 10]
        yes, no = answers(turn.parsed if result.interpretations else turn.spoken)
        facts += (SHARED, f.YES, yes, SHARED, f.NO, no)
        if result.interpretations:
            facts += (SHARED, f.HAS_PARSES, 1)
        if result.nbest:
            yes, no = answers(turn.spoken)
            facts += (SHARED, f.HAS_TEXT, 1, SHARED, f.SPOKEN_YES, yes, SHARED, f.SPOKEN_NO, no)
        if result.input == "dtmf":
            facts += (SHARED, f.KEYPAD, 1)
        if prompt.spell:
            facts += (SHARED, f.SPELLED, 1)
        if len(prompt.confirmed) > 1:
            facts += (SHARED, f.CONFIRMED_TOGETHER, 1 - 1 / len(prompt.confirmed))
        for act in prompt.acts:
            if type(act) is Other:
                facts += (SHARED, numbers[f"system: {act.name}"], 1)
        if is_open(prompt):
            facts += (SHARED, f.OPEN, 1)
        if len(result.interpretations) <= _FEW_PARSES:
            for entry in result.interpretations:
                for name in dict.fromkeys([a.name for a in entry.acts if type(a) is Other]):
                    facts += (SHARED, numbers[f"user: {name}"], min(entry.p, 1))
        for name, (mean, deviation) in self._scales.items():
            if name in result.features:
                distance = min(max((result.features[name] - mean) / deviation, -_OUTLIER), _OUTLIER)
                facts += (SHARED, numbers[f"prosody: {name}"], distance / 2)
        return facts

    def _describe_words(self, words: Phrases, slot: str, values: list[str]) -> Facts:
        length = words.entries[0][0].count(" ") - 1
        facts: Facts = [SHARED, f.LENGTH, log1p(length) / 2, SHARED, f.CONFIDENCE, words.confidence]
        # A lexicon has weighed the words already, and weighing them twice only overfits.
        if slot not in self._listener.shares:
            for phrase, share in words.phrases.items():
                if " " not in phrase and (number := self._numbers[f"word: {phrase}"]):
                    facts += (SHARED, number, share)
        for row, value in enumerate(values, FIRST):
            wanted, verbatim, alike = spaced(value), 0.0, 0.0
            for text, share in words.entries:
                if wanted in text:
                    verbatim += share
                else:
                    alike += share * max(partial_ratio(wanted, text) / 50 - 1, 0) ** 2
            facts += (row, f.VERBATIM, verbatim, row, f.ALIKE, alike)
        return facts


def _priors(slot: Slot) -> dict[str, float]:
    """Each value's odds against the average value, as a probability. Empty where all are equal."""
    weights = {value: slot.prior.get(value, 1.0) for value in slot.values} if slot.prior else {}
    mean = sum(weights.values()) / max(len(weights), 1)
    return {value: weight / (weight + mean) for value, weight in weights.items()}
