import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from belieftrack_worker.cli import main

PEOPLE = """\
id,first,last,postcode
7,Geoffrey,O'Neill,MK5 8HH
8,Joan,Smith,EH8 9AB
9,John,Smythe,M1 1AE
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("customers.csv").write_text(PEOPLE)

    def invoke(line, typed=None):
        return CliRunner().invoke(main, shlex.split(line), typed, catch_exceptions=False)

    assert invoke("init customers.csv").exit_code == 0
    return invoke


def saved():
    return [json.loads(line) for line in Path("call.jsonl").read_text().splitlines()]


def test_from_a_csv_file_to_an_explained_match(run):
    typed = "uh it's jeffrey o'neill @0.6 | jeffrey oneal\n/ask postcode\nm k 5 8 h h\n"
    outcome = run("try domain.toml --save call.jsonl", typed)
    assert "7: Geoffrey O'Neill" in outcome.stdout
    assert saved()[0]["nbest"] == [
        {"text": "uh it's jeffrey o'neill", "score": 0.6},
        {"text": "jeffrey oneal"},
    ]
    last = json.loads(run("replay domain.toml call.jsonl").stdout.splitlines()[-1])
    assert (last["listings"][0]["id"], last["listings"][0]["p"] > 0.95) == ("7", True)
    page = run(outcome.stderr.partition("Next: belieftrack ")[2]).stdout
    assert "<h1>Geoffrey · O&#39;Neill · MK5 8HH" in page
    assert "--force" in run("try domain.toml --save call.jsonl", "").stderr


def test_each_question_is_the_last_turns_advice(run):
    run("try domain.toml --save call.jsonl", "smith\n\n")
    first = json.loads(run("replay domain.toml call.jsonl").stdout.splitlines()[0])
    assert saved()[1]["system"] == [first["advice"]]
    assert saved()[1]["status"] == "no_input"


def test_orders_and_mistakes_leave_the_call_in_good_order(run):
    typed = ["/undo", "a", "/new", "/ask nope", "/spell last", "b", "/undo", "x" * 5000, "/what"]
    outcome = run("try domain.toml --save call.jsonl", "\n".join([*typed, "[/b]", "/quit", "c"]))
    turn, end = saved()
    assert turn["system"] == [{"act": "request", "slots": ["last"], "spell": True}]
    assert (turn["turn"], turn["nbest"], end["turns"]) == (0, [{"text": "[/b]"}], 1)
    for message in "The slots are first, last, postcode", "<= 4000", "/undo":
        assert message in outcome.stderr
