"""A call in the terminal, where a person types the caller's part."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from getpass import getpass

from msgspec.structs import replace
from rich.console import Console
from rich.text import Text

from belieftrack import Belief, DialogState, Event, EventError, Tracker, decode_event, encode
from belieftrack.messages import (
    Accept,
    AsrResult,
    Confirm,
    Context,
    DialogEnd,
    Hypothesis,
    Request,
    SystemAct,
)
from belieftrack.offline.masking import MASK, is_about_secret, may_tell_secret, stored_secrets
from belieftrack.offline.wording import describe
from belieftrack_worker.terminal import MARGIN, belief_view, speech_view

DIALOG_ID = "try"
HELP = """\
Type what the recogniser heard. An empty line is silence.
  ann lee | anne leigh    rival texts, best first
  ann lee @0.6            with a confidence
  /ask SLOT...            put another question; /spell SLOT... asks for spelling
  /undo, /new, /quit      take back a turn, start again, or end (as does Ctrl-D)"""


class Call:
    """The turns so far, and the question that is open."""

    def __init__(self, tracker: Tracker, context: Context) -> None:
        self._tracker, self._context = tracker, context
        self._secrets = tracker.domain.spec.secrets
        self.turns: list[tuple[AsrResult, DialogState, Belief]] = []
        self.question: SystemAct = Request()

    def asks_secret(self) -> bool:
        return is_about_secret(self.question, self._secrets)

    def told_secret(self) -> bool:
        result, state, belief = self.turns[-1]
        stored = stored_secrets(self._tracker.domain, (each.id for each in belief.listings))
        return may_tell_secret(result, state, self._secrets, stored)

    def say(self, line: str) -> Belief:
        now = datetime.now().astimezone().replace(microsecond=0)
        nbest = [_hypothesis(part.strip()) for part in line.split("|") if part.strip()]
        result = AsrResult(
            DIALOG_ID,
            len(self.turns),
            nbest,
            system=[self.question],
            status="ok" if nbest else "no_input",
            context=None if self.turns else replace(self._context, now=now),
        )
        before = self.turns[-1][1] if self.turns else None
        # Through JSON, so that the limits hold and what is saved can be read again.
        state, [belief] = self._tracker.step(before, decode_event(encode(result)))
        self.turns.append((result, state, belief))
        self.question = _next_question(belief) or Request()
        return belief

    def obey(self, order: str, slots: list[str]) -> None:
        known = self._tracker.domain.spec.slots
        if order in ("ask", "spell"):
            if not set(slots) <= set(known):
                raise EventError(f"The slots are {', '.join(known)}")
            self.question = Request(slots, spell=order == "spell")
        elif order in ("undo", "new"):
            kept = len(self.turns) - 1 if order == "undo" else 0
            if self.turns:
                [self.question] = self.turns[kept][0].system or []
                del self.turns[kept:]
        else:
            raise EventError(HELP)


def type_call(tracker: Tracker, context: Context) -> list[Event]:
    """Play a call until the input ends, and give its events. The first turn carries `context`."""
    call, console, notes = Call(tracker, context), Console(), Console(stderr=True)
    if sys.stdin.isatty():
        notes.print(Text(HELP, "dim"), end="\n\n")
    for line in _answers(call, console):
        try:
            if line.startswith("/"):
                _echo(line, console)
                order, *slots = line[1:].replace(",", " ").split() or [""]
                call.obey(order, slots)
                continue
            belief = call.say(line)
        except EventError as error:
            notes.print(Text(str(error), "yellow"))
            continue
        _echo(MASK if call.told_secret() else line, console)
        console.print(belief_view(belief, tracker.domain))
        if not _next_question(belief) and sys.stdin.isatty():
            notes.print(Text("A real call would move on here. Say more, or /quit.", "dim"))
        console.print()
    return [*(result for result, _, _ in call.turns), DialogEnd(DIALOG_ID, len(call.turns))]


def _answers(call: Call, console: Console) -> Iterator[str]:
    """Put each question and read its answer."""
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` editing and a history)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            asked = speech_view("system", describe(call.question))
            if sys.stdin.isatty():
                console.print(asked)
                line = (getpass if call.asks_secret() else input)(f"{'caller':>{MARGIN}} ")
            else:
                line = input()
                console.print(asked)
            if line.strip() in ("/quit", "/exit", "/q"):
                return
            yield line.strip()
    console.print()


def _echo(line: str, console: Console) -> None:
    """A pipe's lines are shown as if typed."""
    if not sys.stdin.isatty():
        console.print(speech_view("caller", line))


def _next_question(belief: Belief) -> SystemAct | None:
    advice = belief.advice.then if isinstance(belief.advice, Accept) else belief.advice
    return advice if isinstance(advice, Request | Confirm) else None


def _hypothesis(typed: str) -> Hypothesis:
    scored = re.fullmatch(r"(.*)@ ?(0?\.\d+|[01]|1\.0+)", typed)
    return Hypothesis(scored[1].strip(), float(scored[2])) if scored else Hypothesis(typed)
