import json

import pytest
from click.testing import CliRunner

from belieftrack import Domain, EventError, Tracker
from belieftrack.domain import DomainSpec, Slot
from belieftrack.messages import (
    Accept,
    Belief,
    ConceptBelief,
    Label,
    Listing,
    PartitionBelief,
    ValueBelief,
)
from belieftrack.offline.evaluate import Bin, Outcome, calibration_error, evaluate, reliability
from belieftrack.offline.evaluate.calibration import Operating, trade_off
from belieftrack.offline.evaluate.calls import labelled_calls
from belieftrack.offline.evaluate.exact import ExactPosterior
from belieftrack.offline.evaluate.scores import score
from belieftrack.offline.simulate import Noise, Script, generate_domain, simulate
from belieftrack_worker.cli import main
from tests.calls import NO, YES, confirm, inform, request, result, tracker_of
from tests.partitions.oracle import posterior

PEOPLE = [("Al", "Li"), ("Al", "Wu"), ("Bo", "Li"), ("Cy", "Ng"), ("Cy", "Wu")]


def test_calibration_by_hand():
    bins = reliability([0.9, 1.0, 0.25, 0.95], [True, False, False, True])
    assert bins == [Bin(0.25, 0, 1), Bin(pytest.approx(0.95), pytest.approx(2 / 3), 3)]
    assert calibration_error(bins) == pytest.approx((0.25 + 3 * (0.95 - 2 / 3)) / 4)


def test_a_threshold_cannot_part_calls_of_equal_probability():
    points = trade_off([0.9, 0.5, 0.5, 0.0], [True, True, False, False], listed=2)
    assert points == [Operating(0.9, 0.5, 0), Operating(0.5, 1, 0.25)]


def test_scores_by_hand():
    domain = tracker_of(PEOPLE).domain
    labels = [
        Label("right", listing="1"),
        Label("right", 0, values={"first": "Al"}),
        Label("second", listing="3"),
        Label("stranger", listing=None, values={"first": "Zo"}),
        Label("erased", listing="99"),
        Label("never heard", listing="1"),
    ]
    names = ["right", "second", "stranger", "erased", "unlabelled"]
    calls, missing = labelled_calls([*labels, *(result(0, [], dialog_id=n) for n in names)], domain)
    assert ([call.dialog_id for call in calls], missing) == (names[:4], 1)

    def outcome(call, p, advice):
        listings = [Listing("1", p), Listing("3", 0.05)]
        partitions = [PartitionBelief(p, {"first": "Al"}, {})]
        concepts = {"first": ConceptBelief([ValueBelief("Al", 0.3)], 0.6, 0.1)}
        return Outcome(
            call, [Belief(call.dialog_id, 0, 1, listings, 0, partitions, concepts, advice)]
        )

    advice = [Accept("1"), None, Accept("1"), None]
    scores = score([*map(outcome, calls, [0.9, 0.2, 0.8, 0.1], advice)], domain)
    assert (scores.top_listing, scores.recall_at_5, scores.top_partition) == (0.5, 1, 0.5)
    assert (scores.advice_identified, scores.advice_wrong_accepts) == (0.5, 0.25)
    assert (scores.identified_at_risk, scores.concepts, scores.joint_goal) == (0.5, 0.5, 0.5)
    assert scores.listing_ece == pytest.approx((0.1 + 0.2 + 0.8 + 0.1) / 4)
    assert scores.concept_ece == pytest.approx(0.2)


def test_the_exact_baseline_is_equation_1():
    both = [(0.3, inform(first=first, last=last)) for first, last in [("Al", "Wu"), ("Al", "Li")]]
    turns = [
        (request("last"), (0.5, inform(last="Li")), (0.2, inform(last="Ox"))),
        (request("first", "last"), *both, (0.1, inform(first="Bo", last="Wu"))),
        (request("first"),),
        (confirm(first="Al", last="Li"), (0.6, NO), (0.3, YES)),
    ]
    weights = [1, 2, 3, 4, 5]
    tracker = tracker_of(PEOPLE, weights=weights)
    domain = tracker.domain
    events = [result(number, *turn) for number, turn in enumerate(turns)]
    [call], _ = labelled_calls([*reversed(events), Label("c1", listing="1")], domain)
    rows = [{"first": first, "last": last} for first, last in PEOPLE]
    found = ExactPosterior(tracker, domain.directory).posterior(call)
    assert found[::-1] == pytest.approx(posterior(rows, weights, turns))


