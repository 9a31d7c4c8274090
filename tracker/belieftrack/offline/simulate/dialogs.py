"""Labelled calls in which the system asks fixed questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.errors import DomainError
from belieftrack.messages import DialogEnd, Event, Label, Request, SystemAct, SystemAction
from belieftrack.offline.simulate.callers import Callers
from belieftrack.offline.simulate.recogniser import Noise, Recogniser


@dataclass(frozen=True)
class Script:
    """`questions` holds the slots asked in each turn: by default every slot, one at a time."""

    questions: Sequence[Sequence[str]] = ()
    shuffle: bool = False  # each call has its own order of questions
    strangers: float = 0.0  # the share of callers who are in no row
    one_event: bool = False  # the system's acts travel in the result


def simulate(
    domain: Domain,
    dialogs: int,
    seed: int = 0,
    noise: Noise | None = None,
    script: Script | None = None,
) -> Iterator[Event]:
    """Each call's turns with their labels, its end, and then the label of the whole call."""
    script = script or Script()
    # Separate streams, so that a seed gives the same callers under any noise and script.
    for_callers, for_noise, for_order = np.random.default_rng(seed).spawn(3)
    callers = Callers(domain, for_callers, script.strangers)
    recogniser = Recogniser(domain, for_noise, noise)
    questions = list(script.questions or [[slot] for slot in recogniser.vocabulary])
    if not questions:
        raise DomainError("No slot has a `column` or `values`, so callers have nothing to say")
    if unknown := {slot for slots in questions for slot in slots} - recogniser.vocabulary.keys():
        raise DomainError(f"Cannot ask for `{min(unknown)}`: the domain has no values for it")

    for number in range(dialogs):
        dialog_id, caller = f"call-{seed}-{number}", callers.draw()
        if script.shuffle:
            for_order.shuffle(questions)
        for turn, slots in enumerate(questions):
            prompt: list[SystemAct] = [Request(list(slots))]
            said = caller.answer(prompt)
            result = recogniser.hear(dialog_id, turn, said)
            if script.one_event:
                yield replace(result, system=prompt)
            else:
                yield from (SystemAction(dialog_id, turn, prompt), result)
            yield Label(dialog_id, turn, values=dict(caller.stated), acts=said)
        yield DialogEnd(dialog_id, len(questions))
        listing = caller.listing if domain.directory else UNSET
        yield Label(dialog_id, listing=listing, values=caller.stated)
