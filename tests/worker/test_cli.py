import json

import pytest
from click.testing import CliRunner

from belieftrack_worker.cli import main


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "domain.toml").write_text("[slots.reason]")
    events = [{"type": "asr_result", "dialog_id": "c", "turn": 0}]
    (tmp_path / "array.json").write_text(json.dumps(events, indent=2))


@pytest.mark.parametrize("command", ["schemas", "simulate", "try domain.toml --save"])
def test_a_path_that_cannot_be_written_gives_one_line(command):
    outcome = CliRunner().invoke(main, [*command.split(), "domain.toml/out"])
    assert (outcome.exit_code, outcome.stderr) == (1, "Error: domain.toml/out: Not a directory\n")


@pytest.mark.parametrize("command", ["replay", "explain", "evaluate"])
def test_a_json_array_is_told_to_have_an_event_a_line(command):
    outcome = CliRunner().invoke(main, [command, "domain.toml", "array.json"])
    assert outcome.exit_code == 1
    assert "line 1" in outcome.stderr
    assert "Each line must be one whole event" in outcome.stderr
