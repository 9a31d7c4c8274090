"""Events in Schema Registry's framing: a zero byte, a four-byte schema id, then JSON or Avro."""

from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from time import monotonic
from typing import Any

import orjson

from belieftrack.errors import BeliefTrackError, EventError
from belieftrack.limits import MAX_EVENT_BYTES
from belieftrack.messages import encode

_HEADER_BYTES = 5
_REFUSAL_SECONDS = 1
_SCHEMA_NOT_FOUND = 40403
_TIMEOUT_SECONDS = 2


class RegistryUnavailableError(BeliefTrackError):
    """The registry gave no usable answer. The event may be good, so try it again."""


def is_framed(value: bytes) -> bool:
    return value[:1] == b"\0"


@dataclass
class Registry:
    """A Schema Registry. Without a `url` it still reads framed JSON."""

    url: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None

    def __post_init__(self) -> None:
        if self.url and (not self.url.startswith(("http://", "https://")) or "@" in self.url):
            raise BeliefTrackError(
                "--registry-url starts with http:// or https://, and holds no user or password"
            )
        self._avro_schemas: dict[int, Any] = {}
        self._refusal = -1, 0.0, ""  # the last schema refused, until when, and why

    def unframe(self, value: bytes) -> bytes:
        """A record's value as plain JSON, for `decode_event`.

        The first Avro event of each schema blocks while the schema is fetched.
        """
        if not is_framed(value) or len(value) > MAX_EVENT_BYTES:
            return value
        payload = value[_HEADER_BYTES:]
        # In Avro this byte is -62, which no length, union branch or turn number can be.
        if payload[:1] in (b"{", b""):
            return payload
        schema_id = int.from_bytes(value[1:_HEADER_BYTES])
        if schema_id not in self._avro_schemas:
            self._avro_schemas[schema_id] = self._fetch_unless_refused(schema_id)
        schema = self._avro_schemas[schema_id]
        return payload if schema is None else _avro_to_json(payload, schema, schema_id)

    def check(self) -> None:
        try:
            self._client.get_subjects()
        except Exception as error:
            raise self._unavailable(error) from None

    def _fetch_unless_refused(self, schema_id: int) -> Any:
        """A producer with a wrong id must not cost the worker a request for every event."""
        refused, until, cause = self._refusal
        if schema_id == refused and monotonic() < until:
            raise EventError(cause)
        try:
            return self._fetch(schema_id)
        except EventError as error:
            self._refusal = schema_id, monotonic() + _REFUSAL_SECONDS, str(error)
            raise

    def _fetch(self, schema_id: int) -> Any:
        """The parsed Avro schema, or None for a JSON schema."""
        from fastavro import parse_schema

        if not self.url:
            raise EventError("Event is framed but is not JSON, and Avro needs --registry-url")
        try:
            schema = self._client.get_schema(schema_id)
            texts = self._with_references(schema)
        except Exception as error:
            # Only the registry's own word condemns an event: a proxy's 404 does not.
            if getattr(error, "error_code", None) == _SCHEMA_NOT_FOUND:
                raise EventError(f"Schema {schema_id} is not in the registry") from None
            raise self._unavailable(error) from None
        if schema.schema_type == "JSON":
            return None
        named: dict[str, Any] = {}
        try:
            return [parse_schema(orjson.loads(text), named) for text in texts][-1]
        except Exception:
            raise EventError(f"Schema {schema_id} is neither JSON Schema nor Avro") from None

    def _with_references(self, schema: Any) -> list[str]:
        """The texts of a schema and of those it refers to, each after the ones it needs."""
        texts = []
        for reference in schema.references or ():
            version = self._client.get_version(reference.subject, reference.version)
            texts += self._with_references(version.schema)
        return list(dict.fromkeys([*texts, schema.schema_str]))

    def _unavailable(self, error: Exception) -> RegistryUnavailableError:
        status = getattr(error, "http_status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        return RegistryUnavailableError(
            f"The registry at {self.url} gave no usable answer ({cause}). "
            "Check that it is running, and the --registry options"
        )

    @cached_property
    def _client(self) -> Any:
        from confluent_kafka.schema_registry import SchemaRegistryClient

        settings = {"url": self.url, "timeout": _TIMEOUT_SECONDS, "max.retries": 0}
        if self.username:
            settings["basic.auth.user.info"] = f"{self.username}:{self.password or ''}"
        if self.ca_file:
            settings["ssl.ca.location"] = str(self.ca_file)
        return SchemaRegistryClient(settings)


def _avro_to_json(payload: bytes, schema: Any, schema_id: int) -> bytes:
    from fastavro import schemaless_reader

    try:
        return encode(_without_nulls(schemaless_reader(BytesIO(payload), schema)))
    except Exception:
        # fastavro raises many kinds of error, and some of them quote the data.
        raise EventError(f"Event does not match its Avro schema, {schema_id}") from None


def _without_nulls(value: Any) -> Any:
    """Avro writes an absent field as null. Only a label's null `listing` has a meaning."""
    if isinstance(value, dict):
        return {
            name: _without_nulls(item)
            for name, item in value.items()
            if item is not None or name == "listing"
        }
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
