"""A partition class: sets of times at which a meeting may start."""

from dataclasses import dataclass
from datetime import time

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
STARTS = [time(hour, minute) for hour in range(8, 18) for minute in (0, 30)]
RANGES = {"morning": "08:00-12:00", "lunchtime": "12:00-14:00", "afternoon": "12:00-18:00"}


def starts_meant(value: str) -> list[time]:
    """A time ("10:30"), a range ("09:00-11:00") or a part of the day."""
    first, _, last = RANGES.get(value, value).partition("-")
    if not last:
        return [time.fromisoformat(first)]
    return [
        start for start in STARTS if time.fromisoformat(first) <= start < time.fromisoformat(last)
    ]


@dataclass(frozen=True)
class Bookings:
    goals: frozenset[tuple[str, time]] = frozenset((day, start) for day in DAYS for start in STARTS)

    def split(self, values):
        days = [values["day"]] if "day" in values else DAYS
        starts = starts_meant(values["start"]) if "start" in values else STARTS
        fitting = self.goals & {(day, start) for day in days for start in starts}
        return Bookings(fitting), Bookings(self.goals - fitting)

    def recombine(self, child):
        return Bookings(self.goals | child.goals)

    def prior(self):
        """Most meetings start on the hour."""
        return sum(3 if start.minute == 0 else 1 for _, start in self.goals)

    def alternatives(self, slot):
        return len(DAYS) if slot == "day" else len(STARTS) + len(RANGES)
