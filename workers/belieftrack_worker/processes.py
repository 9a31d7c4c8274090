"""Child processes that cannot outlive their parent."""

import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

# The pipe on standard input closes when the parent dies, even by SIGKILL. A subshell waits for
# that and then kills the child's own process group.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null'


class Child:
    """A program in its own session, so Ctrl-C reaches only the parent, which stops it in order."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                ["sh", "-c", _TETHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
                env=env,
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def stop(self, grace: float = 30) -> None:
        """Ask it to stop, and kill it after `grace` seconds."""
        with self.process:
            try:
                self.process.terminate()
                self.process.wait(grace)
            except subprocess.TimeoutExpired:
                pass
            finally:
                self.process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
