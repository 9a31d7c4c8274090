"""`context` reaches the tracker through every interface, beside a vendor's result."""

import json
from datetime import datetime

import pytest
from click.testing import CliRunner

from belieftrack import Tracker, decode_event, encode, replay
from belieftrack.messages import AsrResult, Context, Request, SystemAction
from belieftrack.offline.logs import write_events
from belieftrack_worker.cli import main
from tests.clinic import small_clinic
from tests.worker.rig import Rig, replayed
from tests.worker.test_serve import running

NOW = datetime.fromisoformat("2026-03-01T23:30:00-05:00")
CONTEXTS = {
    "rowe": Context(NOW, caller_id="614-555-0198"),
    "hodgson": Context(NOW, known={"zip": "19104"}),
    "daniel": Context(NOW, claimed="daniel"),
}
# Each result comes before its prompt, and so has to wait in the stored state.
CALLS = {
    listing: [
        AsrResult(listing, 0, vendor="vosk", raw={"text": "hello"}, context=context),
        SystemAction(listing, 0, [Request()]),
    ]
    for listing, context in CONTEXTS.items()
}
EVENTS = [event for call in CALLS.values() for event in call]


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    path = small_clinic(tmp_path_factory.mktemp("clinic"))
    write_events(path.with_name("calls.jsonl"), EVENTS)
    return path


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False).stdout


def test_replay(domain):
    beliefs = map(json.loads, run("replay", domain, domain.with_name("calls.jsonl")).splitlines())
    assert [b["listings"][0]["id"] for b in beliefs if b["listings"][0]["p"] > 0.7] == [*CALLS]


def test_http(domain):
    tracker = Tracker.load(domain)
    with running(domain) as server:
        for heard, prompt in CALLS.values():
            state = server.step([heard], wait=True)[1]["state"]
            beliefs = server.step([prompt], state=state)[1]["beliefs"]
            assert beliefs == json.loads(encode([*replay(tracker, [heard, prompt])]))


def test_send_the_worker_and_export(domain, broker, connection, topics, tmp_path):
    kafka = ["--brokers", broker.address, "--prefix", topics.prefix]
    with Rig(connection, topics, tmp_path) as rig:
        run("send", domain.with_name("calls.jsonl"), *kafka)
        rig.worker(domain).wait_ready()
        rig.assert_beliefs(replayed(Tracker.load(domain), EVENTS))
        exported = map(decode_event, run("export", *kafka).splitlines())
        assert sorted(map(encode, exported)) == sorted(map(encode, EVENTS))
