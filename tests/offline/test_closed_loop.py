import numpy as np
import pytest
from click.testing import CliRunner

from belieftrack import Domain, Tracker, replay
from belieftrack.messages import AsrResult, Inform
from belieftrack.offline.closed_loop import Outcome, play_calls, write_room_domain
from belieftrack.offline.closed_loop.analysis import Analysis
from belieftrack.offline.closed_loop.experiment import CONDITIONS
from belieftrack.offline.closed_loop.line import Line
from belieftrack.offline.simulate import generate_domain
from belieftrack_worker.cli.simulate import command


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    return Tracker(Domain.load(write_room_domain(tmp_path_factory.mktemp("rooms"))))


def test_the_line_has_its_error_rate_and_repeats_its_errors(rooms):
    line, said = Line(rooms.domain, np.random.default_rng(0), 0.3), Inform({"seats": "10"})

    def first(turn):
        entries = line.hear("c", turn, said, spelled=False).interpretations
        return entries[0].acts[0] if entries else None

    pairs = [(first(0), first(1)) for _ in range(2_000)]
    assert np.mean([one != said for one, _ in pairs]) == pytest.approx(0.3, abs=0.03)
    assert 0.33 < np.mean([one == two for one, two in pairs if one not in (said, None)]) < 0.55


def test_each_prompt_is_the_advice_of_the_belief_before(rooms):
    for call in play_calls(rooms, 0.3, 5):
        prompts = [event.system for event in call.events if isinstance(event, AsrResult)]
        assert prompts[1:] == [[belief.advice] for belief in replay(rooms, call.events)][:-1]
        assert len(prompts) == call.turns


def test_a_seed_gives_the_same_calls(rooms):
    first, again, other = (list(play_calls(rooms, 0.3, 3, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_calls_succeed_without_errors_and_fail_with_nothing_else(rooms):
    assert all(call.success for call in play_calls(rooms, 0.0, 20))
    assert not any(call.success for call in play_calls(rooms, 1.0, 20, entries=1))


def test_turning_a_stranger_away_is_a_success():
    calls = list(play_calls(Tracker(generate_domain(300)), 0.0, 30, strangers=1.0))
    assert all(call.success == (call.ending == "gave up") for call in calls)
    assert sum(call.success for call in calls) >= 25


def test_the_analysis_recovers_the_papers_coefficients(tmp_path):
    rng, outcomes = np.random.default_rng(0), []
    for condition, effect in zip(CONDITIONS, (-0.3, 0.0, 0.69), strict=True):
        for wer in range(0, 61, 10):
            won = rng.random(1_000) < 1 / (1 + np.exp(0.05 * wer - 2.09 - effect))
            turns = rng.poisson(8 + 0.1 * wer - 2 * effect, 1_000)
            outcomes += [
                Outcome(condition, wer, w, "accepted", t) for w, t in zip(won, turns, strict=True)
            ]
    analysis = Analysis(outcomes)
    assert analysis.success.params == pytest.approx([2.09, -0.05, -0.3, 0.69], rel=0.2)
    assert analysis.duration.params == pytest.approx([8, 0.1, 0.6, -1.38], rel=0.2)
    analysis.draw(tmp_path / "figure.svg")
    assert "simulated" in (tmp_path / "figure.svg").read_text()


def test_calls_that_never_fail_allow_no_fit():
    outcomes = [Outcome(c, wer, True, "accepted", 5 + wer) for c in CONDITIONS for wer in range(9)]
    assert "No fit of logit(task success)" in Analysis(outcomes).markdown()


def test_the_command_prints_the_analysis_and_writes_its_data(tmp_path):
    run = CliRunner().invoke(command, [str(tmp_path), "--closed-loop", "--dialogs", "2"])
    assert "| 30% | learned |" in run.stdout
    assert len((tmp_path / "outcomes.csv").read_text().splitlines()) == 1 + 2 * 7 * 3
    assert (tmp_path / "task-success.svg").exists()
    run = CliRunner().invoke(command, [str(tmp_path), "--closed-loop", "--top", "0.5"])
    assert "--top has no effect with --closed-loop" in run.stderr
