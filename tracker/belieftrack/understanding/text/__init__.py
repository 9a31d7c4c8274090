"""Raw recogniser text to scored user acts and observations."""

from belieftrack.understanding.text.reader import TextReader

__all__ = ["TextReader"]
