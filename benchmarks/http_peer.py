"""What one would write in place of `belieftrack serve`: FastAPI and uvicorn on the same step.

Its state is neither encrypted nor authenticated, and it keeps no metrics.
"""

import sys
from base64 import b64decode, b64encode
from typing import Any

import msgspec
import uvicorn
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

from belieftrack import Event, Tracker, decode_state, encode, encode_state


class Body(BaseModel):
    events: list[dict[str, Any]]
    state: str | None = None


class TunedBody(msgspec.Struct):
    events: list[Event]
    state: bytes | None = None


def application(tracker):
    app, decoder = FastAPI(), msgspec.json.Decoder(TunedBody)

    def apply(events, stored):
        state, beliefs = decode_state(stored) if stored else None, []
        for event in events:
            state, applied = tracker.step(state, event)
            beliefs += applied
        return beliefs, encode_state(state)

    @app.post("/plain")
    async def plain(body: Body) -> dict[str, Any]:
        """As FastAPI's tutorial has it: the framework parses and writes the JSON."""
        events = msgspec.convert(body.events, list[Event])
        beliefs, state = apply(events, b64decode(body.state or ""))
        return {"beliefs": msgspec.to_builtins(beliefs), "state": b64encode(state).decode()}

    @app.post("/tuned")
    async def tuned(request: Request) -> Response:
        """Bytes in and out, which gives up FastAPI's validation and its OpenAPI."""
        body = decoder.decode(await request.body())
        beliefs, state = apply(body.events, body.state)
        return Response(encode({"beliefs": beliefs, "state": state}), media_type="application/json")

    return app


if __name__ == "__main__":
    domain, port = sys.argv[1:]
    uvicorn.run(application(Tracker.load(domain)), port=int(port), access_log=False)