def test_the_papers_task_ranks_the_baselines_as_the_paper_does():
    tracker = Tracker(generate_domain(5_000))
    evaluation = evaluate(tracker, simulate(tracker.domain, 200, noise=Noise(length=20)))
    ours, first, final, none, exact = evaluation.scores.values()
    assert first.top_partition == pytest.approx(0.7**4, abs=0.07)
    for scores in (ours, final, none):
        assert scores.top_partition == pytest.approx(0.85**4, abs=0.08)
    assert first.top_listing < ours.top_listing
    assert none.top_listing == pytest.approx(exact.top_listing, abs=0.01)
    chances = [outcome.p for outcome in evaluation.worst() if not outcome.right]
    assert chances == sorted(chances, reverse=True)
    assert len(chances) == 10


@pytest.mark.parametrize("noise", [Noise(length=5, mix=0.5), Noise(length=5, text=True)])
def test_a_baseline_that_does_not_apply_is_left_out_with_the_reason(noise):
    tracker = Tracker(generate_domain(100))
    events = simulate(tracker.domain, 3, noise=noise, script=Script([["last"]]))
    evaluation = evaluate(tracker, events, ["exact"])
    assert list(evaluation.scores) == ["belieftrack"]
    assert "exact posterior, since it needs" in evaluation.notes[0]


def test_refused_events_are_counted_and_unlabelled_logs_are_refused():
    events = [result(0, request("age")), result(0, request("first"), (0.9, inform(first="Bo")))]
    evaluation = evaluate(tracker_of(PEOPLE), [*events, Label("c1", listing="3")])
    assert {scores.top_listing for scores in evaluation.scores.values()} == {1}
    assert "refused" in evaluation.notes[0]
    with pytest.raises(EventError, match="label"):
        evaluate(tracker_of(PEOPLE), events)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_command_prints_the_same_as_a_table_and_as_json(tmp_path):
    run("simulate", tmp_path, "--rows=200", "--dialogs=30", "--length=5", "--strangers=0.3")
    command = ["evaluate", tmp_path / "domain.toml", tmp_path / "calls.jsonl"]
    summary = json.loads(run(*command, "--json"))
    assert (summary["calls"], summary["turns"], len(summary["scores"])) == (30, 120, 5)
    [line] = [line for line in run(*command).splitlines() if line.startswith("top listing")]
    assert line.split()[2:] == [f"{each['top_listing']:.1%}" for each in summary["scores"].values()]


def test_the_command_cross_validates_concepts(tmp_path):
    run("simulate", tmp_path, "--rows=50", "--dialogs=20", "--length=3", "--ask=last")
    files, picture = [tmp_path / "domain.toml", tmp_path / "calls.jsonl"], tmp_path / "errors.svg"
    printed = run("evaluate", *files, "--concepts", "--figure", picture)
    assert all(word in printed for word in ("heuristic", "request", "log-likelihood"))
    assert "<svg" in picture.read_text()


def test_an_open_value_is_right_whatever_its_case_and_separators():
    tracker = Tracker(Domain(DomainSpec({"order": Slot(type="code")})))
    heard = result(0, request("order"), (0.9, inform(order="AB1234")))
    for truth, right in ("ab-12 34", 1), ("AB1235", 0):
        evaluation = evaluate(tracker, [heard, Label("c1", values={"order": truth})], [])
        scores = evaluation.scores["belieftrack"]
        assert (scores.concepts, scores.joint_goal, scores.verified) == (right, right, None)
