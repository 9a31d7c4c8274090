import csv
import json
import os
from pathlib import Path

import pytest

from belieftrack import BeliefTrackError, Tracker, replay
from belieftrack.messages import Label, SystemAction
from belieftrack.offline.evi import import_evi
from belieftrack.offline.logs import read_events

RECORDS = """scenario_id,postcode,dob,name_first,name_last
x.1,AB1 2CD,1980-02-03,Ada,Quill
x.2,ZZ9 9ZZ,1955-11-30,Bruno,Marsh
"""
HEARD = {"postcode": ["a b 1 to c d"], "name": ["Ada Quill", "aider quill"], "dob": []}


def write_corpus(folder):
    (folder / "records.en.csv").write_text(RECORDS)
    with (folder / "dialogues.en.tsv").open("w", newline="") as file:
        table = csv.writer(file, delimiter="\t")
        table.writerow(["dialogue_id", "speaker_id", "scenario_id", "item", "attempt_num", "nbest"])
        for call, profile in (("known", "x.1"), ("lost", "x.9")):
            for item, texts in HEARD.items():
                table.writerows([call, "s1", profile, item, n, json.dumps(texts)] for n in range(3))


def imported(source, out, language="en"):
    import_evi(source, out, language)
    events = list(read_events(out / "calls.jsonl"))
    return Tracker.load(out / "domain.toml"), events


def test_calls_come_in_the_fixed_order(tmp_path):
    write_corpus(tmp_path)
    tracker, events = imported(tmp_path, tmp_path / "out")
    asked = [event.acts[0] for event in events if isinstance(event, SystemAction)][:9]
    assert [act.slots for act in asked] == [["postcode"], ["first", "last"], ["dob"]] * 3
    assert [turn for turn, act in enumerate(asked) if act.spell] == [7]
    assert [event for event in events if isinstance(event, Label)] == [
        Label("known", listing="x.1", caller="s1"),
        Label("lost", caller="s1"),
    ]
    assert list(replay(tracker, events))[8].listings[0].id == "x.1"


def test_faults_in_the_corpus_are_named(tmp_path):
    with pytest.raises(BeliefTrackError, match=r"records\.en\.csv is missing"):
        import_evi(tmp_path, tmp_path / "out")
    write_corpus(tmp_path)
    (tmp_path / "dialogues.en.tsv").write_text("speaker_id\nsomeone\n")
    with pytest.raises(BeliefTrackError, match="dialogue_id"):
        import_evi(tmp_path, tmp_path / "out")


@pytest.mark.parametrize("language", ["en", "pl"])
def test_the_default_model_identifies_real_callers(tmp_path, language):
    source = Path(os.environ.get("BELIEFTRACK_DATA", "")) / "evi"
    if not source.is_dir():
        pytest.skip("BELIEFTRACK_DATA does not name a folder with evi/ in it")
    tracker, events = imported(source, tmp_path, language)
    labels = [event for event in events if isinstance(event, Label) and event.listing]
    truth = {label.dialog_id: label.listing for label in labels[:150]}
    beliefs = replay(tracker, [event for event in events if event.dialog_id in truth])
    firsts = [
        (belief.listings[0], truth[belief.dialog_id]) for belief in beliefs if belief.turn == 2
    ]
    assert sum(first.id == listing and first.p > 0.95 for first, listing in firsts) > 0.9 * 150
