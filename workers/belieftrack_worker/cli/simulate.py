import csv
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from belieftrack import Domain, Event, Tracker
from belieftrack.limits import MAX_LIST_LENGTH
from belieftrack.offline.logs import numbered_lines, write_events
from belieftrack_worker.cli._options import EXISTING_FILE, model_option, option

_SHARE = click.FloatRange(0, 1)
_PATIENTS = 50_000


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@option("--domain", type=EXISTING_FILE, help="Your own domain file, in place of a generated one.")
@option("--rows", type=click.IntRange(1), default=300_000, help="Rows of the generated directory.")
@option("--dialogs", type=click.IntRange(0), default=1_000, help="Calls to simulate.")
@option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same files.")
@option("--ask", help="The questions, such as state,first+last,city.  [default: each slot in turn]")
@option("--shuffle", is_flag=True, help="Give each call its own order of questions.")
@option("--strangers", type=_SHARE, default=0.0, help="Share of callers who are in no row.")
@option("--one-event", is_flag=True, help="Put the system's acts in the result.")
@option("--length", type=click.IntRange(1, MAX_LIST_LENGTH), default=100, help="Entries a list.")
@option("--top", type=_SHARE, default=0.70, help="How often the first entry is right.")
@option("--lower", type=_SHARE, default=0.15, help="How often a later entry is right.")
@option(
    "--confusions",
    type=click.Choice(["uniform", "sound-alike"]),
    default="uniform",
    help="How wrong entries are drawn.",
)
@option("--mix", type=_SHARE, default=0.0, help="Share of wrong entries that fill another slot.")
@option("--text", is_flag=True, help="Write raw `nbest` texts in place of `interpretations`.")
@option("--closed-loop", is_flag=True, help="Let the advice ask, at word error rates of 0 to 60%.")
@option("--clinic", is_flag=True, help="Generate patients in households, and their calls as text.")
@option("--callers", help="With --clinic, the kinds, such as parent,twin.  [default: all in turn]")
@model_option
def command(
    out: Path,
    domain: Path | None,
    rows: int,
    dialogs: int,
    seed: int,
    ask: str | None,
    shuffle: bool,
    strangers: float,
    one_event: bool,
    closed_loop: bool,
    clinic: bool,
    callers: str | None,
    model: Path | None,
    **noise: Any,
) -> None:
    """Write labelled calls to OUT/calls.jsonl, by default for the task of Williams (2010).

    Without --domain, a directory of fictional people is generated too, as OUT/directory.csv
    and OUT/domain.toml.

    With --closed-loop, callers answer whatever the advice asks, by default to book a room.
    --dialogs calls are played for each error rate and each of three ways of tracking. The
    analysis is printed, and OUT gets outcomes.csv and task-success.svg.

    With --clinic, the directory is of patients in households and the domain has [verify].
    Callers of many kinds answer the advice in raw text. The defaults are then 50,000 rows
    and lists of 5 sound-alike entries.
    """
    from belieftrack.offline.simulate import Noise, Script, simulate, write_domain

    scripted = ["ask", "shuffle", "one_event"]
    if clinic:
        _refuse(["closed_loop", "domain", "strangers", "mix", "text", *scripted], "with --clinic")
    else:
        _refuse(["callers"], "without --clinic")
        _refuse([] if closed_loop else ["model"], "without --closed-loop or --clinic")
    if closed_loop:
        _refuse(["rows", *scripted, *noise], "with --closed-loop")
        _close_the_loop(out, domain, model, dialogs, seed, strangers)
        return
    if noise["top"] + noise["lower"] > 1:
        raise click.UsageError("--top and --lower add up to more than 1")
    calls = out / "calls.jsonl"
    if calls.exists() and not _is_simulated(calls):
        raise click.ClickException(f"{calls} was not simulated; choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    if clinic:
        rows = rows if _is_given("rows") else _PATIENTS
        noise = {name: value for name, value in noise.items() if _is_given(name)}
        domain, events = _ring_a_clinic(out, rows, callers, model, dialogs, seed, noise)
    else:
        questions = [[s.strip() for s in turn.split("+")] for turn in ask.split(",")] if ask else []
        script = Script(questions, shuffle, strangers, one_event)
        domain = domain or write_domain(out, rows, seed)
        events = simulate(Domain.load(domain), dialogs, seed, Noise(**noise), script)
    write_events(calls, events)
    click.echo(f"Next: belieftrack evaluate {shlex.join([str(domain), str(calls)])}", err=True)


def _is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _refuse(names: list[str], mode: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} has no effect {mode}")


def _is_simulated(calls: Path) -> bool:
    """Only such a file may be written over."""
    first = islice(numbered_lines(calls), 1)
    return all(re.search(rb'"call-\d+-0(-[a-z-]+)?"', line) for _, line in first)


def _ring_a_clinic(
    out: Path,
    rows: int,
    callers: str | None,
    model: Path | None,
    dialogs: int,
    seed: int,
    noise: dict[str, Any],
) -> tuple[Path, Iterable[Event]]:
    from belieftrack.offline.closed_loop import play_clinic
    from belieftrack.offline.simulate import CLINIC_NOISE, KINDS, generate_patients, write_clinic

    kinds = dict.fromkeys((callers or "").replace(",", " ").split() or KINDS)
    if not kinds.keys() <= KINDS.keys():
        raise click.UsageError(f"--callers chooses among {', '.join(KINDS)}")
    patients = generate_patients(rows, seed)
    domain = write_clinic(out, patients)
    tracker, line = Tracker.load(domain, model), replace(CLINIC_NOISE, **noise)
    streams = [play_clinic(tracker, patients, kind, seed, line) for kind in kinds]
    calls = map(next, islice(cycle(streams), dialogs))
    return domain, (event for call in calls for event in call.events)


def _close_the_loop(
    out: Path, domain: Path | None, model: Path | None, dialogs: int, seed: int, strangers: float
) -> None:
    from belieftrack.offline import closed_loop as loop
    from belieftrack.offline.closed_loop.analysis import Analysis

    out.mkdir(parents=True, exist_ok=True)
    tracker = Tracker.load(domain or loop.write_room_domain(out), model)
    calls = loop.run_experiment(tracker, dialogs, seed, strangers)
    total = dialogs * len(loop.ERROR_RATES) * len(loop.CONDITIONS)
    with click.progressbar(calls, total, "Playing calls", file=sys.stderr) as shown:
        outcomes = list(shown)
    with (out / "outcomes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([loop.Outcome._fields, *outcomes])
    analysis = Analysis(outcomes)
    analysis.draw(out / "task-success.svg")
    click.echo(analysis.markdown())
