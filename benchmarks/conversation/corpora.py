"""The two corpora, each with a part that is held out: nothing is fitted on it or written for it."""

import gzip
import os
import re
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import orjson

SLOTS = {
    "first_name": "first",
    "last_name": "last",
    "time": "time",
    "people": "people",
    "date": "date",
}
_COUNT = re.compile(
    r"(?:(?:a |the )?(?:party|table|group) (?:of|for) |the )?(\w+)"
    r"(?: ?(?:people|persons?|guests?|adults?|of us))?"
)
NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_TIME = re.compile(r"(\d\d?)(?:[:.](\d\d))? ?(?:([ap])\.?m\b)?")
JUDGEMENT = "?"


class Booking(NamedTuple):
    text: str
    asked: list[str]
    spans: dict[str, tuple[int, int]]

    @property
    def held_out(self):
        return crc32(self.text.encode()) % 4 == 0

    def label(self, slot):
        """The span's value, None if there is no span, or JUDGEMENT if it is not plain."""
        if slot not in self.spans:
            return None
        start, end = self.spans[slot]
        span = self.text[start:end].lower().strip(" .,")
        if slot == "people":
            count = (match := _COUNT.fullmatch(span)) and match[1]
            spelled = {word: str(n) for n, word in enumerate(NUMBERS.split(), 1)}
            return count if count and count.isdigit() else spelled.get(count, JUDGEMENT)
        if slot == "time":
            # Some spans stop short of their am or pm.
            match = _TIME.match(self.text[start:].lower())
            if not (match and match[3] and len(match[0]) + 1 >= len(span)):
                return JUDGEMENT
            return f"{int(match[1]) % 12 + 12 * (match[3] == 'p'):02}:{match[2] or '00'}"
        return span


def _load(corpus):
    path = Path(os.environ.get("BELIEFTRACK_DATA", "")) / corpus / "train.json.gz"
    return orjson.loads(gzip.decompress(path.read_bytes())) if path.is_file() else None


def bookings():
    """Restaurants-8k (Coope et al., 2020; PolyAI, CC BY 4.0), or None if it is absent."""
    turns = _load("restaurants8k")
    return turns and [
        Booking(
            turn["userInput"]["text"],
            [SLOTS[slot] for slot in turn.get("context", {}).get("requestedSlots", [])],
            {
                SLOTS[each["slot"]]: (span.get("startIndex", 0), span["endIndex"])
                for each in turn.get("labels", [])
                for span in [each["valueSpan"]]
            },
        )
        for turn in turns
    ]


def intents(held_out):
    """CLINC150 (Larson et al., 2019; CC BY 3.0) as texts with their intents, or None."""
    pairs = _load("clinc150")
    return pairs and [
        (text, intent) for text, intent in pairs if crc32(text.encode()) % 2 == held_out
    ]
