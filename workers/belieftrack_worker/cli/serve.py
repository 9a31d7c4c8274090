import os
import ssl
from pathlib import Path

import click

from belieftrack_worker.cli._options import EXISTING_FILE, domain_argument, model_option, option


@click.command()
@domain_argument
@model_option
@option("--host", default="127.0.0.1", help="Any but a loopback address needs a token.")
@option("--port", type=click.IntRange(1, 65535), default=8080)
@option(
    "--token-file",
    type=EXISTING_FILE,
    help="Holds the bearer token that clients must send. Or set BELIEFTRACK_TOKEN.",
)
@option(
    "--state-key-file",
    type=EXISTING_FILE,
    help="Holds the secret that seals state, for servers on several hosts. "
    "Or set BELIEFTRACK_STATE_KEY.",
)
@option("--https-cert-file", type=EXISTING_FILE, help="Serve HTTPS with this certificate chain.")
@option("--https-key-file", type=EXISTING_FILE, help="Its key, if in a file of its own.")
@option(
    "--reload-interval",
    type=click.FloatRange(0, min_open=True),
    default=2,
    help="Seconds between looks for a new directory or model.",
)
def command(
    domain: Path,
    model: Path | None,
    host: str,
    port: int,
    token_file: Path | None,
    state_key_file: Path | None,
    https_cert_file: Path | None,
    https_key_file: Path | None,
    reload_interval: float,
) -> None:
    """Answer each turn over HTTP, in the same request, without Kafka.

    POST a dialog's events to /v1/step. The server keeps nothing of any dialog.
    """
    from belieftrack_worker.http.app import Api, is_loopback
    from belieftrack_worker.http.sealing import MIN_KEY_LENGTH, local_secret
    from belieftrack_worker.http.server import serve
    from belieftrack_worker.reloads import Reloader

    token = _secret(token_file, "BELIEFTRACK_TOKEN")
    if token == "":
        raise click.ClickException("The token is empty")
    if token is None and not is_loopback(host):
        raise click.ClickException(
            f"Listening on {host} needs a token: give --token-file, or set BELIEFTRACK_TOKEN"
        )
    key = _secret(state_key_file, "BELIEFTRACK_STATE_KEY")
    if key is not None and (len(key) < MIN_KEY_LENGTH or key == token):
        raise click.ClickException(
            f"The state key needs {MIN_KEY_LENGTH} characters or more, and must differ from the "
            "token. `openssl rand -hex 32` makes one"
        )
    tls = _tls(https_cert_file, https_key_file)
    reloader = Reloader(domain, model)
    reloader.watch(reload_interval)
    api = Api(reloader, key or local_secret(domain), token)
    address = f"http{'s' if tls else ''}://{f'[{host}]' if ':' in host else host}:{port}"
    serve(
        api.application(),
        host,
        port,
        tls,
        lambda: click.echo(f"Listening on {address}/v1/step; see /openapi.json", err=True),
    )


def _secret(file: Path | None, variable: str) -> str | None:
    """Never an option's own value, which the process list would show."""
    try:
        secret = file.read_text("utf-8-sig") if file else os.environ.get(variable)
    except UnicodeError:
        raise click.ClickException(f"{file} must hold text") from None
    return secret and secret.strip()


def _tls(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if not certificate:
        if key:
            raise click.ClickException("--https-key-file needs --https-cert-file")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError:
        raise click.ClickException("HTTPS needs a PEM certificate and its own key") from None
    return context
