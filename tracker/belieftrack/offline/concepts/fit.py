"""From labelled calls to a concept model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from belieftrack.concepts import ConceptModel, ConceptTracker
from belieftrack.concepts.features import Features, Scales
from belieftrack.concepts.lexicon import Lexicon, Listener
from belieftrack.concepts.model import Network
from belieftrack.concepts.vocabulary import FIXED, Vocabulary
from belieftrack.domain import Domain
from belieftrack.offline.concepts.calls import Call
from belieftrack.offline.concepts.cues import fit_lexicons
from belieftrack.offline.concepts.descent import descend, new_weights
from belieftrack.offline.concepts.updates import Chain, flatten, roll_out

FOLDS = 8
MIN_CALLERS = 8
DROPOUT = {"word": 0.3, "value": 0.3, "before": 0.2, "after": 0.2, "prosody": 0.3, "system": 0.3, "user": 0.1, "concept": 0.1}


class Lessons:
    """Calls of one domain, each with a lexicon that was learned without its caller."""

    def __init__(self, domain: Domain, calls: list[Call], cues: bool = True) -> None:
        self.domain = domain
        self.folds = [[call for call in calls if call.fold(FOLDS) == n] for n in range(FOLDS)]
        *blind, self.lexicon = fit_lexicons(domain.spec.slots if cues else {}, self.folds)
        self._blind = [Listener(lexicon, domain.spec.slots) for lexicon in blind]

    def chains(self, model: ConceptModel, numbers: Vocabulary) -> list[Chain]:
        tracker, chains = ConceptTracker(self.domain, model), []
        for calls, lexicon in zip(self.folds, self._blind, strict=True):
            features = Features(self.domain.spec.slots, numbers, lexicon, model.scales)
            chains += [chain for call in calls for chain in roll_out(call, tracker, features)]
        return chains


class Growing(Vocabulary):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))
