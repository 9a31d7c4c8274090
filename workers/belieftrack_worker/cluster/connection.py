"""How to reach Kafka: the brokers, TLS and SASL, for kafka-python, aiokafka and Faust alike."""

import asyncio
import logging
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from belieftrack.errors import BeliefTrackError

MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


class ClusterError(BeliefTrackError):
    """Kafka cannot be reached, or refuses what was asked of it."""


@dataclass(frozen=True)
class Connection:
    """`brokers` is HOST:PORT, or several with commas. `timeout` is the wait for a first answer."""

    brokers: str
    tls: bool | None = None
    tls_ca_file: Path | None = None
    tls_cert_file: Path | None = None
    tls_key_file: Path | None = None
    tls_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: str = "SCRAM-SHA-512"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    timeout: float = 10

    def __post_init__(self) -> None:
        if (self.sasl_username is None) != (self.sasl_password is None):
            raise ClusterError("SASL needs both --sasl-username and --sasl-password-file")
        if self.tls_key_file and not self.tls_cert_file:
            raise ClusterError("--tls-key-file needs --tls-cert-file")
        if self.tls is False and (self.tls_ca_file or self.tls_cert_file):
            raise ClusterError("--no-tls cannot be used with a certificate")

    @cached_property
    def servers(self) -> list[str]:
        servers = self.brokers.replace(",", " ").replace(";", " ").split()
        for server in servers or [""]:
            host, _, port = server.rpartition(":")
            if not host or "/" in host or not (port.isdecimal() and 0 < int(port) < 65536):
                raise ClusterError(f"A broker is written HOST:PORT, not {server!r}")
        return servers

    @cached_property
    def ssl_context(self) -> ssl.SSLContext | None:
        """A password implies TLS, so it goes unencrypted only when `tls` is False."""
        implied = self.tls_ca_file or self.tls_cert_file or self.sasl_username
        if not (implied if self.tls is None else self.tls):
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca_file)
        except OSError as error:
            raise ClusterError(f"{self.tls_ca_file} holds no PEM certificate: {error}") from None
        if self.tls_cert_file:
            try:
                # With no password at all, OpenSSL would prompt for one.
                password = self.tls_key_password or ""
                context.load_cert_chain(self.tls_cert_file, self.tls_key_file, password)
            except OSError:
                raise ClusterError(
                    f"Cannot load {self.tls_cert_file} with its key: both must be PEM and belong "
                    "together, and an encrypted key needs --tls-key-password-file"
                ) from None
        return context

    @property
    def protocol(self) -> str:
        return ("SASL_" if self.sasl_username else "") + (
            "SSL" if self.ssl_context else "PLAINTEXT"
        )

    def client_arguments(self) -> dict[str, Any]:
        """For any client of kafka-python or aiokafka."""
        return {"bootstrap_servers": self.servers, **self._security()}

    def faust_arguments(self) -> dict[str, Any]:
        """For `faust.App`."""
        import faust

        credentials: Any = None
        if self.sasl_username:
            credentials = faust.SASLCredentials(
                username=self.sasl_username,
                password=self.sasl_password,
                mechanism=self.sasl_mechanism,
                ssl_context=self.ssl_context,
            )
        elif self.ssl_context:
            credentials = faust.SSLCredentials(self.ssl_context)
        urls = [f"kafka://{server}" for server in self.servers]
        return {"broker": urls, "broker_credentials": credentials}

    @contextmanager
    def admin(self) -> Iterator[Any]:
        """kafka-python's admin client. Any fault inside the block becomes a `ClusterError`."""
        from kafka import KafkaAdminClient
        from kafka.errors import KafkaError

        self.check()
        try:
            with KafkaAdminClient(**self.client_arguments()) as admin:
                yield admin
        except KafkaError as error:
            raise ClusterError(
                f"Kafka at {self.brokers} let us in, but then failed with {error}. "
                "Check that its advertised listeners can be reached from here"
            ) from None

    def check(self) -> None:
        """Log in to one broker, or say in one line why not. Call it outside any event loop.

        The clients retry a failed login until they time out, and then give no cause.
        """
        from aiokafka import errors

        deadline = time.monotonic() + self.timeout
        logging.getLogger("aiokafka").addHandler(logging.NullHandler())
        while True:
            for server in self.servers:
                try:
                    return asyncio.run(self._log_in(server))
                except ssl.SSLCertVerificationError as error:
                    raise ClusterError(
                        f"The certificate of Kafka at {server} is not trusted: "
                        f"{error.verify_message.rstrip('.')}. Check --tls-ca-file and --brokers"
                    ) from None
                except errors.UnsupportedSaslMechanismError:
                    raise ClusterError(
                        f"Kafka at {server} does not offer {self.sasl_mechanism}. "
                        "Check --sasl-mechanism"
                    ) from None
                except errors.SaslAuthenticationFailed:
                    raise ClusterError(
                        f"Kafka at {server} refused the password of {self.sasl_username!r}. "
                        "Check --sasl-username and --sasl-password-file"
                    ) from None
                except (OSError, errors.KafkaError) as error:
                    cause = self._cause(error)
            if time.monotonic() > deadline:
                raise ClusterError(f"Cannot reach Kafka at {self.brokers}: {cause}")
            time.sleep(0.5)

    async def _log_in(self, server: str) -> None:
        from aiokafka.conn import create_conn
        from aiokafka.protocol.metadata import MetadataRequest

        host, _, port = server.rpartition(":")
        wait = int(self.timeout * 1000)
        link = await create_conn(
            host.strip("[]"), int(port), request_timeout_ms=wait, **self._security()
        )
        try:
            await link.send(MetadataRequest([]))
        finally:
            link.close()

    def _cause(self, error: Exception) -> str:
        if isinstance(error, ConnectionRefusedError):
            return "connection refused. Check --brokers, and that Kafka is running"
        if isinstance(error, TimeoutError):
            return f"no answer in {self.timeout:g} s. Check --brokers and the network"
        if isinstance(error, socket.gaierror):
            return "unknown host. Check --brokers"
        return f"the connection over {self.protocol} was closed. Check the TLS and SASL options"

    def _security(self) -> dict[str, Any]:
        security = {"security_protocol": self.protocol, "ssl_context": self.ssl_context}
        if not self.sasl_username:
            return security
        return security | {
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }
