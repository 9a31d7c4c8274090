"""A stand-in on loopback for the part of Schema Registry's REST API that clients use."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from confluent_kafka.schema_registry import SchemaRegistryClient, topic_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext


def _record(name, **fields):
    fields = [{"name": key, "type": kind} for key, kind in fields.items()]
    return {"type": "record", "name": name, "fields": fields}


def _array(items):
    return {"type": "array", "items": items}


ACT = _record(
    "Act",
    act="string",
    slots=["null", _array("string")],
    values=["null", {"type": "map", "values": "string"}],
)
CONTEXT = _record(
    "Context",
    caller_id=["null", "string"],
    claimed=["null", "string"],
    known=["null", {"type": "map", "values": "string"}],
    now=["null", "string"],
)
EVENT = _record(
    "Event",
    type="string",
    dialog_id="string",
    turn=["null", "int"],
    listing=["null", "string"],
    system=["null", _array(ACT)],
    nbest=["null", _array(_record("Hypothesis", text="string", score=["null", "double"]))],
    interpretations=["null", _array(_record("Parse", acts=_array("Act"), p="double"))],
    context=["null", CONTEXT],
)


class MockRegistry(ThreadingHTTPServer):
    """While `outage` is an HTTP status, every request gets it."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.schemas, self.subjects, self.requests = [], {}, []
        self.outage = None
        self.client = SchemaRegistryClient({"url": self.url})
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def avro(self, event, schema=None):
        """The event as Confluent's own serializer writes it."""
        settings = {"subject.name.strategy": topic_subject_name_strategy}
        serialize = AvroSerializer(self.client, schema or json.dumps(EVENT), conf=settings)
        return serialize(event, SerializationContext("events", MessageField.VALUE))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.schemas.append(schema)
        subject = self.path.split("/")[2]
        entry = {"subject": subject, "version": 1, "id": len(self.server.schemas), **schema}
        self.server.subjects[subject] = entry
        self.answer(200, entry)

    def do_GET(self):
        server = self.server
        server.requests.append(self.headers)
        if server.outage:
            self.answer(server.outage, {"error_code": server.outage, "message": "No"})
        elif found := re.match(r"/schemas/ids/(\d+)", self.path):
            if 0 < int(found[1]) <= len(server.schemas):
                self.answer(200, server.schemas[int(found[1]) - 1])
            else:
                self.answer(404, {"error_code": 40403, "message": "Schema not found"})
        elif found := re.match(r"/subjects/([^/]+)/versions", self.path):
            self.answer(200, server.subjects[found[1]])
        else:
            self.answer(200, list(server.subjects))

    def answer(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass
