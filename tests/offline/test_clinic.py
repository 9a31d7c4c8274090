from collections import Counter, defaultdict
from itertools import islice

import pytest
from click.testing import CliRunner

from belieftrack import Tracker, replay
from belieftrack.messages import Accept, Affirm, AsrResult, Confirm, Label, Request
from belieftrack.offline.closed_loop import play_clinic
from belieftrack.offline.logs import read_events
from belieftrack.offline.simulate import (
    KINDS,
    ClinicCallers,
    Noise,
    generate_patients,
    write_clinic,
)
from belieftrack_worker.cli import main

PATIENTS = generate_patients(2_000)
BY_ID = {patient.id: patient for patient in PATIENTS}
CLEAR = Noise(length=1, top=1, lower=0, yes_no=1)


@pytest.fixture(scope="module")
def tracker(tmp_path_factory):
    return Tracker.load(write_clinic(tmp_path_factory.mktemp("clinic"), PATIENTS))


def callers(kind):
    return list(islice(ClinicCallers(PATIENTS, kind), 40))


def differences(caller, patient):
    return {slot for slot, value in caller.values.items() if value != str(getattr(patient, slot))}


def test_patients_live_in_households(tracker):
    households = defaultdict(list)
    for patient in PATIENTS:
        households[patient.household].append(patient)
    assert all(len({(p.street, p.zip, p.home) for p in each}) == 1 for each in households.values())
    twins = Counter((patient.household, patient.born) for patient in PATIENTS)
    assert 5 < sum(count > 1 for count in twins.values()) < 50
    juniors = [patient for patient in PATIENTS if patient.suffix]
    names = Counter((patient.household, patient.first, patient.last) for patient in PATIENTS)
    assert {names[each.household, each.first, each.last] > 1 for each in juniors} == {True}
    mobiles = [patient.mobile for patient in PATIENTS if patient.mobile]
    assert len(set(mobiles)) == len(mobiles)
    assert len(tracker.domain.directory) > tracker.domain.directory.listings == len(PATIENTS)


@pytest.mark.parametrize(
    ("kind", "slots"),
    [
        *(
            (kind, set())
            for kind in ("plain", "own-phone", "parent", "parent-phone", "other-phone")
        ),
        ("nickname", {"first"}),
        ("half-surname", {"last"}),
        ("maiden-name", {"last"}),
        ("moved", {"zip"}),
    ],
)
def test_a_listed_caller_departs_from_the_record_in_one_way(kind, slots):
    for caller in callers(kind):
        patient = BY_ID[caller.listing]
        assert differences(caller, patient) == slots
        assert bool(caller.caller_id) == kind.endswith("phone")
        assert caller.answer([Confirm({"first": patient.first, "last": patient.last})]) == [
            Affirm()
        ]


@pytest.mark.parametrize(
    ("kind", "slots"),
    [("twin", {"first", "ssn4"}), ("junior", {"born", "ssn4"}), ("impostor", {"born", "ssn4"})],
)
def test_an_unlisted_caller_is_close_to_a_patient(kind, slots):
    for caller in callers(kind)[:10]:
        caller.answer([Request(["born"])])
        assert caller.listing is None
        assert min((differences(caller, patient) for patient in PATIENTS), key=len) == slots


def test_a_junior_says_so_only_sometimes():
    assert {"Jr." in caller.introduction for caller in callers("junior")} == {True, False}


def test_callers_follow_the_advice_in_words(tracker):
    openings = set()
    for call in islice(play_clinic(tracker, PATIENTS, "parent-phone", noise=CLEAR), 12):
        results = [event for event in call.events if isinstance(event, AsrResult)]
        advice = [belief.advice for belief in replay(tracker, call.events)]
        assert [result.system for result in results[1:]] == [[each] for each in advice[:-1]]
        assert results[0].context.caller_id.startswith("+1")
        assert not any(result.interpretations for result in results)
        if isinstance(advice[-1], Accept):
            assert advice[-1].listing == call.events[-1].listing
            openings.add(results[0].nbest[0].text.split()[0])
    assert len(openings) > 3


def test_the_command_takes_the_kinds_in_turn_and_repeats_itself(tmp_path):
    def run(options):
        return CliRunner().invoke(main, ["simulate", str(tmp_path), *options.split()])

    logs = []
    for _ in range(2):
        assert run(f"--clinic --rows 500 --dialogs {len(KINDS)} --length 3").exit_code == 0
        logs.append(list(read_events(tmp_path / "calls.jsonl")))
    assert logs[0] == logs[1]
    ends = [event for event in logs[0] if isinstance(event, Label) and event.turn is None]
    assert [end.dialog_id for end in ends] == [f"call-0-0-{kind}" for kind in KINDS]
    assert max(len(event.nbest) for event in logs[0] if isinstance(event, AsrResult)) == 3
    assert "chooses among" in run("--clinic --callers cousin").output
    assert "Too few patients" in run("--clinic --rows 1 --callers parent").output
    assert "no effect with --clinic" in run("--clinic --ask born").output
    assert "no effect without --clinic" in run("--callers twin").output
