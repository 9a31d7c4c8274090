"""Times of day."""

import re

from belieftrack.languages.words import Found, Word
from belieftrack.slot_types.quantity import Quantity, first_that_fits, found_at, sketch_of

_HALF_DAY = 12 * 60
_HOUR = r"(?P<h>\d\d?|h\d+)"
_TIMES = [
    re.compile(rf"(?<!\S){pattern} ")
    for pattern in (
        rf"m?(?P<m>\d\d?) (?:\? )?(?P<way>past|to) {_HOUR}",
        rf"(?P<way>to)_first m?(?P<m>\d\d?) (?:\? )?{_HOUR}",
        rf"m(?P<m>30) (?P<way>){_HOUR}",
        r"(?P<h>(?:0 )?\d\d?) ?(?P<m>\d\d|(?<= )0 \d)(?P<way>)",
        rf"{_HOUR}(?P<m>)(?P<way>) @",
        rf"at {_HOUR}(?P<m>)(?P<way>)",
        rf"{_HOUR}(?P<m>)(?P<way>)",
    )
]


class Time(Quantity):
    """As HH:MM. Without a word for the half of the day, working hours come first."""

    name, precedence, evident = "time", 1, True

    def quantities(self, words: list[Word]) -> list[Found]:
        language = self.language
        sketch, places = sketch_of(words, language, language.clock_marks.get)
        halves = [
            (at, word.text) for at, word in enumerate(words) if word.text in language.half_days
        ]

        def read(match: re.Match[str]) -> list[str]:
            start = found_at(match, places, []).start
            own = [text for at, text in halves if at > start] or [text for _, text in halves[-1:]]
            return _times(match, language.half_days[own[0]] if own else None)

        return first_that_fits(_TIMES, sketch, places, read)

    def key(self, standard: str) -> str:
        return standard.replace(":", "")

    def is_hinted_at(self, words: list[Word]) -> bool:
        return any(word.text in self.language.clock_words for word in words)

    def prior(self, value: str) -> float:
        return 1 / 300

    def _as_written(self, readings: list[str]) -> str:
        """A time in the domain is on the 24-hour clock unless it says otherwise."""
        return min(readings)


def _times(match: re.Match[str], half_day: int | None) -> list[str]:
    """`half_day` is the first of the twelve hours that the time is said to be in."""
    hour = int(match["h"].strip("h").replace(" ", ""))
    minutes = int(match["m"].replace(" ", "") or 0)
    if hour > 24 or minutes > 59:
        return []
    time = hour * 60 + (-minutes if match["way"] == "to" else minutes)
    if hour > 12 or match["h"][0] == "h":
        times = [time]
    elif half_day is not None:
        times = [half_day * 60 + (time - half_day * 60) % _HALF_DAY]
    elif hour == 12 or match["h"][0] == "0":
        times = [time]
    else:
        times = [time, time + _HALF_DAY] if hour >= 8 else [time + _HALF_DAY, time]
    return ["{:02}:{:02}".format(*divmod(each % (2 * _HALF_DAY), 60)) for each in times]
