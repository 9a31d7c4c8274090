import base64
import http.client
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
import trustme
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from belieftrack import DialogState, Tracker, encode, replay
from belieftrack.domain import DomainSpec, Slot
from belieftrack.errors import StateError
from belieftrack.messages import Label
from belieftrack.offline.simulate import Noise, simulate, write_domain
from belieftrack_worker.cli import main
from belieftrack_worker.http.messages import MAX_REQUEST_BYTES
from belieftrack_worker.http.sealing import Seal, local_secret
from belieftrack_worker.processes import free_port

PROGRAM = [sys.executable, "-P", "-m", "belieftrack_worker"]
TOKEN = {"Authorization": "Bearer open-sesame"}


class Server:
    def __init__(self, port, tls):
        self.port, self.tls = port, tls

    def ask(self, path, body=None, headers=None, method=None):
        if self.tls:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port)
        with closing(connection):
            connection.request(method or ("POST" if body else "GET"), path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def step(self, events, headers=None, **more):
        status, body = self.ask("/v1/step", encode({"events": events, **more}), headers)
        return status, json.loads(body)


@contextmanager
def running(domain, *options, tls=None, **variables):
    port = free_port()
    command = [*PROGRAM, "serve", domain, "--port", str(port)]
    variables = os.environ | {"XDG_STATE_HOME": str(domain.parent)} | variables
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, env=variables) as process:
        try:
            assert any(b"Listening" in line for line in process.stderr)
            yield Server(port, tls)
        finally:
            process.terminate()
        assert process.stderr.read() == b"", "nothing that a client sends is logged"
    assert process.returncode == 0


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    return write_domain(tmp_path_factory.mktemp("domain"), 500)


@pytest.fixture(scope="module")
def call(domain):
    tracker = Tracker.load(domain)
    events = simulate(tracker.domain, 1, noise=Noise(length=10))
    events = [event for event in events if not isinstance(event, Label)]
    return events, json.loads(encode(list(replay(tracker, events))))


@pytest.fixture(scope="module")
def server(domain):
    with running(domain) as server:
        yield server


@pytest.fixture(scope="module")
def guarded(domain):
    """A second server of the same domain, with a token and HTTPS."""
    authority, tls = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(tls)
    pem = domain.with_name("server.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with running(
        domain, "--https-cert-file", pem, tls=tls, BELIEFTRACK_TOKEN="open-sesame"
    ) as server:
        yield server


def result(turn, **fields):
    return {"type": "asr_result", "dialog_id": "c", "turn": turn, **fields}


def test_a_whole_dialog_gives_what_replay_gives(server, call):
    events, expected = call
    status, response = server.step(events)
    assert (status, response["beliefs"]) == (200, expected)

    document = json.loads(server.ask("/openapi.json")[1])
    assert "`first` (name)" in document["paths"]["/v1/step"]["post"]["description"]
    for name, body in ("StepRequest", {"events": events}), ("StepResponse", response):
        schema = document | {"$ref": f"#/components/schemas/{name}"}
        Draft202012Validator(schema).validate(json.loads(encode(body)))


def test_state_carries_a_dialog_from_server_to_server(server, guarded, call):
    events, expected = call
    state, beliefs = None, []
    for number, event in enumerate(events):
        _, response = [server, guarded][number % 2].step([event], TOKEN, state=state)
        assert server.step([event], state=state)[1] == response, "a retry changes nothing"
        state = response["state"]
        beliefs += response["beliefs"]
    assert beliefs == expected


def test_a_result_is_answered_at_once_unless_asked_to_wait(server):
    _, response = server.step([result(1)])
    assert [belief["turn"] for belief in response["beliefs"]] == [0, 1]
    assert len(response["timeouts"]) == 3

    _, response = server.step([result(1, system=[])], wait=True)
    assert response["beliefs"] == []
    _, response = server.step([result(0, system=[])], state=response["state"])
    assert (len(response["beliefs"]), response.get("timeouts")) == (2, None)


def test_state_hides_its_content_and_opens_only_unchanged(server):
    _, response = server.step([result(1, nbest=[{"text": "SECRET"}])], wait=True)
    sealed = base64.b64decode(response["state"])
    assert b"SECRET" not in sealed
    flipped = [sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in (0, 1, 20, 40)]
    for state in [*flipped, sealed[:1], sealed[:-1], sealed + b"0"]:
        assert server.step([result(0)], state=state)[0] == 409
    status, problem = server.step([result(0, dialog_id="another")], state=sealed)
    assert (status, "`$.state`" in problem["error"]) == (409, True)


