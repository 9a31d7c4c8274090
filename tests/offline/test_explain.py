import pytest
from click.testing import CliRunner

from belieftrack import Domain, EventError, Tracker, encode, replay
from belieftrack.domain import DomainSpec, Slot
from belieftrack.messages import AsrResult, Label, Request, SystemAction, TurnTimeout
from belieftrack.offline.explain import explain
from belieftrack.offline.logs import write_events
from belieftrack.offline.pages.charts import odds_waterfall
from belieftrack.offline.simulate import Noise, generate_domain, simulate, write_domain
from belieftrack_worker.cli import main
from tests.calls import inform, request, result, tracker_of

PEOPLE = [("Ann", "Lee"), ("Ann", "Ray"), ("Bob", "Lee"), ("Cat", "Fox")]
CALL = [
    result(0, request("first"), (0.8, inform(first="Ann"))),
    result(1, request("last"), (0.6, inform(last="Ray"))),
]


def test_a_path_runs_from_the_prior_through_each_posterior():
    story = explain(tracker_of(PEOPLE), [*CALL, Label("c1", listing="4")])
    paths = {caller.listing: caller.path for caller in story.callers}
    # A value off the list has what the list leaves, shared between the two other values.
    first, second = [0.8, 0.8, 0.1, 0.1], [0.8 * 0.2, 0.8 * 0.6, 0.1 * 0.2, 0.1 * 0.2]
    for row in 1, 3:
        expected = [0.25, first[row] / sum(first), second[row] / sum(second)]
        assert paths[str(row + 1)] == pytest.approx(expected)
    assert (story.callers[0].listing, story.callers[0].true) == ("2", False)
    assert [caller.listing for caller in story.callers if caller.true] == ["4"]
    assert sum(branch.partition.p for branch in story.steps[-1].tree) == pytest.approx(1)


def test_a_waterfall_joins_up_and_names_each_change_in_the_odds():
    bars = odds_waterfall([1 / 101, 0.5, 0.2, 0.2, 1.0, 0.0]).bars
    assert [bar.change[2:] for bar in bars[:2]] == ["100", "4"]
    assert bars[2].change == "no change"
    assert [bar.start for bar in bars[1:]] == [bar.end for bar in bars[:-1]]
    assert all(0 <= bar.end <= 1 for bar in bars)


def test_the_beliefs_are_replays_whatever_the_order():
    tracker = Tracker(generate_domain(300))
    events = list(simulate(tracker.domain, 1, noise=Noise(length=10)))
    for log in events, events[::-1] * 2, events[2:]:
        story = explain(tracker, log)
        assert encode([step.belief for step in story.steps]) == encode(list(replay(tracker, log)))
    assert story.steps[0].missing == ["system_action", "asr_result"]


def test_late_events_and_vendors_results_are_shown_for_what_they_were():
    events = [
        TurnTimeout("c1", 0, "system_action"),
        SystemAction("c1", 0, [Request(["first"])]),
        AsrResult("c1", 0, vendor="vosk", raw={"partial": "a"}),
        AsrResult("c1", 0, vendor="vosk", raw={"text": "ann"}),
    ]
    story = explain(tracker_of(PEOPLE), events)
    [step] = story.steps
    assert (step.result.system, step.result.nbest[0].text) == ([], "ann")
    assert "after its turn_timeout" in story.refused[0]
    with pytest.raises(EventError, match="no result to explain"):
        explain(tracker_of(PEOPLE), events[:3])


def test_without_a_directory_it_follows_values():
    tracker = Tracker(Domain(DomainSpec({"reason": Slot(values=["bill", "move"])})))
    turn = result(0, request("reason"), (0.9, inform(reason="bill")))
    story = explain(tracker, [turn, Label("c1", values={"reason": "move"})])
    heard, true = story.values
    assert heard.path == [0, story.steps[0].belief.concepts["reason"].values[0].p]
    assert (heard.true, true.true, story.callers) == (False, True, [])


def test_the_command_picks_one_dialog(tmp_path):
    domain, calls = write_domain(tmp_path, 100), tmp_path / "calls.jsonl"
    events = list(simulate(Domain.load(domain), 2, noise=Noise(length=5)))
    write_events(calls, events)
    calls.write_bytes(calls.read_bytes() + b"not json\n")

    def run(*options):
        return CliRunner().invoke(main, ["explain", str(domain), str(calls), *options])

    assert "choose one with --dialog" in run().stderr
    assert "no events of that dialog" in run("--dialog", "absent").stderr
    outcome = run("--dialog", events[-1].dialog_id)
    assert f"<title>Call {events[-1].dialog_id}" in outcome.stdout
    assert f"line {len(events) + 1}" in outcome.stderr
    run("--dialog", events[-1].dialog_id, "--out", str(tmp_path / "page.html"))
    assert (tmp_path / "page.html").read_bytes() == outcome.stdout_bytes
