"""Keeping the values of `secret` slots off pages and terminals."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from belieftrack.dialog import DialogState
from belieftrack.domain import Domain
from belieftrack.evidence.observations import NO_EVIDENCE
from belieftrack.languages.symbols import plain
from belieftrack.messages import AsrResult, Choose, Request, SystemAct, UserAct

MASK = "(secret)"


def masked(values: dict[str, str], secrets: list[str]) -> dict[str, str]:
    return {slot: MASK if slot in secrets else value for slot, value in values.items()}


def without(values: dict[str, str], secrets: list[str]) -> dict[str, str]:
    return {slot: value for slot, value in values.items() if slot not in secrets}


def is_about_secret(act: SystemAct | UserAct, secrets: list[str]) -> bool:
    return any(slot in secrets for slot in _slots(act))


def stored_secrets(domain: Domain, listings: Iterable[str]) -> set[str]:
    if not (domain.directory and domain.spec.secrets):
        return set()
    rows = [row for listing in {*listings} for row in domain.directory.rows_of(listing)]
    return {domain.directory.row_values(row)[slot] for row in rows for slot in domain.spec.secrets}


def may_tell_secret(
    result: AsrResult, after: DialogState, secrets: list[str], stored: set[str]
) -> bool:
    """Whether the turn asked for a secret, or its words or parses may have given one.

    A caller may say one of the `stored` values where the tracker does not take it for a secret.
    """
    acts = [*(result.system or []), *(a for parse in result.interpretations for a in parse.acts)]
    heard = (o for s in secrets for o in after.tracks.evidence.get(s, NO_EVIDENCE).observations)
    keys = [*filter(None, map(plain, stored))]
    return (
        any(is_about_secret(act, secrets) for act in acts)
        or any(observation.turn == result.turn for observation in heard)
        or any(key in plain(entry.text) for entry in result.nbest for key in keys)
    )


def masked_result(result: AsrResult, secrets: list[str], hide_words: bool) -> AsrResult:
    context = result.context
    return replace(
        result,
        nbest=[] if hide_words else result.nbest,
        interpretations=[] if hide_words else result.interpretations,
        system=[_masked_act(act, secrets) for act in result.system or []],
        context=context and replace(context, known=masked(context.known, secrets)),
    )


def _masked_act(act: SystemAct, secrets: list[str]) -> SystemAct:
    if isinstance(act, Choose) and act.slot in secrets:
        return replace(act, options=[MASK])
    if values := getattr(act, "values", None):
        return replace(act, values=masked(values, secrets))
    return act


def _slots(act: SystemAct | UserAct) -> Iterator[str]:
    if isinstance(act, Request):
        yield from act.slots
    elif isinstance(act, Choose):
        yield act.slot
    else:
        yield from getattr(act, "values", ())
