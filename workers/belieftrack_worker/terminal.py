"""Beliefs and N-best lists for a terminal. Users' words go in as `Text`, never as markup."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from belieftrack import Belief, Domain
from belieftrack.messages import AsrResult
from belieftrack.offline.masking import without
from belieftrack.offline.wording import describe, describe_signals, percent

MARGIN = 13
_BAR_WIDTH = 14
_LISTINGS = 3
_VALUES = 2
_LIKELY_VALUE = 0.05
_WORTH_SHOWING = 0.005


def belief_view(belief: Belief, domain: Domain) -> RenderableType:
    """Who is calling, each slot's likely values, and the advice."""
    table = _table()
    if domain.directory is not None:
        shown = belief.listings[:_LISTINGS]
        callers = [(_listing(item.id, domain, belief), item.p, "green") for item in shown]
        others = 1 - belief.unlisted - sum(item.p for item in shown)
        callers.append(("another listing", others, "dim"))
        callers.append(("not in the directory", belief.unlisted, "yellow"))
        _add_bars(table, "who", callers)
    for slot, concept in belief.concepts.items():
        likely = [item for item in concept.values[:_VALUES] if item.p >= _LIKELY_VALUE]
        _add_bars(table, slot, [(item.value, item.p, "cyan") for item in likely])
    if belief.signals:
        table.add_row("the caller", Text(describe_signals(belief.signals)))
    if belief.advice is not None:
        table.add_row("advice", Text(describe(belief.advice), "bold magenta"))
    return table


def nbest_view(result: AsrResult) -> RenderableType:
    table = _table()
    for rank, hypothesis in enumerate(result.nbest):
        score = "" if hypothesis.score is None else f"{hypothesis.score:.2f}"
        table.add_row("" if rank else "heard", Text(hypothesis.text), Text(score, "dim"))
    return table


def speech_view(speaker: str, words: str) -> RenderableType:
    table = _table()
    table.add_row(speaker, Text(words, "bold"))
    return table


def _table() -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(width=MARGIN, justify="right", style="dim", no_wrap=True)
    table.add_column(width=43)
    table.add_column(width=6, justify="right")
    table.add_column()
    return table


def _add_bars(table: Table, title: str, bars: list[tuple[str, float, str]]) -> None:
    for name, p, style in bars:
        if p >= _WORTH_SHOWING:
            bar = Text("█" * round(p * _BAR_WIDTH), style)
            table.add_row(Text(title), Text(name, no_wrap=True), percent(p), bar)
            title = ""


def _listing(listing_id: str, domain: Domain, belief: Belief) -> str:
    """A listing with its values. The slots that have come up go first, as the line may be cut."""
    if not domain.directory or not (rows := domain.directory.rows_of(listing_id)):
        return listing_id
    values = without(domain.directory.row_values(rows[0]), domain.spec.secrets)
    slots = sorted(values, key=lambda slot: slot not in belief.concepts)
    return f"{listing_id}: {' '.join(values[slot] for slot in slots if values[slot])}"
