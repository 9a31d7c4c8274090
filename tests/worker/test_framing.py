import json
import ssl
from base64 import b64encode

import pytest
import trustme
from confluent_kafka.schema_registry import Schema, SchemaReference
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import BeliefTrackError, EventError, decode_event
from belieftrack_worker.cluster.framing import Registry, RegistryUnavailableError
from belieftrack_worker.processes import free_port
from tests.worker.registry import ACT, EVENT, MockRegistry

RESULT = {
    "type": "asr_result",
    "dialog_id": "c1",
    "turn": 0,
    "system": [{"act": "request", "slots": ["last"]}],
    "nbest": [{"text": "smith", "score": 0.8}, {"text": "smythe"}],
    "interpretations": [{"acts": [{"act": "inform", "values": {"last": "Smith"}}], "p": 0.6}],
    "context": {
        "caller_id": "+16145550198",
        "known": {"a": "b"},
        "now": "2026-03-01T09:30:00-05:00",
    },
}
PLAIN = json.dumps(RESULT).encode()


@pytest.fixture
def server():
    with MockRegistry() as server:
        yield server


def frame(schema_id, payload):
    return b"\0" + schema_id.to_bytes(4) + payload


def test_json_needs_no_registry():
    assert Registry().unframe(PLAIN) is PLAIN
    assert Registry().unframe(frame(7, PLAIN)) == PLAIN


def test_json_that_starts_with_a_space_is_known_by_its_schema(server):
    schema_id = server.client.register_schema("events", Schema("{}", "JSON"))
    assert Registry(server.url).unframe(frame(schema_id, b" " + PLAIN)) == b" " + PLAIN


@pytest.mark.parametrize("event", [RESULT, {"type": "label", "dialog_id": "c1", "listing": None}])
def test_avro_gives_the_same_event_as_json(server, event):
    unframed = Registry(server.url).unframe(server.avro(event))
    assert decode_event(unframed) == decode_event(json.dumps(event))


def test_a_schema_may_refer_to_another(server):
    server.client.register_schema("act", Schema(json.dumps(ACT), "AVRO"))
    text = json.dumps(EVENT).replace(json.dumps(ACT), '"Act"')
    value = server.avro(RESULT, Schema(text, "AVRO", [SchemaReference("Act", "act", 1)]))
    assert decode_event(Registry(server.url).unframe(value)) == decode_event(PLAIN)


@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503])
def test_an_outage_does_not_condemn_an_event(server, status):
    registry, value = Registry(server.url), server.avro(RESULT)
    server.outage = status
    with pytest.raises(RegistryUnavailableError, match=f"HTTP {status}"):
        registry.unframe(value)
    server.outage = None
    assert decode_event(registry.unframe(value)) == decode_event(PLAIN)
    server.outage = status
    assert decode_event(registry.unframe(value)) == decode_event(PLAIN)


def test_a_registry_that_is_down_is_an_outage(server):
    with pytest.raises(RegistryUnavailableError, match="ConnectError"):
        Registry(f"http://127.0.0.1:{free_port()}").unframe(server.avro(RESULT))


def test_a_bad_event_is_refused_with_its_cause(server):
    registry, value = Registry(server.url), server.avro(RESULT)
    protobuf = server.client.register_schema("other", Schema('syntax = "proto3";', "PROTOBUF"))
    with pytest.raises(EventError, match="needs --registry-url"):
        Registry().unframe(value)
    with pytest.raises(EventError, match="Schema 99 is not in the registry"):
        registry.unframe(frame(99, value[5:]))
    with pytest.raises(EventError, match="does not match its Avro schema"):
        registry.unframe(value[:-9])
    with pytest.raises(EventError, match="neither JSON Schema nor Avro"):
        registry.unframe(frame(protobuf, value[5:]))


def test_damaged_avro_is_an_event_or_an_event_error(server):
    registry, value = Registry(server.url), server.avro(RESULT)

    @given(st.integers(5, len(value)), st.binary(min_size=1, max_size=12))
    @settings(derandomize=True, deadline=None, max_examples=300)
    def check(place, junk):
        try:
            outcome = decode_event(registry.unframe(value[:place] + junk + value[place + 1 :]))
        except EventError as error:
            outcome = str(error)
        assert not isinstance(outcome, str) or "smith" not in outcome.lower()

    check()


def test_the_password_is_sent_as_basic_authentication_only(server):
    Registry(server.url, "me", "secret").check()
    assert server.requests[-1]["Authorization"] == "Basic " + b64encode(b"me:secret").decode()
    with pytest.raises(BeliefTrackError, match="holds no user or password"):
        Registry(server.url.replace("//", "//me:secret@"))


def test_the_registrys_certificate_is_verified(tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with MockRegistry(tls) as server:
        with pytest.raises(RegistryUnavailableError):
            Registry(server.url).check()
        assert not server.requests
        Registry(server.url, ca_file=tmp_path / "ca.pem").check()
        assert server.requests
