"""What to do next: accept, confirm, ask, ask for spelling, or give up."""

from belieftrack.dialog.advice.advisor import AdviceState, Advisor

__all__ = ["AdviceState", "Advisor"]
