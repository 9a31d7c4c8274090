"""What `belieftrack train` does for concepts."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from belieftrack.concepts import HEURISTIC, ConceptModel
from belieftrack.concepts.model import Glm, default_model
from belieftrack.concepts.network import FEATURES
from belieftrack.concepts.vocabulary import Vocabulary
from belieftrack.domain import Domain
from belieftrack.offline.concepts.calls import Call, split_by_caller
from belieftrack.offline.concepts.fit import Lessons, blank_model, fit_glm, fit_network
from belieftrack.offline.concepts.practice import practice_calls
from belieftrack.offline.concepts.scores import Score, score_model
from belieftrack.offline.progress import Progress, quietly

Kind = Literal["network", "glm", "heuristic"]

MIN_CALLS = 20
AFRESH = 1_000  # with fewer calls, the default's network is tuned
PRACTICE = 1_000  # simulated calls, at most
HELD_OUT_FOLDS, MAX_TRIAL_CALLS = 5, 3_000


class Training(NamedTuple):
    model: ConceptModel
    held_out: dict[str, Score]  # empty where there is one caller only
    paper: ConceptModel | None  # the logits that were scored

    def tables(self) -> dict[str, list[list[str]]]:
        """By title; each has its heading first."""
        scores = [
            [name, f"{s.turns:,}", f"{s.accuracy:.1%}", f"{s.l2:.3f}"]
            for name, s in self.held_out.items()
        ]
        return {
            "The paper's logits, in the order chosen": _term_table(self.paper or HEURISTIC),
            "The network's strongest features": _weight_table(self.model),
            "On held-out callers": [["updater", "turns", "joint accuracy", "L2"], *scores],
        }


def lessons_for(kind: Kind, domain: Domain, calls: list[Call]) -> list[Call]:
    """The calls that give the value of a slot which this kind of updater follows."""
    slots = replace(HEURISTIC, open_slots=kind != "network").followed(domain.spec.slots)
    return [c for c in calls if any(m.truth.get(slot) for m in c.moments for slot in slots)]


def fit_concepts(
    domain: Domain,
    calls: list[Call],
    kind: Kind = "network",
    m: int = 4,
    n: int = 4,
    start: ConceptModel | None = None,
    progress: Progress = quietly,
) -> ConceptModel:
    """`start` is the network to tune if the calls are few; by default, the one that ships."""
    if kind == "heuristic":
        return replace(HEURISTIC, m=m, n=n)
    lessons = Lessons(domain, calls)
    blank = blank_model([lessons], m, n)
    if kind == "glm":
        return fit_glm(lessons, blank, progress)
    practice = Lessons(*practice_calls(min(len(calls), PRACTICE)), lexicon=False)
    start = start or default_model()
    return fit_network([lessons, practice], blank, start if len(calls) < AFRESH else None, progress)


def train_concepts(
    domain: Domain, calls: list[Call], kind: Kind, m: int, n: int, progress: Progress = quietly
) -> Training:
    """Score each kind of model on a fifth of the callers, and then fit one on them all."""
    held_out, *folds = split_by_caller(calls[:MAX_TRIAL_CALLS], HELD_OUT_FOLDS)
    models: dict[str, ConceptModel] = {}
    if kind != "heuristic" and (rest := [call for fold in folds for call in fold]):
        models = {"heuristic": replace(HEURISTIC, m=m, n=n), "default": default_model()}
        kinds: list[Kind] = ["glm", "network"] if kind == "network" else ["glm"]
        models |= {each: fit_concepts(domain, rest, each, m, n, None, progress) for each in kinds}
    scores = {name: score_model(domain, model, held_out) for name, model in models.items()}
    model = fit_concepts(domain, calls, kind, m, n, None, progress)
    return Training(model, scores, model if kind == "glm" else models.get("glm"))


def _term_table(model: ConceptModel) -> list[list[str]]:
    terms = model.updater.terms if isinstance(model.updater, Glm) else {}
    return [["feature", "system action", "weight"]] + [
        [" × ".join(filter(None, (term.feature, term.times))), action, f"{term.weight:+.2f}"]  # noqa: RUF001
        for action in terms
        for term in terms[action]
    ]


def _weight_table(model: ConceptModel, count: int = 15) -> list[list[str]]:
    """The network's features with the longest vectors of weights."""
    numbers = Vocabulary(model.features)
    weights = model.network(numbers)
    lengths = [] if weights is None else np.linalg.norm(weights[FEATURES:], axis=1).tolist()
    longest = sorted(zip(lengths, numbers, strict=False), reverse=True)[:count]
    return [["feature", "length of weights"]] + [[name, f"{size:.2f}"] for size, name in longest]
