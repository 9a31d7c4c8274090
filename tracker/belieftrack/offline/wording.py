"""Acts and probabilities in words, for people to read."""

from collections.abc import Iterable, Mapping

from belieftrack.messages import (
    Accept,
    Advice,
    Affirm,
    Choose,
    Confirm,
    Context,
    Deny,
    GiveUp,
    ImplicitConfirm,
    Inform,
    Mention,
    Negate,
    NoResult,
    Other,
    Request,
    Restart,
    Signal,
    SystemAct,
    UserAct,
)

_REASONS = {
    "unlisted": "the caller is not listed",
    "duplicates": "the leading rows are duplicates",
    "exhausted": "nothing is left to ask",
    "agent": "the caller asked for a person",
    "unverified": "the caller could not be verified",
}

_SIGNALS = {
    "agent": "asks for a person",
    "repeat": "asks to hear it again",
    "wait": "asks for time",
    "lacks": "does not have what was asked",
    "for_other": "calls about someone else",
}


def percent(p: float) -> str:
    """Never rounded to 0% or 100%, which would claim a certainty that the tracker does not have."""
    if p <= 0:
        return "0%"
    if p < 0.001:
        return "<0.1%"
    return ">99.9%" if p > 0.999 else f"{p:.1%}"


def series(words: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def pairs(values: Mapping[str, str]) -> str:
    return ", ".join(f"{slot} = {value}" for slot, value in values.items())


def describe_signals(signals: Iterable[Signal]) -> str:
    return series(_SIGNALS[signal] for signal in signals)


def describe_context(context: Context) -> str:
    """An empty text takes an earlier one back, and so is shown as none."""
    fields = {
        "caller ID": context.caller_id,
        "claims to be listing": context.claimed,
        **{f"known {slot} =": value for slot, value in context.known.items()},
        "time": context.now and context.now.isoformat(" ", "minutes"),
    }
    return "; ".join(
        f"{name} {text or 'none'}" for name, text in fields.items() if text is not None
    )


def describe(act: SystemAct | UserAct | Advice) -> str:
    """A system act or advice as an order, such as "ask for first and last", or a user act."""
    match act:
        case Request(more=True):
            return f"keep listening for {series(act.slots) or 'more'}"
        case Request(slots=[]):
            return "ask an open question"
        case Request():
            return f"ask {'to spell' if act.spell else 'for'} {series(act.slots)}"
        case Confirm():
            return f"confirm {pairs(act.values)}"
        case ImplicitConfirm():
            return f"repeat {pairs(act.values)}"
        case Mention():
            return f"mention {pairs(act.values)}"
        case Choose():
            return f"offer {act.slot} = {series(act.options, 'or')}"
        case NoResult():
            return f"say that nothing matches {pairs(act.values)}".rstrip()
        case Restart():
            return "start over"
        case Accept():
            listing = "" if act.listing is None else f"listing {act.listing}"
            then = f", then {describe(act.then)}" if act.then else ""
            listing += f" (verified by {series(act.verified)})" if act.verified else ""
            return f"accept {series(filter(None, [listing, pairs(act.values)]))}{then}"
        case GiveUp():
            return f"give up: {_REASONS[act.reason]}" if act.reason else "give up"
        case Inform():
            return pairs(act.values)
        case Deny():
            return f"not {pairs(act.values)}"
        case Affirm():
            return "yes"
        case Negate():
            return "no"
        case Other():
            return act.name or "something else"