def test_state_of_another_key_or_domain_is_foreign(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    spec, other = DomainSpec({"a": Slot()}), DomainSpec({"b": Slot()})
    ours, theirs = local_secret(tmp_path / "a.toml"), local_secret(tmp_path / "b.toml")
    sealed = Seal(ours, spec).close(DialogState(applied=3), "c")
    assert Seal(local_secret(tmp_path / "a.toml"), spec).open(sealed, "c").applied == 3
    for seal in Seal(theirs, spec), Seal(ours, other):
        with pytest.raises(StateError):
            seal.open(sealed, "c")
    assert (tmp_path / "belieftrack/state.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"SECRET", "JSON is malformed"),
        (b'{"events": ["\xff"]}', "$.events[0]"),
        (b'{"events": [' + b"[" * 100_000, "Expected JSON"),
        ({"events": []}, "$.events"),
        ({"events": [result(0)], "SECRET": 1}, "only `events`, `state` and `wait`"),
        ({"events": [result(0)], "state": "SECRET!"}, "$.state"),
        ({"events": [result(0), result(1, status="SECRET")]}, "`$.events[1].status`"),
        ({"events": [result(0), result(1, dialog_id="SECRET")]}, "`$.events[1].dialog_id`"),
        ({"events": [result(0, system=[{"act": "request", "slots": ["SECRET"]}])]}, "slots`"),
        ({"events": [result(900)]}, "earlier turns are missing"),
        ({"events": [result(0)] * 1001}, "<= 1000"),
    ],
    ids=range(11),
)
def test_a_bad_request_is_told_the_field_and_not_the_words(server, body, message):
    status, answer = server.ask("/v1/step", body if isinstance(body, bytes) else encode(body))
    assert status == 400
    assert message in json.loads(answer)["error"]
    assert b"SECRET" not in answer


def test_an_erased_customer_stops_appearing_in_a_live_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "csv.py").write_text("raise SystemExit('a script that is none of ours')")
    (people := tmp_path / "people.csv").write_text("id,name\n1,Ann\n2,Bob\n")
    (domain := tmp_path / "domain.toml").write_text(
        '[directory]\nsource = "people.csv"\nid = "id"\n[slots.name]\ncolumn = "name"'
    )
    with running(domain, "--reload-interval", "0.05") as server:
        _, before = server.step([result(0, nbest=[{"text": "ann"}])])
        people.write_text("id,name\n2,Bob\n")
        while b"belieftrack_directory_rows 1.0" not in server.ask("/metrics")[1]:
            time.sleep(0.1)
        _, after = server.step([result(1)], state=before["state"])
    assert before["beliefs"][0]["listings"][0]["id"] == "1"
    assert [listing["id"] for listing in after["beliefs"][0]["listings"]] == ["2"]


def test_limits_and_wrong_addresses(server):
    assert server.ask("/v1/step", b"x", {"Content-Length": MAX_REQUEST_BYTES + 1})[0] == 413
    assert server.ask("/v1/step", iter([b" " * (MAX_REQUEST_BYTES + 1)]))[0] == 413
    assert server.ask("/v1/step", b"plain", {"Content-Encoding": "gzip"})[0] == 400
    assert server.ask("/v1/step")[0] == 405
    assert server.ask("/SECRET")[0] == 404
    assert server.step([result(0)], {"Host": "example.test"})[0] == 403
    assert server.step([result(0)], {"Host": "[::1]:80"})[0] == 200
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"SECRET / HTTP/1.1\r\n\r\n")
        assert b" 400 " in connection.recv(100)


def test_a_port_in_use_gives_one_line(server, domain):
    command = ["serve", domain, "--port", str(server.port)]
    variables = os.environ | {"XDG_STATE_HOME": str(domain.parent)}
    done = subprocess.run([*PROGRAM, *command], capture_output=True, env=variables)
    assert done.stderr.endswith(b"address already in use\n")
    assert done.stderr.count(b"\n") == 1


def test_a_token_guards_all_but_health(guarded):
    for headers in None, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer \xff"}:
        assert guarded.step([result(0)], headers)[0] == 401
    assert guarded.ask("/metrics")[0] == 401
    assert guarded.ask("/healthz")[0] == guarded.ask("/readyz")[0] == 200
    assert guarded.step([result(0)], TOKEN)[0] == 200
    metrics = guarded.ask("/metrics", headers=TOKEN)[1].decode()
    assert 'belieftrack_http_refused_total{code="401"} 4.0' in metrics
    assert "belieftrack_http_step_seconds_count 0.0" not in metrics


@pytest.mark.parametrize(
    ("options", "variables", "message"),
    [
        (["--host", "0.0.0.0"], {}, "needs a token"),
        (["--host", ""], {}, "needs a token"),
        ([], {"BELIEFTRACK_TOKEN": " "}, "token is empty"),
        ([], {"BELIEFTRACK_STATE_KEY": "short"}, "32 characters"),
        ([], dict.fromkeys(["BELIEFTRACK_STATE_KEY", "BELIEFTRACK_TOKEN"], "k" * 32), "differ"),
    ],
)
def test_unsafe_settings_are_refused(tmp_path, options, variables, message):
    # Not a usable domain, so nothing could listen even if the check were missing.
    (empty := tmp_path / "domain.toml").touch()
    outcome = CliRunner().invoke(main, ["serve", str(empty), *options], env=variables)
    assert (outcome.exit_code, message in outcome.output) == (1, True)
