"""The model of mishearing: how well any value of a slot explains a recogniser's text."""

from belieftrack.matching.attempt import Attempt
from belieftrack.matching.matcher import Matcher, matchers_of
from belieftrack.matching.model import TextModel

__all__ = ["Attempt", "Matcher", "TextModel", "matchers_of"]
