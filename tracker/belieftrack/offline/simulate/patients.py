"""The kinds of people who ring a clinic."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from random import Random

from belieftrack.errors import DomainError
from belieftrack.messages import SystemAct, UserAct
from belieftrack.offline.simulate.callers import Caller
from belieftrack.offline.simulate.clinic import Patient, Population, nicknames_of

KINDS = {
    "plain": "gives what is on record",
    "own-phone": "rings from their own telephone",
    "nickname": "uses a nickname",
    "half-surname": "gives half of a double surname",
    "maiden-name": "gives a maiden name",
    "parent": "calls for a child",
    "parent-phone": "calls for a child, with caller ID",
    "other-phone": "rings from someone else's telephone",
    "moved": "has moved house",
    "twin": "an unregistered twin",
    "junior": "an unregistered junior",
    "stranger": "a stranger",
    "impostor": "knows a name and ZIP code, and guesses the rest",
}
_SAYS_JUNIOR = 0.5
_OWN_NAME = ("{name}", "{name}", "This is {name}", "My name is {name}", "Yes, it's {name}")
_FOR_A_CHILD = (
    "Hi, this is {own} calling for my {child} {first}",
    "This is {own}, I'm calling about my {child}, {name}",
    "My name is {own} and I need an appointment for my {child} {name}",
    "{own}, calling for my {child}",
    "I'm calling for my {child}, {name}",
    "It's for my {child} {name}",
    "{name}, that's my {child}",
    "I'm calling on behalf of {name}",
    "My {child}'s name is {name}, and I'm {own}",
)


@dataclass
class ClinicCaller(Caller):
    """`introduction` is the wording in which the name is first given."""

    introduction: str = "{first} {last}"
    own_name: dict[str, str] = field(default_factory=dict)  # of one who calls for another
    caller_id: str = ""
    guesses: dict[str, Callable[[], str]] = field(default_factory=dict)

    def answer(self, prompt: Sequence[SystemAct]) -> list[UserAct]:
        self.values.update({slot: guess() for slot, guess in self.guesses.items()})
        return super().answer(prompt)

    def agrees(self, slot: str, value: str) -> bool:
        return slot in self.guesses or super().agrees(slot, value)


class ClinicCallers:
    """Callers of one kind, each drawn evenly from the patients who could be such a caller."""

    def __init__(self, patients: list[Patient], kind: str, seed: int = 0) -> None:
        self._patients, self._kind = patients, kind
        self._random, self._others = Random(f"{kind} {seed}"), Population(f"others {kind} {seed}")
        self._strangers = self._others.patients()
        households = [[*each] for _, each in groupby(patients, lambda patient: patient.household)]
        self._eligible = [(p, each) for each in households for p in each if self._suits(p, each)]
        if not self._eligible:
            raise DomainError(f"Too few patients for a caller of the kind `{kind}`")

    def __iter__(self) -> Iterator[ClinicCaller]:
        while True:
            yield self._caller(*self._random.choice(self._eligible))

    def _suits(self, patient: Patient, household: list[Patient]) -> bool:
        if self._kind in ("parent", "parent-phone"):
            return patient.age < 18
        match self._kind:
            case "nickname":
                suits = bool(nicknames_of(patient.first))
            case "half-surname":
                suits = not patient.last.isalpha()
            case "maiden-name":
                suits = bool(patient.maiden)
            case "twin":
                suits = sum(each.born == patient.born for each in household) == 1
            case "junior":
                suits = patient.is_male and patient.age > 58
                suits &= not any(each.suffix for each in household)
            case "other-phone":
                suits = len(household) < len(self._patients)
            case _:
                suits = True
        return suits and patient.age >= 18

    def _caller(self, patient: Patient, household: list[Patient]) -> ClinicCaller:
        choose, others = self._random.choice, self._others
        caller = self._as(patient, patient.id)
        match self._kind:
            case "own-phone":
                caller.caller_id = self._phone_of(patient)
            case "nickname":
                caller.values["first"] = patient.preferred or choose(nicknames_of(patient.first))
            case "half-surname":
                caller.values["last"] = choose(re.split("[ -]", patient.last))
            case "maiden-name":
                caller.values["last"] = patient.maiden
            case "parent" | "parent-phone":
                parent = choose([each for each in household[:2] if each.age > patient.age + 14])
                child = "son" if patient.is_male or patient.suffix else "daughter"
                caller.introduction = self._wording(_FOR_A_CHILD, patient).replace("{child}", child)
                caller.own_name = {"first": parent.first, "last": parent.last}
                caller.caller_id = self._phone_of(parent) if self._kind == "parent-phone" else ""
            case "other-phone":
                owner = patient
                while owner in household or not owner.mobile:
                    owner = choose(self._patients)
                caller.caller_id = self._phone_of(owner)
            case "moved":
                while caller.values["zip"] == patient.zip:
                    caller.values["zip"] = others.zip()
            case "twin":
                return self._as(others.twin(patient), None)
            case "junior":
                return self._as(others.junior(patient, others.born(patient.born, 20, 40)), None)
            case "stranger":
                return self._as(next(each for each in self._strangers if each.age >= 18), None)
            case "impostor":
                caller.listing = None
                caller.guesses = {
                    "born": lambda: str(others.born(patient.born, -5, 5)),
                    "ssn4": others.ssn4,
                }
        return caller

    def _as(self, person: Patient, listing: str | None) -> ClinicCaller:
        values = {s: str(getattr(person, s)) for s in ("first", "last", "born", "zip", "ssn4")}
        firsts = {person.first, person.preferred}
        lasts = {person.last, person.maiden, *re.split("[ -]", person.last)}
        forms = {("first", name) for name in firsts} | {("last", name) for name in lasts}
        wording = self._wording(_OWN_NAME, person)
        return ClinicCaller(listing, values, forms=forms, introduction=wording)

    def _wording(self, wordings: Sequence[str], person: Patient) -> str:
        suffix = person.suffix if self._random.random() < _SAYS_JUNIOR else ""
        name = f"{{first}} {{last}} {suffix}".strip()
        return self._random.choice(wordings).replace("{name}", name)

    def _phone_of(self, patient: Patient) -> str:
        number = self._random.choice([patient.mobile, patient.home or patient.mobile])
        return "+1" + re.sub(r"\D", "", number)
