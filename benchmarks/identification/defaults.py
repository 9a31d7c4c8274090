"""Fit the text model that ships: `python -m benchmarks.identification.defaults`."""

import msgspec
from msgspec.structs import replace

from belieftrack.matching.model import DEFAULTS, Calibration, TextModel
from belieftrack.offline.text_training import collect, fit
from benchmarks.identification.corpus import LANGUAGES, load

# Log odds as one would guess them: each symbol that agrees is worth its information.
_GUESSED = {
    "information": 1.0, "guessed": -1.0, "close": -3.0, "wrong": -2.0, "inserted": -2.5,
    "doubled": -1.5, "dropped": -2.5, "head_cut": -2.0, "tail_cut": -1.5, "cut": -0.3,
    "split": -2.0, "stray": -1.5, "lonely": -1.5, "error_rate": -2.0, "exact": 1.0, "rank": 1.0,
    "support": 0.5,
}  # fmt: skip


def starting_point():
    """Weights that are set, not fitted. Every fit starts from them and is drawn towards them."""
    one_view = Calibration(
        {"bias": 1.5, "confidence": 0.7, **_GUESSED}, novel=2.0, complete=1.5, repeat=0.4
    )
    halves = {view + name: w / 2 for view in ("", "sound_") for name, w in _GUESSED.items()}
    two_views = Calibration({"confidence": 0.7, **halves}, novel=2.0, complete=1.5, repeat=0.4)
    # A number or a time is short, so more of its evidence lies in being exact.
    whole = Calibration(one_view.weights | {"exact": 4.5}, novel=2.0, complete=1.5, repeat=0.4)
    return (
        dict.fromkeys(("code", "digits", "date"), one_view)
        | {"spelled": replace(one_view, weights=one_view.weights | {"sole": 3.5})}
        | dict.fromkeys(("time", "number", "keypad"), whole)
        | dict.fromkeys(("name", "phrase"), two_views)
    )


def main():
    examples = {}
    for language in LANGUAGES:
        corpus = load(language)
        examples[language] = collect(corpus.domain(), corpus.events())
    start = starting_point()
    general = start | fit([e for each in examples.values() for e in each], start).channels
    general["phrase"] = general["name"]
    models = {"*": TextModel(general)} | {name: fit(each, start) for name, each in examples.items()}
    DEFAULTS.write_bytes(msgspec.json.format(msgspec.json.encode(models), indent=1) + b"\n")


if __name__ == "__main__":
    main()
