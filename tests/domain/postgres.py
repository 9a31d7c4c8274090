"""A real PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def postgres_server():
    """Gives its address, with the password SECRET."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    initdb = next(filter(None, found), None) or pytest.skip("needs PostgreSQL's server")
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text("SECRET")
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        run("initdb", "-Ume", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale", "-N")
        options = f"-h 127.0.0.1 -p {port} -k '' -F -c DateStyle=German"
        run("pg_ctl", "-l", "log", "-o", options, "start")
        try:
            yield f"postgresql://me:SECRET@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
