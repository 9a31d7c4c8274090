import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from belieftrack import Tracker, replay
from belieftrack.messages import Label
from belieftrack.offline.logs import read_events
from belieftrack_worker.demo import EXAMPLE
from tests.worker.rig import wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture
def scratch(tmp_path):
    """The demo's temporary folder. Its name is on the command line of all that the demo starts."""
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def left_behind(scratch):
    processes = subprocess.check_output(["ps", "-Aww", "-o", "args"], text=True).splitlines()
    return [line for line in processes if str(scratch) in line] + list(scratch.iterdir())


def test_each_example_call_ends_on_the_truth():
    events = list(read_events(EXAMPLE / "calls.jsonl"))
    last = {b.dialog_id: b for b in replay(Tracker.load(EXAMPLE / "domain.toml"), events)}
    for label in (event for event in events if isinstance(event, Label)):
        belief = last.pop(label.dialog_id)
        chances = {listing.id: listing.p for listing in belief.listings} | {None: belief.unlisted}
        assert chances[label.listing] > 0.9
    assert not last


def test_ctrl_c_leaves_nothing_behind(scratch):
    command = [sys.executable, "-m", "belieftrack_worker", "demo", "--pause=60"]
    # An option meant for another cluster must not reach the demo's worker.
    env = os.environ | {"TMPDIR": str(scratch), "BELIEFTRACK_TLS": "1"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        try:
            assert any(b"system" in line for line in demo.stdout), demo.stderr.read()
            assert len(left_behind(scratch)) >= 3
        finally:
            demo.send_signal(signal.SIGINT)
        assert b"Traceback" not in demo.stderr.read()
    wait_until(lambda: not left_behind(scratch), patience=5)


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
@pytest.mark.timeout(900)
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path, scratch):
    def run(*command, **settings):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run("uv", "build", "--wheel", "--out-dir=.", ROOT)
    [wheel] = tmp_path.glob("*.whl")
    run("uv", "venv", "--python", sys.executable, "installed")
    run("uv", "pip", "install", "--python=installed", f"{wheel}[demo]")
    shown = run("installed/bin/belieftrack", "demo", env=os.environ | {"TMPDIR": str(scratch)})

    assert "\x1b" not in shown
    assert re.search(r"heard +jason wilson +0\.52", shown)
    assert re.search(r"C496: Jason Williams .* >?99", shown)
    wait_until(lambda: not left_behind(scratch), patience=5)
