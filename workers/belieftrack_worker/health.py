"""/metrics, /healthz and /readyz. A thread serves them, so they answer while the loop is stuck."""

import socket
import time
from collections.abc import Iterable
from socketserver import ThreadingMixIn
from threading import Thread
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from prometheus_client import REGISTRY, make_wsgi_app

from belieftrack.errors import BeliefTrackError
from belieftrack_worker import metrics


class Health:
    """Alive means progress within `patience` seconds. Starting up counts, however long it takes."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._metrics = make_wsgi_app()

    @property
    def alive(self) -> bool:
        progress = metrics.PROGRESS.get()
        return not progress or time.time() - progress < self._patience

    def serve(self, host: str, port: int) -> None:
        try:
            _Server.address_family = socket.getaddrinfo(host, port)[0][0]
            server = _Server((host, port), _QuietHandler)
        except OSError as error:
            raise BeliefTrackError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Check --metrics-port"
            ) from None
        REGISTRY.register(metrics.CATALOGUE)
        server.set_app(self._respond)
        Thread(target=server.serve_forever, daemon=True).start()

    def _respond(self, request: dict[str, Any], start: Any) -> Iterable[bytes]:
        match request["PATH_INFO"]:
            case "/metrics":
                page: Iterable[bytes] = self._metrics(request, start)
                return page
            case "/healthz" | "/readyz" if not self.alive:
                status, text = "503 Service Unavailable", "no progress"
            case "/readyz" if not metrics.READY.get():
                status, text = "503 Service Unavailable", "joining or recovering"
            case "/healthz" | "/readyz":
                status, text = "200 OK", "ok"
            case _:
                status, text = "404 Not Found", "try /metrics, /healthz or /readyz"
        start(status, [("Content-Type", "text/plain")])
        return [f"{text}\n".encode()]


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up or falls silent is no news."""


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        pass
