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
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)

from belieftrack import EventError, encode
from belieftrack.errors import StateError
from belieftrack_worker import metrics
from belieftrack_worker.http.messages import MAX_REQUEST_BYTES, REFUSALS, Problem
from belieftrack_worker.http.sealing import Seal
from belieftrack_worker.http.service import answer
from belieftrack_worker.reloads import Reloader, Version
from belieftrack_worker.schemas import openapi
from belieftrack_worker.streaming.drift import observe_belief

BODY_SECONDS = 30
_JSON = {"Content-Type": "application/json", "Cache-Control": "no-store"}
_METRICS = metrics.Catalogue(
    [
        *(metrics.HTTP_STEP, metrics.HTTP_REFUSED, metrics.TURNS),
        *(metrics.VERSIONS, metrics.DIRECTORY_ROWS, metrics.RELOADS, metrics.RELOAD_FAILED),
        *(metrics.TOP_BELIEF, metrics.UNLISTED, metrics.ADVICE),
    ]
)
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

    def __init__(self, reloader: Reloader, secret: str, token: str | None) -> None:
        self._reloader, self._secret = reloader, secret
        self._token = token.encode() if token else None
        self._take_up(reloader.version)
        self._registry = CollectorRegistry()
        self._registry.register(_METRICS)
        ProcessCollector(registry=self._registry)

    def _take_up(self, version: Version) -> None:
        self._version, self._seal = version, Seal(self._secret, version.tracker.domain.spec)
        self._headers = _JSON | {
            "Belieftrack-Directory": version.directory.decode(),
            "Belieftrack-Model": version.model.decode(),
        }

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
                return _refuse(401, headers={"WWW-Authenticate": "Bearer"})
        # A web page can point its own name at 127.0.0.1, and would then read our answers.
        elif private and not is_loopback(request.headers.get("Host", "localhost")):
            return _refuse(403)
        if request.method != method and (request.method, method) != ("HEAD", "GET"):
            return _refuse(405, headers={"Allow": method})
        return await handler(request)

    async def _step(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            return _refuse(413)
        try:
            # A timer would cost the usual request, whose body came with its headers.
            reading = request.read()
            body = await (
                reading if request.content.is_eof() else asyncio.wait_for(reading, BODY_SECONDS)
            )
        except web.HTTPRequestEntityTooLarge:
            return _refuse(413)
        except web.RequestPayloadError:
            return _refuse(400, "The body is not in the encoding that its headers name")
        except (TimeoutError, ConnectionError):
            return _refuse(408)

        start = perf_counter()
        if self._reloader.version is not self._version:
            self._take_up(self._reloader.version)
        try:
            response = answer(self._version.tracker, self._seal, body)
            body = encode(response)
        except EventError as error:
            return _refuse(400, str(error))
        except StateError as error:
            return _refuse(409, str(error))
        except Exception as error:
            # Its message could hold a caller's words.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("The step failed with %s\n%s", type(error).__name__, frames)
            return _refuse(500)
        for belief in response.beliefs:
            observe_belief(belief)
        metrics.HTTP_STEP.observe(perf_counter() - start)
        return web.Response(body=body, headers=self._headers)

    async def _expose_metrics(self, _: web.Request) -> web.Response:
        body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _describe(self, _: web.Request) -> web.Response:
        spec = self._reloader.version.tracker.domain.spec
        return web.Response(body=encode(openapi(spec)), headers=_JSON)

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _not_found(self, _: web.Request) -> web.Response:
        return _refuse(404)


def _refuse(status: int, cause: str = "", headers: dict[str, str] | None = None) -> web.Response:
    metrics.HTTP_REFUSED.add(1, str(status))
    body = encode(Problem(cause or REFUSALS[status]))
    return web.Response(status=status, body=body, headers=_JSON | (headers or {}))
