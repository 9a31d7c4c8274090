import subprocess

import pytest
from click.testing import CliRunner

from belieftrack import Tracker
from belieftrack.offline.logs import read_events
from belieftrack_worker.cli import main
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.topics import prepare_topics
from belieftrack_worker.demo import EXAMPLE
from belieftrack_worker.processes import free_port
from tests.worker.rig import COMMAND, Rig, replayed
from tests.worker.secured import PASSWORD, SecuredBroker

# A connection that is merely closed is tried again until this time is up.
BRIEFLY = {"--connect-timeout": 2}


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    broker = SecuredBroker(tmp_path_factory.mktemp("secured"))
    broker.start()
    yield broker
    broker.kill()


def arguments(options):
    return [f"{name}={value}" for name, value in options.items() if value is not None]


def doctor(options, topics, *more):
    options = {"--prefix": topics.prefix, "--connect-timeout": 30} | options
    return CliRunner().invoke(main, ["doctor", *arguments(options), *more])


@pytest.fixture
def admitted(secured, topics):
    prepare_topics(Connection(secured.address), topics, 2)
    secured.admit_worker(topics)
    return topics


@pytest.mark.parametrize("way", ["SCRAM-SHA-512", "scram-sha-256", "PLAIN", "mutual"])
def test_each_way_in_passes_the_doctor(secured, admitted, way):
    result = doctor(secured.options(way), admitted)
    assert result.exit_code == 0, result.output
    assert ("over SSL" if way == "mutual" else "over SASL_SSL") in result.output


@pytest.mark.parametrize(
    ("way", "change", "cause"),
    [
        ("SCRAM-SHA-512", {"--sasl-password-file": __file__}, "refused the password"),
        ("PLAIN", {"--sasl-username": "nobody"}, "refused the password"),
        ("PLAIN", {"--tls-ca-file": None}, "is not trusted"),
        ("PLAIN", {"--tls-ca-file": __file__}, "holds no PEM certificate"),
        ("PLAIN", {"--sasl-username": None, "--sasl-password-file": None}, "TLS and SASL options"),
        ("mutual", {"--tls-cert-file": None, "--tls-key-file": None}, "TLS and SASL options"),
        ("mutual", {"--tls-key-password-file": None}, "an encrypted key needs"),
    ],
)
def test_a_failed_login_is_explained(secured, topics, way, change, cause):
    result = doctor(secured.options(way) | change | BRIEFLY, topics)
    assert result.exit_code == 1
    assert cause in result.output.splitlines()[-1]
    assert PASSWORD not in result.output


def test_a_password_goes_unencrypted_only_when_asked(secured, admitted):
    options = secured.options("SCRAM-SHA-512") | {"--tls-ca-file": None}
    options["--brokers"] = secured.addresses["CLEAR"]
    assert "over SASL_SSL was closed" in doctor(options | BRIEFLY, admitted).output
    result = doctor(options, admitted, "--no-tls")
    assert result.exit_code == 0
    assert "not encrypted" in result.output
    result = doctor(options | {"--sasl-mechanism": "PLAIN"}, admitted, "--no-tls")
    assert "does not offer PLAIN" in result.output


def test_topics_that_may_not_be_created_are_named(secured, topics):
    secured.admit_worker(topics)
    result = doctor(secured.options("PLAIN"), topics)
    assert result.exit_code == 1
    assert f"Cannot create {topics.asr_results}, {topics.beliefs}" in result.output


def test_missing_rights_are_named(secured, topics):
    prepare_topics(Connection(secured.address), topics, 1)
    assert "may not use" in doctor(secured.options("PLAIN"), topics).output
    secured.grant(topics.rights | {topics.asr_results: ["READ"]})
    expected = f"Grant it Read on group {topics.group}, Write on topic {topics.asr_results}\n"
    assert doctor(secured.options("PLAIN"), topics).output.endswith(expected)


@pytest.mark.parametrize("way", ["SCRAM-SHA-512", "PLAIN", "mutual"])
def test_a_worker_that_may_create_nothing_serves_calls(secured, admitted, tmp_path, way):
    options, domain = secured.options(way), EXAMPLE / "domain.toml"
    # With the first system action left out and no keys, it has to write to the inputs too.
    events = list(read_events(EXAMPLE / "calls.jsonl"))[1:]
    with Rig(Connection(secured.address), admitted, tmp_path) as rig:
        rig.send(events, key=None, partition=0)
        rig.producer.send(admitted.asr_results, b"not an event")
        worker = rig.worker(domain, *arguments(options), "--turn-wait=0.3").wait_ready()
        rig.assert_beliefs(replayed(Tracker.load(domain), events))
        assert len(rig.dead_letters.read(1)) == 1
        assert worker.stop() == 0
    assert PASSWORD not in worker.log.read_text()
    export = ["export", f"--prefix={admitted.prefix}", *arguments(options)]
    assert CliRunner().invoke(main, export).stdout.count("\n") == len(events) + 1


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"--sasl-password-file": __file__}, "refused the password of 'tracker'"),
        ({"--brokers": f"127.0.0.1:{free_port()}"}, "Cannot reach Kafka at 127.0.0.1"),
    ],
    ids=["wrong password", "unreachable"],
)
def test_a_worker_that_cannot_log_in_says_one_line(secured, tmp_path, change, line):
    options = secured.options("SCRAM-SHA-512") | change | BRIEFLY
    options |= {"--data-dir": tmp_path, "--metrics-port": 0}
    command = [*COMMAND, EXAMPLE / "domain.toml", *arguments(options)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    [said] = result.stderr.splitlines()
    assert line in said
