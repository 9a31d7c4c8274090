"""An explanation, arranged for the page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from belieftrack.messages import Accept, AsrResult, Inform, Request
from belieftrack.offline.explain import Explanation, Step, Subject
from belieftrack.offline.pages.charts import (
    Chart,
    Waterfall,
    course_chart,
    odds_waterfall,
    points_waterfall,
)
from belieftrack.offline.pages.rendering import render
from belieftrack.offline.wording import describe, pairs
from belieftrack.partitions import Branch

_COLOURS = 6  # the classes c0 to c5 of the style sheet
_ENTRIES_SHOWN = 5
_HEARD = 0.05  # a partition of this belief shows that its slots came up, even unasked


class Followed(NamedTuple):
    subject: Subject
    name: str
    style: str
    waterfall: Waterfall


class Entry(NamedTuple):
    rank: int
    text: str
    score: float | None
    fits: bool  # whether it gives the values of the call's result


class Entries(NamedTuple):
    """A long list shows its top and whatever fits the result. The rest is folded away."""

    title: str
    shown: list[Entry]
    folded: list[Entry]


class Twig(NamedTuple):
    branch: Branch
    split: dict[str, str]  # the values that it has beyond its parent's
    children: list["Twig"]


class TurnView(NamedTuple):
    step: Step
    lists: list[Entries]
    tree: list[Twig]


class CallView(NamedTuple):
    explanation: Explanation
    followed: list[Followed]
    names: dict[str, str]  # by listing
    styles: dict[str, str]
    course: Chart | None
    turns: list[TurnView]
    first_accept: Step | None


def explanation_page(explanation: Explanation) -> str:
    return render("explanation.html", call=arrange(explanation))


def arrange(explanation: Explanation) -> CallView:
    names = _names(explanation)
    followed = list(_follow(explanation, names))
    paths = [(each.style, each.name, each.subject.path) for each in followed]
    outcome = dict(explanation.callers[0].values) if explanation.callers else {}
    for subject in reversed(explanation.values):
        outcome |= subject.values
    return CallView(
        explanation,
        followed,
        names,
        {each.subject.listing: each.style for each in followed if each.subject.listing},
        course_chart(paths) if paths else None,
        [TurnView(s, _lists(s.result, outcome), _nest(s.tree)) for s in explanation.steps],
        next((s for s in explanation.steps if isinstance(s.belief.advice, Accept)), None),
    )


def _names(explanation: Explanation) -> dict[str, str]:
    """Each listing by the slots that came up in the call, since the others explain nothing."""
    raised: set[str] = set()
    for step in explanation.steps:
        raised.update(*(act.slots for act in step.result.system or [] if isinstance(act, Request)))
        raised.update(*(part.equals for part in step.belief.partitions if part.p > _HEARD))
    return {
        listing: " · ".join(
            [value for slot, value in values.items() if value and slot in raised]
            or [f"Listing {listing}"]
        )
        for listing, values in explanation.listings.items()
    }


def _follow(explanation: Explanation, names: dict[str, str]) -> Iterator[Followed]:
    styles = (f"c{n % _COLOURS}" for n in range(len(explanation.callers + explanation.values)))
    for caller in explanation.callers:
        waterfall = odds_waterfall(caller.path)
        if caller.listing is None:
            yield Followed(caller, "Not in the directory", "unlisted", waterfall)
        else:
            yield Followed(caller, names[caller.listing], next(styles), waterfall)
    for value in explanation.values:
        yield Followed(value, pairs(value.values), next(styles), points_waterfall(value.path))


def _lists(result: AsrResult, outcome: dict[str, str]) -> list[Entries]:
    # Spaces may fall anywhere, as in a code that is spelled out.
    spelled = (r"\W*".join(re.findall(r"\w", value)) for value in outcome.values())
    values = re.compile("|".join(rf"\b{each}\b" for each in spelled if each) or "(?!)", re.I)
    texts = [
        Entry(rank, entry.text, entry.score, bool(values.search(entry.text)))
        for rank, entry in enumerate(result.nbest, 1)
    ]
    parses = []
    for rank, parse in enumerate(result.interpretations, 1):
        given = [act.values.items() for act in parse.acts if isinstance(act, Inform)]
        fits = any(given) and all(each <= outcome.items() for each in given)
        text = "; ".join(map(describe, parse.acts)) or "nothing understood"
        parses.append(Entry(rank, text, parse.p, fits))
    heard = "Keyed in" if result.input == "dtmf" else "Heard"
    lists = {f"{heard}, with {result.score_type} scores": texts, "Parsed by the sender": parses}
    return [_fold(title, entries) for title, entries in lists.items() if entries]


def _fold(title: str, entries: list[Entry]) -> Entries:
    shown, rest = entries[:_ENTRIES_SHOWN], entries[_ENTRIES_SHOWN:]
    return Entries(title, shown + [entry for entry in rest if entry.fits][:1], rest)


def _nest(tree: list[Branch]) -> list[Twig]:
    """The root with its descendants, the most probable child first."""
    twigs = []
    for branch in tree:
        known = {} if branch.parent is None else _fixed(tree[branch.parent])
        split = {slot: value for slot, value in _fixed(branch).items() if known.get(slot) != value}
        twigs.append(Twig(branch, split, []))
    mass = [branch.partition.p for branch in tree]
    for place in reversed(range(1, len(tree))):
        mass[tree[place].parent or 0] += mass[place]
    for place in sorted(range(1, len(tree)), key=lambda place: -mass[place]):
        twigs[tree[place].parent or 0].children.append(twigs[place])
    return twigs[:1]


def _fixed(branch: Branch) -> dict[str, str]:
    return branch.partition.equals | dict.fromkeys(branch.partition.blank, "(blank)")
