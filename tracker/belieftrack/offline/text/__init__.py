"""Fitting the model of mishearing to labelled calls."""

from collections.abc import Iterable

from belieftrack.domain import Domain
from belieftrack.matching import TextModel
from belieftrack.matching.model import calibrations
from belieftrack.messages import Event
from belieftrack.offline.text.examples import collect
from belieftrack.offline.text.fitting import fit

__all__ = ["collect", "fit", "fit_text"]


def fit_text(domain: Domain, events: Iterable[Event]) -> TextModel | None:
    """The channels that these events can fit, or None if there is none."""
    return fit(collect(domain, events), calibrations(domain.language.name))
