"""Time a turn over HTTP, beside FastAPI on the same step, and beside the step with no HTTP.

One client on loopback sends a turn a request, with the state from the last response, and waits for
each answer. Every round plays the same calls through each server, and the median round is shown.
"""

import os
import re
import socket
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import orjson
from msgspec.structs import replace

from belieftrack import Tracker, encode
from belieftrack.messages import AsrResult
from belieftrack.offline.simulate import Noise, Script, write_domain
from belieftrack_worker.processes import Child, free_port
from benchmarks.turn_time import SEED, calls, median_round, time_command, time_replay

ROWS, DIALOGS, ROUNDS = (10_000, 300_000), 250, 3
COPIES = 4  # of the calls for `replay`, so that its start-up does not drown them
INPUTS = {
    "5 parses": Noise(length=5),
    "100 parses": Noise(length=100),
    "5 texts": Noise(length=5, text=True),
    "100 texts": Noise(length=100, text=True),
}


def post(connection, path, body):
    """A bare client, since a library's would take longer than the server."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    head, _, answer = connection.recv(1 << 16).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200"), head
    length = int(re.search(rb"(?i)content-length: (\d+)", head)[1])
    while len(answer) < length:
        answer += connection.recv(1 << 16)
    return answer


def time_server(port, path, results):
    """Microseconds for each turn, and the beliefs."""
    times, beliefs, state = [], [], None
    with socket.create_connection(("127.0.0.1", port)) as connection:
        for result in results:
            body = encode({"events": [result], "state": state if result.turn else None})
            start = perf_counter()
            answer = post(connection, path, body)
            times.append(perf_counter() - start)
            response = orjson.loads(answer)
            state = response["state"]
            beliefs += response["beliefs"]
    return np.array(times) * 1e6, beliefs


def start(stack, folder, *arguments):
    port, log = free_port(), folder / "servers.log"
    variables = os.environ | {"XDG_STATE_HOME": str(folder)}
    child = Child([sys.executable, "-m", *arguments, str(port)], log, variables)
    stack.callback(child.stop)
    while child.running:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return port
        sleep(0.2)
    raise RuntimeError(log.read_text())


def compare(domain, stack):
    tracker = Tracker.load(domain)
    ours = start(stack, domain.parent, "belieftrack_worker", "serve", domain, "--port")
    peer = start(stack, domain.parent, "benchmarks.http_peer", domain)
    servers = [(ours, "/v1/step"), (peer, "/plain"), (peer, "/tuned")]
    for name, noise in INPUTS.items():
        events = calls(tracker, DIALOGS, noise, Script(one_event=True))
        results = [event for event in events if isinstance(event, AsrResult)]
        rounds = []
        for _ in range(ROUNDS):
            times, beliefs = zip(*(time_server(*each, results) for each in servers), strict=True)
            assert beliefs[0] == beliefs[1] == beliefs[2]
            rounds.append([time_replay(tracker, results), *times])
        alone, serve, plain, tuned = map(median_round, zip(*rounds, strict=True))
        many = [replace(r, dialog_id=f"{n} {r.dialog_id}") for n in range(COPIES) for r in results]
        command = (time_command(domain, many) - time_command(domain, [])) / len(many) * 1e6
        print(
            f"| {len(tracker.domain.directory):,} | {name} | {alone.mean():,.0f} | {command:,.0f} "
            f"| {serve.mean():,.0f} | {np.percentile(serve, 99):,.0f} "
            f"| {plain.mean():,.0f} ({plain.mean() / serve.mean():.2f}x) "
            f"| {tuned.mean():,.0f} ({tuned.mean() / serve.mean():.2f}x) |",
            flush=True,
        )


def main():
    print("Mean µs a turn, from request sent to answer received:\n")
    print(
        "| rows | list | Python | `replay` | `serve` | its p99 | FastAPI, plain | FastAPI, tuned |"
    )
    print("| ---: | --- |" + " ---: |" * 6)
    for rows in ROWS:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            compare(write_domain(Path(folder), rows, SEED), stack)


if __name__ == "__main__":
    main()
