"""Listening until stopped."""

import logging
import ssl
from collections.abc import Callable

import uvloop
from aiohttp import web

from belieftrack import BeliefTrackError


def serve(
    app: web.Application,
    host: str,
    port: int,
    tls: ssl.SSLContext | None,
    on_listening: Callable[[], None],
) -> None:
    """SIGTERM or Ctrl-C lets the requests in hand finish."""
    # aiohttp logs a malformed request by quoting it.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    try:
        web.run_app(
            app,
            host=host,
            port=port,
            ssl_context=tls,
            access_log=None,
            shutdown_timeout=5,
            print=lambda _: on_listening(),
            loop=uvloop.new_event_loop(),
        )
    except OSError as error:
        cause = str(error.strerror).rpartition(": ")[2]
        raise BeliefTrackError(f"Cannot listen on {host} port {port}: {cause}") from None
