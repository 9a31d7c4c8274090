"""The templates, and the words that they may use."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from belieftrack.offline.wording import describe, describe_context, describe_signals, pairs, percent


def chance(p: float) -> str:
    """As `percent`, but a small chance keeps its size."""
    if not 0 < p < 0.001:
        return percent(p)
    return "under 1 in a trillion" if p < 1e-12 else f"1 in {_magnitude(1 / p)}"


def factor(ratio: float) -> str:
    """A change in the odds."""
    size = max(ratio, 1 / ratio)
    sign = "\N{MULTIPLICATION SIGN}" if ratio > 1 else "\N{DIVISION SIGN}"
    return "no change" if size < 1.05 else f"{sign} {_magnitude(size)}"


def _magnitude(number: float) -> str:
    """To two significant figures."""
    rounded = float(f"{number:.2g}")
    for name, unit in ("trillion", 1e12), ("billion", 1e9), ("million", 1e6):
        if rounded >= unit:
            return f"{rounded / unit:,.12g} {name}"
    return f"{rounded:,g}"


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "chance": chance,
    "context": describe_context,
    "describe": describe,
    "pairs": pairs,
    "percent": percent,
    "signals": describe_signals,
    "share": lambda fraction: f"{fraction:.2%}",  # a length in CSS or SVG
}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
