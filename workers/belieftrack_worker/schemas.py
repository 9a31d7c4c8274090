"""JSON Schema, AsyncAPI and OpenAPI, generated from the message types."""

import re
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

import msgspec
import orjson

from belieftrack.domain import DomainSpec
from belieftrack.messages import (
    AsrResult,
    Belief,
    DialogEnd,
    Event,
    Label,
    SystemAction,
    TurnTimeout,
)
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.http.messages import REFUSALS, Problem, StepRequest, StepResponse

Json = dict[str, Any]

_COMPONENT = "#/components/schemas/{name}"


def documents() -> dict[str, bytes]:
    """The content of schemas/, by file name."""
    contents = {
        "event.schema.json": _json_schema("Event", Event),
        "belief.schema.json": _json_schema("Belief", Belief),
        "asyncapi.json": asyncapi(),
        "openapi.json": openapi(),
    }
    style = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    return {name: orjson.dumps(content, option=style) for name, content in contents.items()}


def asyncapi() -> Json:
    topics = Topics()
    channels: dict[str, tuple[str, str, list[type]]] = {
        topics.system_actions: (
            "receive",
            "What the system said, the end of a call, and labels.",
            [SystemAction, DialogEnd, Label, TurnTimeout],
        ),
        topics.asr_results: ("receive", "What the recogniser heard.", [AsrResult, TurnTimeout]),
        topics.beliefs: ("send", "A belief for each turn applied.", [Belief]),
        topics.dead_letters: ("send", "The events that were refused.", []),
    }
    key = {"kafka": {"key": {"type": "string", "description": "The dialog id, in UTF-8."}}}
    messages: Json = {
        kind.__name__: {"payload": _reference(kind.__name__), "bindings": key}
        for _, _, kinds in channels.values()
        for kind in kinds
    }
    messages["Belief"]["headers"] = _headers(
        directory="The fingerprint of the directory, or `none`.",
        model="The fingerprints of the model and of the domain file, joined by a hyphen.",
        event_time_ms="The timestamp of the record that completed the turn.",
        step_us="The time that the step took.",
    )
    messages["DeadLetter"] = {
        "description": "A refused event's own key and bytes.",
        "headers": _headers(
            cause="Why it was refused.",
            origin="Where it was: TOPIC:PARTITION:OFFSET.",
            original_bytes="Its size, only if it had to be cut to fit this topic.",
        ),
        "contentType": "application/octet-stream",
        "payload": {"type": "string", "format": "binary"},
    }
    return {
        "asyncapi": "3.0.0",
        "info": _info("The worker's topics. `--prefix` replaces `dialog` in their names."),
        "defaultContentType": "application/json",
        "servers": {"local": {"host": "127.0.0.1:9092", "protocol": "kafka"}},
        "channels": {
            topic: {
                "address": topic,
                "description": description,
                "messages": {
                    name: {"$ref": f"#/components/messages/{name}"}
                    for name in [kind.__name__ for kind in kinds] or ["DeadLetter"]
                },
            }
            for topic, (_, description, kinds) in channels.items()
        },
        "operations": {
            f"{action}.{topic}": {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
            for topic, (action, _, _) in channels.items()
        },
        "components": {"messages": messages, "schemas": _components([Event, Belief])[1]},
    }


def openapi(spec: DomainSpec | None = None) -> Json:
    """With a domain, it names the slots, so that an agent can use it as a tool's description."""
    (event, *_), schemas = _components([Event, StepRequest, StepResponse, Problem])
    description = "Apply a dialog's events, and get its beliefs and the advice on what to do next."
    if spec:
        slots = ", ".join(f"`{name}` ({slot.type})" for name, slot in spec.slots.items())
        description += f" The slots are {slots}."
    step = {
        "operationId": "step",
        "summary": "Track a turn",
        "description": description,
        "requestBody": {"required": True, **_body("StepRequest")},
        "responses": {
            "200": {"description": "All the events were applied", **_body("StepResponse")},
            **{
                str(status): {"description": cause, **_body("Problem")}
                for status, cause in REFUSALS.items()
            },
        },
    }
    return {
        "openapi": "3.1.0",
        "info": _info("The server keeps nothing of a dialog between requests."),
        "security": [{"token": []}, {}],
        "paths": {
            "/v1/step": {"post": step},
            "/metrics": _get("metrics", "Metrics in Prometheus's text format"),
            "/healthz": _get("health", "The server is alive", security=[]),
            "/readyz": _get("ready", "The server is ready", security=[]),
        },
        "components": {
            "schemas": {"Event": event, **schemas},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json_schema(title: str, kind: Any) -> Json:
    (root,), definitions = _components([kind], "#/$defs/{name}")
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "title": title, **root, "$defs": definitions}


def _components(kinds: list[Any], template: str = _COMPONENT) -> tuple[list[Json], Json]:
    roots, definitions = msgspec.json.schema_components(kinds, ref_template=template)
    return _portable(list(roots)), _portable(definitions)


def _portable(schema: Any) -> Any:
    """Without `discriminator`, which each standard defines differently, and with plain prose."""
    if isinstance(schema, list):
        return [_portable(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: _portable(part) for key, part in schema.items() if key != "discriminator"}
    if isinstance(text := kept.get("description"), str):
        kept["description"] = re.sub(r"(?<!\n)\n(?!\n)", " ", cleandoc(text))
    return kept


def _info(description: str) -> Json:
    return {"title": "belieftrack", "version": version("belieftrack"), "description": description}


def _headers(**meanings: str) -> Json:
    fields = {name: {"type": "string", "description": text} for name, text in meanings.items()}
    return {"type": "object", "properties": fields}


def _reference(name: str) -> Json:
    return {"$ref": _COMPONENT.format(name=name)}


def _body(name: str) -> Json:
    return {"content": {"application/json": {"schema": _reference(name)}}}


def _get(name: str, description: str, **more: Any) -> Json:
    response = {"description": description, "content": {"text/plain": {}}}
    return {"get": {"operationId": name, "responses": {"200": response}, **more}}
