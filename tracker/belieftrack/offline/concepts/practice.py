"""Simulated calls with every kind of system act, and callers who correct and change their minds.

A model is fitted on these as well as on real calls, which seldom show every situation: one that
had never met a confirmation would not know what a yes means.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from msgspec.structs import replace

from belieftrack.domain import Domain, DomainSpec, Slot
from belieftrack.messages import (
    Affirm,
    AsrResult,
    Choose,
    Confirm,
    Deny,
    Event,
    Hypothesis,
    ImplicitConfirm,
    Inform,
    Interpretation,
    Label,
    Mention,
    Negate,
    NoResult,
    Other,
    Request,
    SystemAct,
    UserAct,
)
from belieftrack.offline.concepts.calls import Call, read_calls
from belieftrack.offline.simulate import Callers, Noise, Recogniser, generate_domain

TURNS = 10
# The names are not likely to be a user's, since a model may learn from a slot's name.
_SIZES = {"~few": 3, "~some": 12, "~many": 50, "~weighted": 20, "~long": 300}
_ACCURACIES = (0.15, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_LISTS = ((1, 0.0), (2, 0.5), (4, 0.5), (20, 0.5))  # length, and the lower entries' share of errors


def practice_domain(seed: int = 0) -> Domain:
    """A form whose values are made-up surnames."""
    directory = generate_domain(3_000).directory
    assert directory is not None
    names = iter(np.random.default_rng(seed).permutation(sorted(directory.values("last"))).tolist())
    slots = {slot: Slot(values=[next(names) for _ in range(size)]) for slot, size in _SIZES.items()}
    zipf = {value: 1 / rank for rank, value in enumerate(slots["~weighted"].values, 1)}
    return Domain(DomainSpec(slots | {"~weighted": replace(slots["~weighted"], prior=zipf)}))


def practice_calls(count: int, seed: int = 0) -> tuple[Domain, list[Call]]:
    domain = practice_domain(seed)
    stage = _Stage(domain, np.random.default_rng(seed))
    events = (event for number in range(count) for event in stage.play(f"practice-{number}"))
    return domain, read_calls(domain, events)


class _Stage:
    def __init__(self, domain: Domain, rng: np.random.Generator) -> None:
        self._rng, self._callers = rng, Callers(domain, rng)
        self._recognisers = [
            Recogniser(domain, rng, Noise(length, top, (1 - top) * lower, yes_no=0.995))
            for top, (length, lower) in product(_ACCURACIES, _LISTS)
            if top >= 0.5 or length != 2
        ]

    def _chance(self, p: float) -> bool:
        return bool(self._rng.random() < p)

    def _pick(self, options: list[str], count: int = 1) -> list[str]:
        return [options[i] for i in self._rng.permutation(len(options))[:count]]

    def play(self, dialog_id: str) -> Iterator[Event]:
        slots, text = self._pick(list(_SIZES), 3), self._chance(0.4)
        parsed = not text or self._chance(0.25)
        goal = {slot: value for slot, value in self._callers.draw().values.items() if slot in slots}
        stated: dict[str, str] = {}
        heard: dict[str, str] = {}  # what a plain system would believe: the latest first entry
        for turn in range(TURNS):
            prompt = self._prompt(slots, heard, goal)
            if isinstance(prompt[0], Confirm) and self._chance(0.04 if text else 0.015):
                # Hearing a value read back, the caller thinks better of it.
                changed = self._change(list(stated.keys() & [*prompt[0].values][:1]), goal)
                stated.update({slot: goal[slot] for slot in changed})
            said = self._reply(prompt, goal, stated)
            entries = self._hear(said, slots)
            for act in entries[0].acts:
                heard.update(act.values if isinstance(act, Inform) else {})
            nbest = [Hypothesis(" ".join(map(_words, e.acts)), e.p) for e in entries if text]
            if entries[0].p >= 0.8 and self._chance(0.5):
                nbest = [Hypothesis(entry.text) for entry in nbest]
            parses = entries if parsed else []
            yield AsrResult(dialog_id, turn, nbest, interpretations=parses, system=prompt)
            yield Label(dialog_id, turn, values=dict(stated), acts=said)

    def _prompt(
        self, slots: list[str], heard: dict[str, str], goal: dict[str, str]
    ) -> list[SystemAct]:
        slot, second = self._pick(slots, 2)
        guess = self._callers.draw().values
        if slot not in heard and self._chance(0.85):
            asked = [[slot], [slot, second], []][self._rng.choice(3, p=[0.7, 0.12, 0.18])]
            return [Request(asked)]
        value = heard.get(slot, guess[slot]) if self._chance(0.85) else goal[slot]
        values = {slot: value if self._chance(0.85) else guess[slot]}
        options = {value, goal[slot] if self._chance(0.8) else value, guess[slot]}
        prompts: list[tuple[float, list[SystemAct]]] = [
            (0.30, [Confirm(values)]),
            (0.06, [Confirm(values | {second: heard.get(second, goal[second])})]),
            (0.08, [ImplicitConfirm(values), Request([second])]),
            (0.04, [ImplicitConfirm(values)]),
            (0.06, [Mention(values)]),
            (0.04, [NoResult(values)]),
            (0.05, [Choose(slot, sorted(options))]),
            (0.22, [Request([slot])]),
            (0.10, [Request()]),
            (0.05, [Other()]),
        ]
        return prompts[self._rng.choice(len(prompts), p=[p for p, _ in prompts])][1]

    def _reply(
        self, prompt: list[SystemAct], goal: dict[str, str], stated: dict[str, str]
    ) -> list[UserAct]:
        """What the caller says. It updates `goal` and `stated`."""
        acts: list[UserAct] = []
        giving: list[str] = []
        for act in prompt:
            if isinstance(act, Request) and act.slots:
                giving += act.slots if self._chance(0.95) else []
            elif isinstance(act, Choose):
                giving.append(act.slot)
            elif isinstance(act, Confirm | ImplicitConfirm | Mention | NoResult):
                wrong = [slot for slot, value in act.values.items() if goal[slot] != value]
                explicit = isinstance(act, Confirm)
                if isinstance(act, NoResult):
                    giving += wrong or self._change(list(act.values), goal)
                elif explicit and not wrong:
                    acts.append(Affirm())
                    giving += list(act.values) if self._chance(0.15) else []
                    stated.update(act.values)
                elif wrong and (
                    explicit or self._chance(0.7 if isinstance(act, ImplicitConfirm) else 0.3)
                ):
                    denial = Deny({wrong[0]: act.values[wrong[0]]})
                    acts.append(denial if self._chance(0.25) else Negate())
                    giving += wrong if self._chance(0.4 if explicit else 0.7) else []
                elif len(prompt) == 1 and not wrong and self._chance(0.4):
                    acts.append(Affirm())
        if not (acts or giving) and self._chance(0.15):
            # Given the floor, the caller takes a value back.
            taken_back = {slot: stated[slot] for slot in self._pick(list(stated))}
            stated.update({slot: goal[slot] for slot in self._change(list(taken_back), goal)})
            acts += [Deny(taken_back)] if taken_back else []
        if self._chance(0.04 if acts or giving else 0.9):
            fresh = [slot for slot in goal if slot not in stated]
            giving += self._pick(fresh or list(goal), 1 + self._chance(0.3))
        # Callers change their minds mostly when they have the floor.
        fickle = 0.5 if prompt[0] in (Request(), Other()) else 0.06
        if not acts:
            self._change([s for s in giving if s in stated and self._chance(fickle)], goal)
        given = {slot: goal[slot] for slot in giving}
        stated.update(given)
        return [*acts, Inform(given)] if given else acts or [Other()]

    def _change(self, slots: list[str], goal: dict[str, str]) -> list[str]:
        goal.update({slot: self._callers.draw().values[slot] for slot in slots})
        return slots

    def _hear(self, said: list[UserAct], slots: list[str]) -> list[Interpretation]:
        recogniser = self._recognisers[self._rng.integers(len(self._recognisers))]
        entries = recogniser.hear("", 0, said).interpretations
        acts: list[UserAct] = [act for act in said if isinstance(act, Deny | Other)]
        # A doubtful yes or no is more often something else than its opposite.
        answered = not all(isinstance(act, Inform) for act in said)
        share = self._rng.uniform(0.6, 1) if answered and self._chance(0.6) else 1.0
        if self._chance((1 - share) / 12):
            entries, acts = [], [Affirm() if self._chance(0.5) else Negate()]
        entries = [Interpretation([*acts, *e.acts], e.p * share) for e in entries]
        entries = entries[: 1 if self._chance(0.3) else None] or [Interpretation(acts, share)]
        if self._chance(0.15):
            # Part of what the list leaves of 1 goes to a value that was never said.
            [slot], spare = self._pick(slots), max(1 - sum(entry.p for entry in entries), 0)
            stray = Inform({slot: self._callers.draw().values[slot]})
            entries.append(
                Interpretation([stray], min(spare, entries[0].p) * self._rng.uniform(0, 0.4))
            )
        return entries


def _words(act: UserAct) -> str:
    if isinstance(act, Inform | Deny):
        return "not " * isinstance(act, Deny) + " ".join(act.values.values())
    return {Affirm: "yes", Negate: "no"}.get(type(act), "well hang on")
