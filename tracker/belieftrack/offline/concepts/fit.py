"""From labelled calls to a concept model."""

from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np
from msgspec.structs import replace

from belieftrack.concepts import HEURISTIC, ConceptModel, ConceptTracker
from belieftrack.concepts.features import Features, Scales
from belieftrack.concepts.glm import Term
from belieftrack.concepts.lexicon import Listener
from belieftrack.concepts.mentions import ACTIONS, Action
from belieftrack.concepts.model import Glm, Network
from belieftrack.concepts.packing import pack_weights
from belieftrack.concepts.vocabulary import FIXED, GRADED, MARGINAL, UNKNOWN, Vocabulary, family
from belieftrack.domain import Domain
from belieftrack.offline.concepts.calls import Call, split_by_caller
from belieftrack.offline.concepts.cues import common, fit_lexicons
from belieftrack.offline.concepts.descent import descend, new_weights
from belieftrack.offline.concepts.updates import Chain, Update, flatten, roll_out
from belieftrack.offline.progress import Progress, quietly

FOLDS = 10
MIN_CALLERS, MAX_NAMES = 5, 64  # of each family of found features, such as words
MIN_UPDATES = 30  # for a type of action to have a logit
EPOCHS, RATE = 40, 6e-3
TUNING_EPOCHS, TUNING_RATE = 10, 1e-3  # from a model that is already fitted
# How often a family is hidden in training, so that the network can do without it.
DROPOUT = {"word": 0.4, "prosody": 0.3, "system": 0.3, "user": 0.1, "concept": 0.05}


class Lessons:
    """Calls of one domain, each with a lexicon that was fitted without its caller."""

    def __init__(self, domain: Domain, calls: list[Call], lexicon: bool = True) -> None:
        self.domain, self.calls, self.folds = domain, calls, split_by_caller(calls, FOLDS)
        *blind, self.lexicon = fit_lexicons(domain.spec.slots if lexicon else {}, self.folds)
        self.listeners = [Listener(each, domain.spec.slots) for each in blind]

    def roll_out(self, model: ConceptModel, numbers: Vocabulary | None = None) -> list[Chain]:
        numbers = numbers or Vocabulary(model.features)
        tracker, chains = ConceptTracker(self.domain, model), []
        for calls, listener in zip(self.folds, self.listeners, strict=True):
            features = Features(self.domain.spec.slots, numbers, listener, model.scales)
            chains += [chain for call in calls for chain in roll_out(call, tracker, features)]
        return [chain for chain in chains if any(any(update.truths) for update in chain)]


def blank_model(
    lessons: Sequence[Lessons], m: int, n: int, without: Container[str] = ()
) -> ConceptModel:
    """The features that these calls have, less the families in `without`, and the first lexicon."""
    scales = {} if "prosody" in without else _scales([c for each in lessons for c in each.calls])
    model, found = replace(HEURISTIC, m=m, n=n, scales=scales), _Growing()
    updates = [u for each in lessons for chain in each.roll_out(model, found) for u in chain]
    names, families = list(found), defaultdict[str, list[str]](list)
    sightings = ((u.caller, [names[int(f)] for f in u.facts[1::3].tolist()]) for u in updates)
    for name in common(sightings, MIN_CALLERS):
        if name not in FIXED and family(name) not in without:
            families[family(name)].append(name)
    kept = [name for members in families.values() for name in members[:MAX_NAMES]]
    return replace(model, features=[*FIXED, *kept], lexicon=lessons[0].lexicon)


def fit_network(
    lessons: Sequence[Lessons],
    blank: ConceptModel,
    start: ConceptModel | None = None,
    progress: Progress = quietly,
) -> ConceptModel:
    """Train afresh, or tune the network of `start`."""
    numbers = Vocabulary([*blank.features, *(start.features if start else ())])
    model = replace(blank, features=list(numbers), open_slots=False)
    dropout = np.array([DROPOUT.get(family(name), 0.0) for name in numbers])
    dropout[[MARGINAL, MARGINAL + GRADED]] = 1.0  # the tracker gives the network no marginals

    def chains(model: ConceptModel) -> list[Chain]:
        rolled = (each.roll_out(model) for each in progress(lessons, "Running the calls"))
        return [chain for each in rolled for chain in each]

    weights = start.network(numbers) if start else None
    epochs, rate = (EPOCHS, RATE) if weights is None else (TUNING_EPOCHS, TUNING_RATE)
    if weights is None:
        # Which hypotheses an update keeps depends on the beliefs, so a rough network picks them.
        weights = descend(new_weights(len(numbers)), flatten(chains(model)), dropout, 2, RATE)
    updates = flatten(chains(replace(model, updater=Network(pack_weights(weights)))))
    weights = descend(weights, updates, dropout, epochs, rate, progress)
    return replace(model, updater=Network(pack_weights(weights)))


def fit_glm(lessons: Lessons, blank: ConceptModel, progress: Progress = quietly) -> ConceptModel:
    """Fit on the heuristic rule's beliefs, and then again on those of the first fit."""
    from belieftrack.offline.concepts.stepwise import Choices, select_terms

    model, names = blank, blank.features
    for title in ("Fitting logits", "Refitting logits on their own beliefs"):
        groups, terms = by_action(lessons.roll_out(model)), dict[Action, list[Term]]()
        for action in progress([a for a in groups if len(groups[a]) >= MIN_UPDATES], title):
            choices = Choices.of(groups[action], len(names))
            terms[action] = select_terms(choices, names, range(UNKNOWN + 1, len(names)))
        model = replace(blank, updater=Glm({a: terms[a] for a in terms if terms[a]}))
    return model


def by_action(chains: list[Chain]) -> dict[Action, list[Update]]:
    """The updates whose truth is known."""
    known = [update for chain in chains for update in chain if update.slot in update.moment.truth]
    return {action: [u for u in known if u.mentions.action == action] for action in ACTIONS}


class _Growing(Vocabulary):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


def _scales(calls: list[Call]) -> Scales:
    measured = defaultdict(list)
    for call in calls:
        for moment in call.moments:
            for name, value in moment.turn.result.features.items():
                measured[name].append(value)
    names = sorted(measured, key=lambda name: (-len(measured[name]), name))[:MAX_NAMES]
    with np.errstate(all="ignore"):
        scales = {n: (float(np.mean(measured[n])), float(np.std(measured[n]))) for n in names}
    return {name: scale for name, scale in scales.items() if 0 < scale[1] < np.inf}
