import random

import orjson
import pytest
from click.testing import CliRunner

from belieftrack import Model, Tracker, replay
from belieftrack.errors import ModelError
from belieftrack.messages import AsrResult, Hypothesis, Inform, Interpretation, Label, Request
from belieftrack.offline.concepts.evaluation import cross_validate
from belieftrack.offline.logs import write_events
from belieftrack_worker.cli import main
from tests.calls import NO, confirm, inform, play, request

SIZES = ["small", "medium", "large"]
ASK = [Request(["size"])]


def turn(dialog_id, text, parse, **features):
    parses = [Interpretation([Inform({"size": parse})], 0.8)]
    return AsrResult(
        dialog_id, 0, [Hypothesis(text)], interpretations=parses, system=ASK, features=features
    )


def orders(count, sizes=SIZES):
    """A parser that takes "venti" for small, and is right about the rest unless it is noisy."""
    rng = random.Random(0)
    for number in range(count):
        size, noise = rng.choice(sizes), rng.random()
        said = rng.choice(SIZES) if noise > 0.7 and len(sizes) > 1 else size
        text, parse = ("venti", "small") if said == "large" else (said, said)
        yield turn(f"c{number}", f"{text} please caller{number}", parse, noise=noise)
        yield Label(f"c{number}", values={"size": size})


def train(folder, events, *options):
    (folder / "domain.toml").write_text(f"[slots.size]\nvalues = {SIZES}\n")
    write_events(folder / "calls.jsonl", events)
    arguments = [folder / "domain.toml", folder / "calls.jsonl", "--out", folder / "model.json"]
    return CliRunner().invoke(main, ["train", *map(str, arguments), *options])


def leader(folder, event):
    [belief] = replay(Tracker.load(folder / "domain.toml", folder / "model.json"), [event])
    return belief.concepts["size"].values[0]


@pytest.mark.parametrize("updater", ["network", "glm"])
def test_a_trained_model_learns_confusions_and_prosody(tmp_path, updater):
    outcome = train(tmp_path, orders(600), "--updater", updater)
    assert outcome.exit_code == 0, outcome.output
    assert all(words in outcome.stdout for words in ("held-out", "weight", "confusability"))
    assert "Reading calls" in outcome.stderr
    quiet, absent, noisy = (
        leader(tmp_path, turn("new", "venti", "small", **features))
        for features in ({"noise": 0.1}, {}, {"noise": 0.95})
    )
    assert quiet.value == absent.value == "large"
    assert quiet.p > noisy.p + 0.05
    assert "caller1" not in (tmp_path / "model.json").read_text()


def test_a_model_trained_on_requests_alone_still_knows_a_no(tmp_path):
    train(tmp_path, orders(60))
    tracker = Tracker.load(tmp_path / "domain.toml", tmp_path / "model.json")
    turns = [(request("size"), (0.6, inform(size="medium"))), (confirm(size="medium"), (0.95, NO))]
    before, after = (play(tracker, turns[:n])[1].concepts["size"].values for n in (1, 2))
    assert {v.value: v.p for v in after}.get("medium", 0) < before[0].p / 2


@pytest.mark.parametrize("updater", ["network", "glm"])
def test_one_class_only_gives_a_usable_model_and_the_same_one_each_time(tmp_path, updater):
    files = []
    for _ in range(2):
        assert train(tmp_path, orders(60, ["medium"]), "--updater", updater).exit_code == 0
        files.append((tmp_path / "model.json").read_bytes())
    assert files[0] == files[1]
    assert leader(tmp_path, turn("new", "medium", "medium")).value == "medium"


def test_too_few_calls_are_refused_with_the_number_needed(tmp_path):
    outcome = train(tmp_path, orders(3))
    assert outcome.exit_code == 1
    assert "found 3 calls" in outcome.stderr
    assert not (tmp_path / "model.json").exists()


def test_the_heuristic_needs_no_labels(tmp_path):
    assert train(tmp_path, [], "--updater", "heuristic").exit_code == 0
    assert leader(tmp_path, turn("new", "small", "small")).p == pytest.approx(0.8)


def test_a_file_that_is_no_model_is_not_overwritten(tmp_path):
    (tmp_path / "model.json").write_text("my notes")
    assert "--force" in train(tmp_path, orders(30)).stderr
    assert (tmp_path / "model.json").read_text() == "my notes"


def test_damaged_weights_are_refused(tmp_path):
    concepts = {"updater": {"kind": "network", "weights": "AAAA"}}
    (tmp_path / "model.json").write_bytes(orjson.dumps({"format": 1, "concepts": concepts}))
    with pytest.raises(ModelError, match="damaged"):
        Model.load(tmp_path / "model.json")


def test_cross_validation_credits_the_confusions_to_the_full_model(tmp_path):
    train(tmp_path, [], "--updater", "heuristic")
    result = cross_validate(Tracker.load(tmp_path / "domain.toml").domain, orders(300), sizes=[2])
    by_model = {each.model: each for each in result.results}
    assert by_model["initial"].error == 1
    assert by_model["full"].error < by_model["heuristic"].error - 0.1
    assert by_model["full"].log_likelihood > by_model["runtime"].log_likelihood
    result.draw(tmp_path / "figure.svg")
    assert "<svg" in (tmp_path / "figure.svg").read_text()
