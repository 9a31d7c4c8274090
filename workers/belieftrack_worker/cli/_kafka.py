"""The options of every command that talks to Kafka."""

from collections.abc import Callable
from dataclasses import fields
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from belieftrack_worker.cli._options import EXISTING_FILE, option
from belieftrack_worker.cluster.connection import MECHANISMS, Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import DEFAULT_PARTITIONS, Topics


def _secret(name: str, help: str) -> Any:
    """A secret is read from a file, which keeps it out of the process list and the environment."""

    def read(_context: click.Context, _option: click.Parameter, path: Path | None) -> str | None:
        try:
            return path.read_text("utf-8-sig").rstrip("\r\n") if path else None
        except UnicodeError:
            raise click.BadParameter(f"{path} is not UTF-8 text") from None

    variable = name.lstrip("-").replace("-", "_")
    return option(f"{name}-file", variable, type=EXISTING_FILE, callback=read, help=help)


_OPTIONS = [
    option("--brokers", default="127.0.0.1:9092", help="HOST:PORT, or several with commas."),
    option("--prefix", default="dialog", help="Names the topics and the consumer group."),
    option(
        "--connect-timeout",
        "timeout",
        type=click.FloatRange(0, min_open=True),
        default=10,
        help="Seconds to wait for a broker at the start.",
    ),
    option(
        "--tls/--no-tls",
        default=None,
        help="Encrypt the connection. On by default with a certificate or a password.",
    ),
    option("--tls-ca-file", type=EXISTING_FILE, help="Trust this CA in place of the system's."),
    option("--tls-cert-file", type=EXISTING_FILE, help="Our certificate, for mutual TLS."),
    option("--tls-key-file", type=EXISTING_FILE, help="Its key, if in a file of its own."),
    _secret("--tls-key-password", "Holds the password of that key."),
    option(
        "--sasl-mechanism",
        type=click.Choice(MECHANISMS, case_sensitive=False),
        default=Connection.sasl_mechanism,
    ),
    option("--sasl-username", help="Log in with SASL as this user."),
    _secret("--sasl-password", "Holds that user's password."),
    option("--registry-url", help="A Schema Registry, for events in Avro."),
    option("--registry-username", help="The user for its basic authentication."),
    _secret("--registry-password", "Holds that user's password."),
    option("--registry-ca-file", type=EXISTING_FILE, help="Trust this CA for the registry."),
]

partitions_option = option(
    "--partitions",
    type=click.IntRange(1),
    default=DEFAULT_PARTITIONS,
    help="Partitions of the topics that have to be created.",
)


def kafka_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on as `connection`, `topics` and `registry`."""

    @wraps(function)
    def gathered(*, prefix: str, **values: Any) -> None:
        connection = Connection(**{f.name: values.pop(f.name) for f in fields(Connection)})
        registry = Registry(**{f.name: values.pop(f"registry_{f.name}") for f in fields(Registry)})
        function(connection=connection, topics=Topics(prefix), registry=registry, **values)

    return reduce(lambda command, add: add(command), reversed(_OPTIONS), gathered)
