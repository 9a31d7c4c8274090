import random

import pytest

from belieftrack import Model, Tracker
from belieftrack.errors import ModelError
from belieftrack.messages import Label
from belieftrack.offline.text import fit_text
from tests.speech import crowd, directory_tracker, form_tracker, said, talk

ROWS = [(row[4],) for row in crowd(2_000)]
TRACKER = directory_tracker(ROWS, {"account": "digits"})


def calls(hear, attempts=1, count=300):
    rng = random.Random(0)
    for row in range(count):
        for turn in range(attempts):
            yield said(turn, "account", " ".join(hear(ROWS[row][0], rng)), f"c{row}")
        yield Label(f"c{row}", listing=str(row + 1))


def refit(hear, **options):
    return Model(text=fit_text(TRACKER.domain, calls(hear, **options)))


def belief_in_first_row(model, text):
    tracker = Tracker(TRACKER.domain, model)
    state, _ = tracker.step(None, said(0, "account", " ".join(text)))
    return tracker.probabilities(state, [0])[0]


def garbled(value, rng):
    return [rng.choice("0123456789") if rng.random() < 0.25 else digit for digit in value]


def test_a_near_miss_counts_for_as_much_as_the_recogniser_errs():
    true = ROWS[0][0]
    miss = "".join(str((int(d) + 1) % 10) if at in (2, 5) else d for at, d in enumerate(true))
    faultless, noisy = (
        belief_in_first_row(refit(hear), miss) for hear in (lambda v, _: v, garbled)
    )
    assert faultless < belief_in_first_row(None, miss) < noisy


def test_independent_errors_are_learned_to_add_up():
    assert refit(garbled, attempts=2).text.channels["digits"].repeat >= 0.8


def test_confusions_are_learned_for_new_values_too():
    """This recogniser writes every 9 of a code as an N."""
    form, rng = form_tracker(code={"type": "code", "pattern": "[A-Z0-9]{6}"}), random.Random(0)
    events = []
    for call in map(str, range(200)):
        code = "".join(rng.choices("ACFHKX2349", k=6))
        events.append(said(0, "code", " ".join(code.replace("9", "N")), call))
        events.append(Label(call, values={"code": code}))
    trained = Tracker(form.domain, Model(text=fit_text(form.domain, events)))
    before, after = (
        sum(
            v.p
            for v in talk(each, ("code", "K 4 N X 2 C")).concepts["code"].values
            if "9" in v.value
        )
        for each in (form, trained)
    )
    assert before < 0.05 < 0.4 < after


def test_only_channels_with_enough_labels_are_fitted():
    assert list(refit(garbled).text.channels) == ["digits"]
    assert refit(garbled, count=5).text is None
    assert fit_text(TRACKER.domain, [said(0, "account", "1 2 3")]) is None


def test_a_model_file_gives_the_same_beliefs(tmp_path):
    model, path = refit(garbled, count=60), tmp_path / "model.json"
    path.write_bytes(model.to_json())
    call = ("account", ROWS[0][0][1:])
    fitted, loaded = (talk(Tracker(TRACKER.domain, m), call) for m in (model, Model.load(path)))
    assert fitted == loaded != talk(TRACKER, call)

    path.write_bytes(model.to_json().replace(b'"wrong"', b'"wring"'))
    with pytest.raises(ModelError, match="feature"):
        Model.load(path)
