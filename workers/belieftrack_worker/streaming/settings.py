from dataclasses import dataclass, field
from pathlib import Path

from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import DEFAULT_PARTITIONS, Topics


@dataclass(frozen=True)
class Settings:
    """The options of `belieftrack worker`. Times are in seconds."""

    domain: Path
    connection: Connection
    topics: Topics
    data_dir: Path
    model: Path | None = None
    registry: Registry = field(default_factory=Registry)
    partitions: int = DEFAULT_PARTITIONS
    metrics_host: str = "127.0.0.1"
    metrics_port: int = 9464
    turn_wait: float = 3
    dialog_ttl: float = 3600
    reload_interval: float = 2
    session_timeout: float = 10
    stall_timeout: float = 60
