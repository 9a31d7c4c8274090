"""The system's acts to what they ask of the caller."""

from collections.abc import Collection, Iterable

from belieftrack.errors import EventError
from belieftrack.evidence.turn import Prompt
from belieftrack.messages import (
    Choose,
    Confirm,
    ImplicitConfirm,
    Mention,
    NoResult,
    Request,
    Restart,
    SystemAct,
)


def check_slots(named: Iterable[str], slots: Collection[str], where: str) -> None:
    """The unknown name stays out of the message: a sender may have put a value in its place."""
    for slot in named:
        if slot not in slots:
            raise EventError(
                f"Names a slot other than the domain file's ({', '.join(slots)}) - at `$.{where}`"
            )


def read_prompt(acts: list[SystemAct], slots: Collection[str], field: str) -> Prompt:
    """Digest the acts found at `field` of an event."""
    requested: dict[str, None] = {}
    asked: dict[str, str] = {}
    repeated: dict[str, str] = {}
    spell = restart = False
    for number, act in enumerate(acts):
        if isinstance(act, Request):
            check_slots(act.slots, slots, f"{field}[{number}].slots")
            requested.update(dict.fromkeys(act.slots))
            spell |= act.spell
        elif isinstance(act, Choose):
            check_slots([act.slot], slots, f"{field}[{number}].slot")
            requested[act.slot] = None
        elif isinstance(act, Restart):
            restart = True
        elif isinstance(act, Confirm | ImplicitConfirm | Mention | NoResult):
            check_slots(act.values, slots, f"{field}[{number}].values")
            if isinstance(act, Confirm):
                asked.update(act.values)
            elif isinstance(act, ImplicitConfirm):
                repeated.update(act.values)
    return Prompt(acts, tuple(requested), spell, asked or repeated, bool(asked), restart)
