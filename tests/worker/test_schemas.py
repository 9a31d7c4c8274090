import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator, Draft202012Validator
from openapi_spec_validator import validate

from belieftrack import EventError, Tracker, decode_event, encode, replay
from belieftrack.offline.simulate import Noise, generate_domain, simulate
from belieftrack_worker.schemas import documents

SCHEMAS = Path(__file__).parents[2] / "schemas"


def load(name):
    return json.loads((SCHEMAS / name).read_bytes())


def validator(name):
    Draft202012Validator.check_schema(load(name))
    return Draft202012Validator(load(name))


def test_the_files_match_the_message_types():
    stored = {path.name: load(path.name) for path in SCHEMAS.glob("*.json")}
    generated = {name: json.loads(content) for name, content in documents().items()}
    assert stored == generated, "Run `belieftrack schemas`"


def test_openapi_is_valid():
    validate(load("openapi.json"))


def test_every_reference_in_asyncapi_resolves():
    document = load("asyncapi.json")
    for reference in re.findall(r'"\$ref": "#/([^"]+)"', json.dumps(document)):
        target = document
        for key in reference.split("/"):
            target = target[key]
    for schema in document["components"]["schemas"].values():
        Draft7Validator.check_schema(schema)


def test_real_events_and_beliefs_fit_their_schemas():
    domain = generate_domain(200)
    events = list(simulate(domain, 2, noise=Noise(length=3)))
    beliefs = list(replay(Tracker(domain), events))
    assert beliefs
    for name, messages in ("event.schema.json", events), ("belief.schema.json", beliefs):
        schema = validator(name)
        for message in messages:
            schema.validate(json.loads(encode(message)))


@pytest.mark.parametrize(
    ("fields", "valid"),
    [
        ({"extra": 1}, True),
        ({"nbest": [{"text": "a", "score": None}]}, True),
        ({"vendor": "vosk", "raw": {"text": "a"}}, True),
        ({"type": "other"}, False),
        ({"turn": -1}, False),
        ({"dialog_id": ""}, False),
        ({"nbest": [{"score": 1}]}, False),
        ({"system": [{"act": "affirm"}]}, False),
        ({"interpretations": [{"acts": [], "p": -0.1}]}, False),
    ],
)
def test_the_schema_and_the_decoder_agree(fields, valid):
    event = {"type": "asr_result", "dialog_id": "c", "turn": 0} | fields
    assert validator("event.schema.json").is_valid(event) == valid
    if valid:
        assert decode_event(json.dumps(event)).turn == 0
    else:
        with pytest.raises(EventError):
            decode_event(json.dumps(event))
