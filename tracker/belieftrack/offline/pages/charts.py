"""The geometry of charts, in fractions of their width and height."""

from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from belieftrack.offline.pages.rendering import chance, factor

_FARTHEST = 12  # powers of ten in the odds; beyond it, 1 - p is rounding error
_MOST_TICKS = 6


class Tick(NamedTuple):
    at: float
    label: str


class Point(NamedTuple):
    x: float
    y: float
    note: str = ""  # shown on hover; a point without one has no marker
    radius: float = 4


class Line(NamedTuple):
    style: str  # a CSS class
    points: list[Point]


class Chart(NamedTuple):
    title: str
    x_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: list[Line]


class Bar(NamedTuple):
    """One turn's move, from `start` to `end` along the axis."""

    start: float
    end: float
    change: str


class Waterfall(NamedTuple):
    scale: str
    ticks: list[Tick]
    bars: list[Bar]


PERCENT_TICKS = [Tick(quarter / 4, f"{quarter / 4:.0%}") for quarter in range(5)]


def odds_waterfall(path: list[float]) -> Waterfall:
    """On a scale of log odds, where each turn's evidence adds its own length."""
    levels = [_log_odds(p) for p in path]
    low, high = min(floor(min(levels)), -1), max(ceil(max(levels)), 1)
    stride = ceil((high - low) / _MOST_TICKS)

    def place(level: float) -> float:
        return (level - low) / (high - low)

    ticks = [Tick(place(n), _odds_label(n)) for n in range(low, high + 1) if n % stride == 0]
    bars = [Bar(place(a), place(b), factor(10 ** (b - a))) for a, b in pairwise(levels)]
    return Waterfall("odds", ticks, bars)


def points_waterfall(path: list[float]) -> Waterfall:
    """On a plain scale, for a value that starts from nothing because it has not been said."""
    moves = [(a, b, round(100 * (b - a))) for a, b in pairwise(path)]
    bars = [Bar(a, b, f"{points:+} points" if points else "no change") for a, b, points in moves]
    return Waterfall("probability", PERCENT_TICKS, bars)


def course_chart(paths: list[tuple[str, str, list[float]]]) -> Chart:
    """Probabilities turn by turn. Each path comes with its style and its name."""
    turns = len(paths[0][2]) - 1
    names = ["before", *map(str, range(turns))]
    ticks = [Tick(n / turns, name) for n, name in enumerate(names)][:: ceil(turns / 12)]
    lines = [
        Line(style, [Point(n / turns, p, f"{name}: {chance(p)}") for n, p in enumerate(path)])
        for style, name, path in reversed(paths)  # the first is drawn on top
    ]
    return Chart("Probability after each turn", "turn", ticks, PERCENT_TICKS, lines)


def _log_odds(p: float) -> float:
    least = 10.0**-_FARTHEST
    return log10(max(p, least) / max(1 - p, least))


def _odds_label(power: int) -> str:
    """The odds themselves, which stay short at both ends."""
    digits = abs(power)
    size = f"{10 ** (digits % 3)}{['', 'k', 'M', 'bn', 'tn'][digits // 3]}"
    return "even" if power == 0 else f"{size}:1" if power > 0 else f"1:{size}"
