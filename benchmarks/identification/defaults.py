"""Fit the text model that ships: `python -m benchmarks.identification.defaults`."""

import msgspec
from msgspec.structs import replace

from belieftrack.matching.model import DEFAULTS, Calibration, TextModel
from belieftrack.offline.text import collect, fit
from benchmarks.identification.corpus import LANGUAGES, load

# Log odds as one would guess them: each symbol that agrees is worth its information.
_GUESSED = {
    "information": 1.0, "guessed": -1.0, "close": -3.0, "wrong": -2.0, "inserted": -2.5,
    "doubled": -1.5, "dropped": -2.5, "head_cut": -2.0, "tail_cut": -1.5, "cut": -0.3,
    "split": -2.0, "stray": -1.5, "lonely": -1.5, "error_rate": -2.0, "exact": 1.0, "rank": 1.0,
    "support": 0.5, "shortfall": -0.2,
}  # fmt: skip

# EVI's English names are all common ones, which would teach that a rare name is always a mistake.
KEPT = ["lone"]


def starting_point():
    """Weights that are set, not fitted. Every fit starts from them and is drawn towards them."""
    others = {"confidence": 0.7, "free": 1.0, "clear": 0.8}
    one_view = Calibration({"bias": 1.5, **others, **_GUESSED}, 1.0, 1.0, 0.4, unproposed=-3.0)
    halves = {view + name: w / 2 for view in ("", "sound_") for name, w in _GUESSED.items()}
    two_views = replace(one_view, weights=others | halves | {"lone": 0.7})
    # A number or a time is short, so more of its evidence lies in being exact.
    whole = replace(one_view, weights=one_view.weights | {"exact": 4.5, "stray": -5.0}, novel=2.0)
    # These are said as words, which a recogniser seldom gets wrong in many places at once.
    errors = dict.fromkeys(("wrong", "inserted", "dropped"), -4.0) | {"error_rate": -15.0}
    wordy = replace(whole, weights=whole.weights | errors | {"bias": 4.0, "exact": 2.0})
    return (
        dict.fromkeys(("code", "digits", "date", "spelled"), one_view)
        | dict.fromkeys(("time", "number", "money", "keypad", "phone"), whole)
        | dict.fromkeys(("email", "address"), wordy)
        | dict.fromkeys(("name", "phrase"), two_views)
    )


def examples_of(corpus):
    """Every answer twice: against the directory, and as a new value."""
    start = TextModel(starting_point())
    return [
        e for each in (corpus, corpus.form()) for e in collect(each.domain(), each.events(), start)
    ]


def main():
    examples, start = {name: examples_of(load(name)) for name in LANGUAGES}, starting_point()
    fitted = fit([e for each in examples.values() for e in each], start, KEPT).channels
    # Which symbols are confused depends on the language.
    general = start | {name: replace(each, confusions={}) for name, each in fitted.items()}
    general["phrase"] = general["name"]
    models = {"*": TextModel(general)}
    models |= {name: fit(each, start, KEPT * (name == "en")) for name, each in examples.items()}
    DEFAULTS.write_bytes(msgspec.json.encode(models) + b"\n")


if __name__ == "__main__":
    main()
