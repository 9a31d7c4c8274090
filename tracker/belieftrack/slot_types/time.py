"""Times of day."""

import re
from datetime import time

from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Form, Found, Hearing
from belieftrack.slot_types.quantity import Quantity, Sketch, shapes

_HALF_DAY = 12 * 60
_FIRST_HOURS = {"am": 0, "pm": 12, "night": 17}  # of the twelve that each word stands for
_STANDARD = re.compile(r"(\d\d):\d\d")
_HOUR, _MARKED = r"(?P<h>\d\d?|h\d+)", r"(?:~@)"
_CLOCK = r"(?P<h>(?:0 )?\d\d?)(?: : | ?)(?P<m>\d\d|(?<= )0 \d)"
_UNTIL = r"(?: : (?P<m>\d\d))?(?: @)? (?:to|until) (?P<until>\d\d?|h\d+)(?: : (?P<then>\d\d))?"
_TIMES = shapes(
    [
        (rf"between {_HOUR}{_UNTIL}{_MARKED}?", Form.LIKELY),
        (
            rf"(?P<m>m\d+|5|10|2[05]|15|\d\d?(?= \?)) (?:\? )?(?P<way>past|to) {_HOUR}{_MARKED}",
            Form.SHOWN,
        ),
        (rf"(?P<m>m\d+|\d\d?(?= (?:\? )?past)) (?:\? )?(?P<way>past|to) {_HOUR}", Form.SHOWN),
        (rf"(?P<m>5|10|2[05]|15|\d\d?(?= \?)) (?:\? )?(?P<way>to) {_HOUR}", Form.LIKELY),
        (rf"{_HOUR}{_UNTIL}{_MARKED}", Form.SHOWN),
        (rf"(?P<way>to)_first (?P<m>m?\d\d?) (?:\? )?{_HOUR}", Form.LIKELY),
        (rf"(?P<m>m30) {_HOUR}{_MARKED}?", Form.SHOWN),
        (rf"{_CLOCK}{_MARKED}|(?P<h2>\d\d?) : (?P<m2>\d\d)(?: : \d\d)?", Form.SHOWN),
        (rf"{_HOUR}(?: (?P<m>\d)(?= @))?{_MARKED}|(?P<h2>h\d+)", Form.SHOWN),
        (r"(?P<h>(?:0 )?\d\d?) (?P<m>\d\d|0 \d)", Form.LIKELY),
        (_CLOCK, Form.BARE),
        (_HOUR, Form.BARE),
    ]
)


class Time(Quantity):
    """As HH:MM. Without a word for the half of the day, working hours come first.

    A range gives its start.
    """

    name = "time"

    def _prepare(self) -> None:
        super()._prepare()
        clock = self.language.file.clock
        self._halves = {
            w: h for key, h in _FIRST_HOURS.items() for w in getattr(clock, key).split()
        }
        self._ordinal_hours = clock.ordinal_hours
        ways = ("until", "between", "past", "to", "to_first")
        self._marks = (
            {word: way for way in ways for word in getattr(clock, way).split()}
            | dict.fromkeys([*clock.hour.split(), *self._halves], "@")
            | {word: f"m{minutes}" for word, minutes in clock.minutes.items()}
            | {word: f"h{hour}" for word, hour in clock.hours.items()}
        )

    def rank(self, standard: str) -> time:
        return time.fromisoformat(standard)

    def quantities(self, words: list[Word], hearing: Hearing) -> list[Found]:
        sketch = Sketch.of(words, self.language, lambda place: self._mark(words, place))
        halves = self._half_days(words)

        def read(match: re.Match[str]) -> list[str] | None:
            start, _ = sketch.span(match)
            parts = match.groupdict("")
            hour, minutes = parts["h"] or parts["h2"], parts.get("m") or parts.get("m2", "")
            own = [half for at, half in halves if at >= start] or [half for _, half in halves[-1:]]
            if until := parts.get("until"):
                if any(word.role == "fix" for word in words[:start]):  # "change it from 6 to 7"
                    hour, minutes, own = until, parts["then"], own[-1:]
                elif own and "@" not in match[0][: match.start("until") - match.start()]:
                    # In "from 9 to 5 pm" the start is in the other half.
                    crosses = int(hour.strip("h")) % 12 > int(until.strip("h")) % 12
                    own = [(own[0] + 12 * crosses) % 24]
            times = _times(hour, minutes, parts.get("way") == "to", own[0] if own else None)
            if held := _STANDARD.fullmatch(hearing.held):  # "make it eight" stays in the evening
                times.sort(key=lambda each: abs(int(each[:2]) - int(held[1])))
            return times or None

        return sketch.scan(_TIMES, read)

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        """Only "in the evening" and the like."""
        halves = [
            (at, half)
            for at, word in enumerate(words)
            if (half := self._halves.get(word.text)) is not None
            and not any(
                each.role == "not" for each in words[max(at - 3, 0) : at] if not word.after_pause
            )
        ]
        if not halves or any(word.digits for word in words) or not _STANDARD.fullmatch(value):
            return None
        at, half = halves[-1]
        if len(words[at].text) <= 2 and at and words[at - 1].role == "filler" and words[at + 1 :]:
            return None  # the "am" of "I am not sure"
        values = _times(str(int(value[:2]) % 12 or 12), value[3:], False, half)
        return self._allowed(Found(at, at + 1, values, Form.SHOWN), hearing)

    def standard_key(self, standard: str) -> str:
        return standard.replace(":", "")

    def prior(self, value: str) -> float:
        return 1 / 300

    def slips(self, value: str, other: str) -> float:
        return 10 * self.prior(value)

    def _mark(self, words: list[Word], place: int) -> str | None:
        word = words[place]
        is_dated = any(each.gap == "/" for each in words[place : place + 2])
        if word.digits and (is_dated or (word.ordinal and not self._ordinal_hours)):
            return "?"
        if word.digits and place and words[place - 1].digits and word.gap.strip():
            joint = {":": ":", ".": ":", "-": "until"}.get(word.gap, "?")
            return f"{joint} {word.digits}"
        return self._marks.get(word.text)

    def _half_days(self, words: list[Word]) -> list[tuple[int, int]]:
        """A short mark such as "am" counts only after a number."""
        return [
            (at, self._halves[word.text])
            for at, word in enumerate(words)
            if word.text in self._halves
            and word.role != "talk"
            and (
                len(word.text) > 2
                or (at and (words[at - 1].digits or words[at - 1].text in self._marks))
            )
        ]

    def _as_written(self, readings: list[str]) -> str:
        """A time in the domain is on the 24-hour clock unless it says otherwise."""
        return min(readings)


def _times(hours: str, minutes: str, before: bool, half_day: int | None) -> list[str]:
    """`half_day` is the first of the twelve hours that the time is said to be in."""
    hour, past = (int(each.strip("hm").replace(" ", "") or 0) for each in (hours, minutes))
    if hour > 24 or past > 59:
        return []
    total = hour * 60 + (-past if before else past)
    if hour > 12 or hours[0] == "h":
        times = [total]
    elif half_day is not None:
        times = [half_day * 60 + (total - half_day * 60) % _HALF_DAY]
    elif hour == 12 or hours[0] == "0":
        times = [total]
    else:
        times = [total, total + _HALF_DAY] if hour >= 8 else [total + _HALF_DAY, total]
    return ["{:02}:{:02}".format(*divmod(each % (2 * _HALF_DAY), 60)) for each in times]
