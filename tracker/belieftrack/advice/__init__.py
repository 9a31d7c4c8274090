"""What to do next: accept, confirm, ask, ask for spelling, or give up."""

from belieftrack.advice.advisor import Advisor
from belieftrack.advice.asked import AdviceState, count_questions
from belieftrack.advice.standing import Standing

__all__ = ["AdviceState", "Advisor", "Standing", "count_questions"]
