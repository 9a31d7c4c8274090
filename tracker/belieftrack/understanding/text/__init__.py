"""Raw recogniser text to scored user acts and observations."""

from belieftrack.understanding.text.reader import Reading, TextReader

__all__ = ["Reading", "TextReader"]
