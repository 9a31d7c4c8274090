"""The corpus to a domain file and events."""

from collections.abc import Iterator
from pathlib import Path

import tomli_w

from belieftrack.messages import (
    Affirm,
    AsrResult,
    Choose,
    Confirm,
    Deny,
    DialogEnd,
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
    SystemAction,
    UserAct,
)
from belieftrack.offline.dstc2.corpus import SLOTS, Act, Corpus, Log, LoggedTurn, Truth
from belieftrack.offline.logs import write_events

_WITH_VALUES: dict[str, type[Confirm | ImplicitConfirm | Mention | NoResult]] = {
    "expl-conf": Confirm,
    "impl-conf": ImplicitConfirm,
    "inform": Mention,
    "canthelp": NoResult,
}
_ALIASES = {
    "area": {"centre": ["center"]},
    "pricerange": {"moderate": ["moderately"]},
    "food": {"barbeque": ["barbecue"]},
}


def import_dstc2(source: Path, out: Path) -> list[Path]:
    """Write the domain file, and an events file for each split that is there."""
    corpus = Corpus(source)
    slots = {
        slot: {
            "values": [*values, "dontcare"],
            "aliases": {v: said for v, said in _ALIASES.get(slot, {}).items() if v in values},
        }
        for slot, values in corpus.values().items()
    }
    out.mkdir(parents=True, exist_ok=True)
    written = [out / "domain.toml"]
    written[0].write_text(tomli_w.dumps({"language": "en", "slots": slots}), encoding="utf-8")
    # A download may list the calls of a split that it does not hold.
    for split in corpus.splits:
        if any(folder.exists() for folder in corpus.folders(split)):
            written.append(out / f"{split}.jsonl")
            write_events(written[-1], (e for call in corpus.calls(split) for e in _events(*call)))
    return written


def _events(log: Log, truths: list[Truth]) -> Iterator[Event]:
    for number, turn in enumerate(log.turns):
        yield SystemAction(log.session_id, number, _system_acts(turn.output.dialog_acts))
        yield _result(log.session_id, number, turn)
        if number < len(truths) and (truth := truths[number]).goal_labels is not None:
            acts = truth.acts
            yield Label(
                log.session_id,
                number,
                values=truth.goal_labels,
                caller=log.caller_id,
                acts=None if acts is None else _user_acts(acts, turn.output.topic),
            )
    yield DialogEnd(log.session_id, len(log.turns))


def _result(dialog_id: str, number: int, turn: LoggedTurn) -> AsrResult:
    heard = turn.input
    features: dict[str, float | bool] = {"barge_in": bool(turn.output.aborted)}
    if heard.start_time is not None and heard.end_time is not None:
        features["duration"] = round(heard.end_time - heard.start_time, 3)
    return AsrResult(
        dialog_id,
        number,
        nbest=[Hypothesis(text.asr_hyp, text.score) for text in heard.live.asr_hyps],
        score_type="log",
        interpretations=[
            Interpretation(_user_acts(parse.slu_hyp, turn.output.topic), max(parse.score, 0.0))
            for parse in heard.live.slu_hyps
        ],
        features=features,
    )


def _system_acts(acts: list[Act]) -> list[SystemAct]:
    converted: list[SystemAct] = []
    options: dict[str, list[str]] = {}
    for act in acts:
        values = {slot: str(value) for slot, value in act.slots if slot in SLOTS}
        if act.act in ("request", "welcomemsg"):
            converted.append(Request([slot for _, slot in act.slots if slot in SLOTS]))
        elif act.act == "select":
            for slot, value in values.items():
                options.setdefault(slot, []).append(value)
        elif values and act.act in _WITH_VALUES:
            converted.append(_WITH_VALUES[act.act](values))
        else:
            converted.append(Other(act.act))
    return converted + [Choose(slot, values) for slot, values in options.items()]


def _user_acts(acts: list[Act], topic: str | None) -> list[UserAct]:
    converted: list[UserAct] = []
    for act in acts:
        named = ((topic if slot == "this" else slot, value) for slot, value in act.slots)
        values = {slot: str(value) for slot, value in named if slot in SLOTS}
        if values and act.act in ("inform", "deny"):
            converted.append(Inform(values) if act.act == "inform" else Deny(values))
        elif act.act in ("affirm", "negate"):
            converted.append(Affirm() if act.act == "affirm" else Negate())
        else:
            converted.append(Other(act.act))
    return converted
