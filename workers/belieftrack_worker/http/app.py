"""Routes, access and limits."""

import asyncio
import hmac
import logging
import traceback
from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from ipaddress import ip_address
from time import perf_counter
from urllib.parse import urlsplit

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from belieftrack import EventError, Tracker, encode
from belieftrack.errors import StateError
from belieftrack_worker.http.messages import MAX_REQUEST_BYTES, REFUSALS, Problem
from belieftrack_worker.http.metrics import HttpMetrics
from belieftrack_worker.http.sealing import Seal
from belieftrack_worker.http.service import answer
from belieftrack_worker.schemas import openapi

BODY_SECONDS = 30
_JSON = {"Content-Type": "application/json", "Cache-Control": "no-store"}
_log = logging.getLogger(__name__)

Handler = Callable[[web.Request], Awaitable[web.Response]]


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether an address, or a Host header with its port, can only mean this machine."""
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


class Api:
    """The step runs on the event loop, since it takes less time than a hand-over to a thread."""

    def __init__(self, tracker: Tracker, secret: str, token: str | None) -> None:
        self._tracker, self._seal = tracker, Seal(secret, tracker.domain.spec)
        self._token = token.encode() if token else None
        self._metrics = HttpMetrics()
        for status in REFUSALS:
            self._metrics.refused.labels(status)

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        for method, path, handler, private in [
            ("POST", "/v1/step", self._step, True),
            ("GET", "/metrics", self._expose_metrics, True),
            ("GET", "/openapi.json", self._describe, False),
            ("GET", "/healthz", self._health, False),
            ("GET", "/readyz", self._health, False),
        ]:
            app.router.add_route("*", path, partial(self._admit, method, handler, private))
        app.router.add_route("*", "/{rest:.*}", self._not_found)
        return app

    async def _admit(
        self, method: str, handler: Handler, private: bool, request: web.Request
    ) -> web.Response:
        if private and self._token:
            scheme, _, given = request.headers.get("Authorization", "").partition(" ")
            right = hmac.compare_digest(given.encode(errors="surrogateescape"), self._token)
            if not right or scheme.lower() != "bearer":
                return self._refuse(401, headers={"WWW-Authenticate": "Bearer"})
        # A web page can point its own name at 127.0.0.1, and would then read our answers.
        elif private and not is_loopback(request.headers.get("Host", "localhost")):
            return self._refuse(403)
        if request.method != method and (request.method, method) != ("HEAD", "GET"):
            return self._refuse(405, headers={"Allow": method})
        return await handler(request)

    async def _step(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            return self._refuse(413)
        try:
            # A timer would cost the usual request, whose body came with its headers.
            reading = request.read()
            body = await (
                reading if request.content.is_eof() else asyncio.wait_for(reading, BODY_SECONDS)
            )
        except web.HTTPRequestEntityTooLarge:
            return self._refuse(413)
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            return self._refuse(408)

        start = perf_counter()
        try:
            response = answer(self._tracker, self._seal, body)
            body = encode(response)
        except EventError as error:
            return self._refuse(400, str(error))
        except StateError as error:
            return self._refuse(409, str(error))
        except Exception as error:
            # Its message could hold a caller's words.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("The step failed with %s\n%s", type(error).__name__, frames)
            return self._refuse(500)
        self._metrics.seconds.observe(perf_counter() - start)
        self._metrics.turns.inc(len(response.beliefs))
        return web.Response(body=body, headers=_JSON)

    async def _expose_metrics(self, _: web.Request) -> web.Response:
        body = generate_latest(self._metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _describe(self, _: web.Request) -> web.Response:
        return web.Response(body=encode(openapi(self._tracker.domain.spec)), headers=_JSON)

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _not_found(self, _: web.Request) -> web.Response:
        return self._refuse(404)

    def _refuse(
        self, status: int, cause: str = "", headers: dict[str, str] | None = None
    ) -> web.Response:
        self._metrics.refused.labels(status).inc()
        body = encode(Problem(cause or REFUSALS[status]))
        return web.Response(status=status, body=body, headers=_JSON | (headers or {}))
