"""What is known of each language: its words, numbers, letters and sounds."""

from belieftrack.languages.language import Language

__all__ = ["Language"]
