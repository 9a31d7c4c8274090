"""Fit what ships for reading talk: `python -m benchmarks.conversation.defaults`."""

from collections import Counter, defaultdict

import numpy as np
import orjson
from scipy.optimize import minimize
from scipy.special import expit

from belieftrack.languages import Language
from belieftrack.languages.language import BUILT_IN
from belieftrack.languages.words import split_words
from belieftrack.slot_types.base import Form
from belieftrack.understanding.text.mentions import WEIGHTS, Finder, Scene, without
from belieftrack.understanding.text.roles import Marker
from benchmarks.conversation.corpora import bookings, intents
from benchmarks.conversation.scores import BOOKING, tracker_of
from benchmarks.name_lists import write

LEAST_COUNT = 2
# A booking line is one domain of many, so the fit stays near weights that are set by judgement.
PULL = 25.0
GUESSED = {
    "broken": -3.5, "bare": -3.0, "likely": -1.5, "shown": 2.0, "merit": 1.0, "alone": 1.0,
    "loose": -0.6, "before": 1.5, "after": 2.0, "named": 6.0, "then_named": 5.5, "typed": 4.0,
    "other": -4.0, "edited": 1.0, "due": 5.5, "confirmed": 3.0, "open": 1.0, "elsewhere": -2.5,
    "due_words": 0.7,
}  # fmt: skip


def count_words():
    """How often each word of ordinary talk occurs. Labelled names are left out."""
    texts = [text for text, _ in intents(held_out=False)]
    for booking in bookings():
        text = booking.text
        for start, end in (booking.spans.get(slot, (0, 0)) for slot in ("first", "last")):
            text = text[:start] + " " * (end - start) + text[end:]
        texts += [text] * (not booking.held_out)
    language = Language.load("en")
    counts = Counter(
        w.text for text in texts for w in split_words(text, language) if w.text.isalpha()
    )
    common = {word: count for word, count in counts.items() if count >= LEAST_COUNT}
    unlisted = round(1 - sum(common.values()) / counts.total(), 3)
    write(BUILT_IN / "names/en-words.txt.gz", common.items(), unlisted)


def examples():
    """For each type, the features of every find in the training turns, and whether it is right."""
    domain, found = tracker_of(BOOKING).domain, defaultdict(list)
    language, types = domain.language, domain.types
    marker, finder = Marker(types, {}, language), Finder(types, language, {"*": GUESSED})
    for booking in (each for each in bookings() if not each.held_out):
        entry = marker.mark(split_words(booking.text, language))
        scene = Scene(tuple(booking.asked), {}, {}, None, False)
        for slot in types.keys() - {"last"}:
            # A find is weighed only where no clear find of another type has its words.
            others = [
                m for m in finder.mentions(entry, scene) if types[m.slot].name != types[slot].name
            ]
            rest = without(entry, [m for m in others if m.found.form == Form.SHOWN])
            spans = [booking.spans[s] for s in booking.spans if types[s].name == types[slot].name]
            labelled = {
                w.digits or w.text
                for a, b in spans
                for w in split_words(booking.text[a:b], language)
            }
            for find in finder.finds(rest, scene, [slot]):
                words = entry.words[find.found.start : find.found.end]
                is_right = not labelled.isdisjoint(
                    [w.digits or w.text for w in words if w.digits or not w.role]
                )
                found[types[slot].name].append((find.features, is_right))
    return found


def fit_weights(own):
    features = np.array([[each.get(name, 0.0) for name in GUESSED] for each, _ in own], float)
    right, start = np.array([is_right for _, is_right in own]), np.array([*GUESSED.values()])

    def loss(weights):
        scores, gap = features @ weights, weights - start
        value = np.logaddexp(0, scores).sum() - scores[right].sum() + PULL * gap @ gap / 2
        return value, (expit(scores) - right) @ features + PULL * gap

    return dict(zip(GUESSED, minimize(loss, start, jac=True).x.round(2).tolist(), strict=True))


def main():
    count_words()
    weights = {"*": GUESSED} | {name: fit_weights(own) for name, own in sorted(examples().items())}
    WEIGHTS.write_bytes(
        orjson.dumps(weights, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )


if __name__ == "__main__":
    main()
