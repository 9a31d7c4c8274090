"""Raw recogniser text to scored user acts, and to likelihood ratios over the directory."""

from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.model import TextModel
from belieftrack.understanding.text.pooling import Pool, TextState
from belieftrack.understanding.text.reader import Reading, TextReader

__all__ = ["Language", "Pool", "Reading", "TextModel", "TextReader", "TextState"]
