from collections import Counter

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner
from rapidfuzz.distance import Indel

from belieftrack import Domain
from belieftrack.domain import DomainSpec
from belieftrack.errors import DomainError
from belieftrack.messages import Affirm, AsrResult, Confirm, Inform, Label, Negate, Request
from belieftrack.offline.logs import read_events
from belieftrack.offline.simulate import (
    Caller,
    Callers,
    Noise,
    Recogniser,
    Script,
    generate_domain,
    simulate,
)
from belieftrack_worker.cli import main
from tests.calls import tracker_of


@pytest.fixture(scope="module")
def domain():
    return generate_domain(3_000)


def heard_and_said(domain, dialogs, noise, script=None):
    events = list(simulate(domain, dialogs, 0, noise, script))
    results = [event for event in events if isinstance(event, AsrResult)]
    labels = [event for event in events if isinstance(event, Label) and event.turn is not None]
    return [(result, label.acts) for result, label in zip(results, labels, strict=True)]


def test_the_directory_is_skewed_and_each_city_has_one_state():
    directory = generate_domain(30_000).directory
    for slot, least, commonest in [
        ("first", 2500, 0.015),
        ("last", 12_000, 0.011),
        ("city", 4000, 0.033),
    ]:
        values = directory.values(slot)
        assert len(values) > least
        assert directory.shares(slot, values).max() == pytest.approx(commonest, rel=0.2)
    _, _, cities, states = directory.row_codes(np.arange(len(directory), dtype=np.int32))
    assert len(set(zip(cities, states, strict=True))) == len(set(cities))


@pytest.mark.parametrize("noise", [Noise(length=11), Noise(length=11, mix=0.5)])
def test_scores_are_the_true_rates_of_the_paper(domain, noise):
    turns, hits = heard_and_said(domain, 1_000, noise), np.zeros(11)
    for result, said in turns:
        entries = [entry.acts for entry in result.interpretations]
        assert len(set(map(str, entries))) == 11
        hits += [acts == said for acts in entries]
    p = [entry.p for entry in result.interpretations]
    assert (p[0], sum(p[1:])) == pytest.approx((0.70, 0.15), abs=1e-3)
    assert np.cumsum(hits) / len(turns) == pytest.approx(np.cumsum(p), abs=0.02)
    slots = Counter(slot for acts in entries for slot in acts[0].values)
    assert (len(slots) > 1) == bool(noise.mix)


def test_sound_alike_confusions_resemble_what_was_said(domain):
    def likeness(confusions):
        noise = Noise(length=5, top=0, lower=0, confusions=confusions)
        pairs = [
            (entry.acts[0].values["last"], said[0].values["last"])
            for result, said in heard_and_said(domain, 50, noise, Script([["last"]]))
            for entry in result.interpretations
        ]
        return np.mean([Indel.normalized_similarity(*pair) for pair in pairs])

    assert likeness("sound-alike") > 1.5 * likeness("uniform")


@pytest.mark.parametrize("confusions", ["uniform", "sound-alike"])
def test_small_slots_give_short_lists_without_a_directory(confusions):
    slots = {"size": {"values": ["S", "M", "huge"]}, "tea": {"values": ["green", "black"]}, "x": {}}
    small = Domain(msgspec.convert({"slots": slots}, DomainSpec))
    script = Script([["size", "tea"], ["tea"]])
    turns = heard_and_said(small, 5, Noise(confusions=confusions), script)
    assert [len(result.interpretations) for result, _ in turns] == [5, 1] * 5
    with pytest.raises(DomainError, match="`x`"):
        heard_and_said(small, 1, Noise(), Script([["x"]]))


def test_callers_follow_the_weights_and_fill_in_empty_cells():
    own = tracker_of([("Al", "Li"), ("Bo", "")], weights=[1, 3]).domain
    callers = Callers(own, np.random.default_rng(0), strangers=0.2)
    drawn = [callers.draw() for _ in range(1_000)]
    counts = Counter(caller.listing for caller in drawn)
    assert counts == pytest.approx({None: 200, "1": 200, "2": 600}, abs=45)
    assert {caller.values["last"] for caller in drawn} == {"Li"}


def test_a_caller_answers_confirmations_and_open_questions(domain):
    caller = Caller("1", domain.directory.row_values(0))
    first, last = ({slot: caller.values[slot]} for slot in ("first", "last"))
    assert caller.answer([Confirm(first)]) == [Affirm()]
    said = caller.answer([Confirm({"city": "?"}), Request()])
    assert said == [Negate(), Inform(last)]
    perfect = Recogniser(
        domain, np.random.default_rng(0), Noise(top=1, lower=0, yes_no=1, text=True)
    )
    assert perfect.hear("c", 0, said).nbest[0].text == f"no {last['last'].lower()}"
    assert perfect.hear("c", 1, []).status == "no_input"


def test_the_command_writes_what_the_library_gives(tmp_path, domain):
    options = "--rows 3000 --dialogs 5 --length 3 --ask state,first+last --shuffle --one-event"
    for _ in range(2):
        assert (
            CliRunner().invoke(main, ["simulate", str(tmp_path), *options.split()]).exit_code == 0
        )
    script = Script([["state"], ["first", "last"]], shuffle=True, one_event=True)
    events = list(read_events(tmp_path / "calls.jsonl"))
    assert events == list(simulate(domain, 5, 0, Noise(length=3), script))
    assert events != list(simulate(domain, 5, 1, Noise(length=3), script))
    assert (
        Domain.load(tmp_path / "domain.toml").directory.fingerprint == domain.directory.fingerprint
    )


@pytest.mark.parametrize("name", ["domain.toml", "directory.csv", "calls.jsonl"])
def test_the_command_spares_a_users_own_files(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = CliRunner().invoke(main, ["simulate", str(tmp_path), "--rows", "10"])
    assert "choose another folder" in result.output
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
