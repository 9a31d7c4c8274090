"""Bohus and Rudnicky's evaluation: one update at a time, from the heuristic rule's beliefs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import Struct

from belieftrack.concepts.features import Features
from belieftrack.concepts.glm import Logit
from belieftrack.concepts.mentions import ACTIONS, Action
from belieftrack.concepts.vocabulary import (
    ANY_CUED,
    CUED,
    FAMILIAR,
    SHARE,
    UNKNOWN,
    Vocabulary,
    family,
)
from belieftrack.domain import Domain, DomainSpec, Slot
from belieftrack.errors import ModelError
from belieftrack.messages import Deny, Event, Negate
from belieftrack.offline.concepts.calls import read_calls
from belieftrack.offline.concepts.fit import FOLDS, MIN_UPDATES, Lessons, blank_model, by_action
from belieftrack.offline.concepts.stepwise import Choices, select_terms
from belieftrack.offline.concepts.updates import Update
from belieftrack.offline.progress import Progress, quietly

# Each model, and the families of features that it lacks.
MODELS = {"basic": ("prior", "confusability"), "full": (), "runtime": ("prosody",)}
COLUMNS = ("initial", "heuristic", *MODELS, "correction")
SIZES = (2, 3, 4)  # k, of which one hypothesis is new
LEAST_P = 1e-3  # the baselines can give the truth no chance at all
_ECHOES = ("confirm", "implicit_confirm", "mention")


class Result(Struct, frozen=True):
    k: int
    action: Action
    model: str
    updates: int
    error: float
    log_likelihood: float | None  # the mean; the correction baseline gives no probabilities


class CrossValidation(Struct, frozen=True):
    results: list[Result]

    def table(self, measure: str = "error") -> list[list[str]]:
        """A row for each k and type of action. `measure` is "error" or "log_likelihood"."""
        form = ".1%" if measure == "error" else ".3f"
        rows: dict[tuple[str, ...], dict[str, str]] = {}
        for result in self.results:
            row = rows.setdefault((result.action, str(result.k), f"{result.updates:,}"), {})
            if (figure := getattr(result, measure)) is not None:
                row[result.model] = format(figure, form)
        lines = [[*key, *(row.get(column, "") for column in COLUMNS)] for key, row in rows.items()]
        return [["system action", "k", "updates", *COLUMNS], *lines]

    def draw(self, path: Path) -> None:
        """The paper's Figure 3, for the least k."""
        from belieftrack.offline.plots import BLUE, GREY, ORANGE, figure

        shown = [result for result in self.results if result.k == self.results[0].k]
        actions = [r.action for r in shown if r.model == "full"] or [shown[0].action]
        with figure(path, 2.1 * len(actions) + 1, 3) as drawing:
            panels = drawing.subplots(1, len(actions), sharex=True, sharey=True, squeeze=False)[0]
            for panel, action in zip(panels, actions, strict=True):
                errors = {r.model: 100 * r.error for r in shown if r.action == action}
                colours = [
                    BLUE if m in MODELS else ORANGE if m == "heuristic" else GREY for m in errors
                ]
                bars = panel.barh(list(errors), list(errors.values()), color=colours)
                panel.bar_label(bars, fmt="%.1f", padding=2)
                panel.set(title=action.replace("_", " "), xlabel="error, %", xmargin=0.25)
                panel.grid(False, axis="y")
            panels[0].invert_yaxis()


def cross_validate(
    domain: Domain,
    events: Iterable[Event],
    progress: Progress = quietly,
    sizes: Iterable[int] = SIZES,
) -> CrossValidation:
    """Ten folds by caller. Beyond the first k, only the full model is fitted."""
    calls = read_calls(domain, events, None, progress)
    if len({call.caller for call in calls}) < FOLDS:
        raise ModelError(f"Cross-validation needs labelled values from at least {FOLDS} callers")
    # The paper has no directory, so here every slot stands alone.
    alone = {name: Slot(type=slot.type) for name, slot in domain.spec.listed_slots.items()}
    domain = Domain(DomainSpec(domain.spec.slots | alone))
    plain, taught = Lessons(domain, calls, lexicon=False), Lessons(domain, calls)
    homes = {call.caller: number for number, fold in enumerate(plain.folds) for call in fold}
    results: list[Result] = []
    for k in sizes:
        blank = blank_model([plain], k - 1, 1)
        numbers, groups = Vocabulary(blank.features), by_action(plain.roll_out(blank))
        readers = [Features(domain.spec.slots, numbers, each, {}) for each in taught.listeners]
        models = ["full"] if results else list(MODELS)
        for action in progress([a for a in ACTIONS if groups[a]], f"Cross-validating k = {k}"):
            updates = [_with_lexicon(u, readers[homes[u.caller]]) for u in groups[action]]
            folds = np.array([homes[update.caller] for update in updates])
            beliefs = {
                "initial": [u.initial for u in updates],
                "heuristic": [u.revised for u in updates],
            }
            if len(updates) >= 2 * MIN_UPDATES:
                beliefs |= {name: _held_out(updates, folds, numbers, name) for name in models}
            results += [_result(k, action, name, updates, p) for name, p in beliefs.items()]
            if wrong := list(_correction_errors(updates)):
                results.append(
                    Result(k, action, "correction", len(updates), float(np.mean(wrong)), None)
                )
    return CrossValidation(results)


def _with_lexicon(update: Update, features: Features) -> Update:
    """The lexicon scores the hypotheses here but adds none, so that all models have one task."""
    described = features.read(update.moment.turn, {}, {})
    facts = np.reshape(features.describe(described, update.slot, update.values), (-1, 3))
    learned = facts[np.isin(facts[:, 1], (CUED, ANY_CUED, SHARE, FAMILIAR))]
    return replace(update, facts=np.append(update.facts, learned))


def _held_out(
    updates: list[Update], folds: np.ndarray, numbers: Vocabulary, model: str
) -> list[list[float]]:
    names = list(numbers)
    allowed = [
        n for n, name in enumerate(names) if n != UNKNOWN and family(name) not in MODELS[model]
    ]
    choices, beliefs = Choices.of(updates, len(names)), [update.revised for update in updates]
    for fold in np.unique(folds):
        if (folds != fold).sum() >= MIN_UPDATES:
            logit = Logit(select_terms(choices.only(folds != fold), names, allowed), numbers)
            for at in np.flatnonzero(folds == fold):
                beliefs[at] = logit.predict(updates[at].initial, updates[at].facts.tolist())
    return beliefs


def _result(
    k: int, action: Action, model: str, updates: list[Update], beliefs: list[list[float]]
) -> Result:
    pairs = list(zip(beliefs, [update.truth for update in updates], strict=True))
    error = np.mean([np.argmax(belief) != truth for belief, truth in pairs])
    logs = np.log([max(belief[truth], LEAST_P) for belief, truth in pairs])
    return Result(k, action, model, len(updates), float(error), float(logs.mean()))


def _correction_errors(updates: list[Update]) -> Iterator[bool]:
    """An oracle that takes the value read out for right unless the caller truly objected."""
    for update in updates:
        slot, moment = update.slot, update.moment
        for value in [v for v, role in update.mentions.prompted.items() if role in _ECHOES][:1]:
            objected = moment.given.get(slot, value) != value or any(
                isinstance(act, Negate) or (isinstance(act, Deny) and slot in act.values)
                for act in moment.acts or ()
            )
            yield objected == (moment.truth[slot] == value)
