"""The topics of one deployment: their names, their settings, and making those that are missing."""

import re
from dataclasses import dataclass
from typing import Any

from belieftrack_worker.cluster.connection import ClusterError, Connection

DEFAULT_PARTITIONS = 12

_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS
# Kafka deletes whole segments, so one that is never closed would outlast its retention.
EVENT_SETTINGS = {"cleanup.policy": "delete", "retention.ms": 7 * _DAY_MS, "segment.ms": _DAY_MS}
CHANGELOG_SETTINGS = {
    "cleanup.policy": "compact",
    "segment.ms": _HOUR_MS,
    "segment.bytes": 128 * 1024 * 1024,
    "max.compaction.lag.ms": _DAY_MS,
    "delete.retention.ms": _DAY_MS,
}


@dataclass(frozen=True)
class Topics:
    prefix: str = "dialog"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,200}", self.prefix):
            raise ClusterError("A prefix is 1 to 200 letters, digits, dots, hyphens or underscores")

    @property
    def group(self) -> str:
        return self.prefix

    @property
    def system_actions(self) -> str:
        return f"{self.prefix}.system-actions"

    @property
    def asr_results(self) -> str:
        return f"{self.prefix}.asr-results"

    @property
    def beliefs(self) -> str:
        return f"{self.prefix}.beliefs"

    @property
    def dead_letters(self) -> str:
        return f"{self.prefix}.dead-letters"

    @property
    def changelog(self) -> str:
        return f"{self.prefix}.state-changelog"

    @property
    def inputs(self) -> tuple[str, str]:
        return self.system_actions, self.asr_results

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """Every topic, with the settings that we create it with."""
        events = dict.fromkeys((*self.inputs, self.beliefs, self.dead_letters), EVENT_SETTINGS)
        return {**events, self.changelog: CHANGELOG_SETTINGS}

    def shared_partition_count(self, counts: dict[str, int]) -> int | None:
        """A dialog's events and its state share a partition number, so their topics must agree."""
        found = {name: counts[name] for name in (*self.inputs, self.changelog) if name in counts}
        if len(set(found.values())) > 1:
            listed = ", ".join(f"{name} has {count}" for name, count in found.items())
            raise ClusterError(f"These topics need equal partition counts: {listed}")
        return next(iter(found.values()), None)


def prepare_topics(
    connection: Connection, topics: Topics, partitions: int = DEFAULT_PARTITIONS
) -> dict[str, int]:
    """Create the missing topics, and return every topic's partition count.

    Topics that exist are left as they are, and their count overrides `partitions`.
    """
    with connection.admin() as admin:
        counts = partition_counts(admin, list(topics.settings))
        partitions = topics.shared_partition_count(counts) or partitions
        missing = {name: value for name, value in topics.settings.items() if name not in counts}
        if missing:
            create_topics(admin, missing, partitions)
            admin.wait_for_topics(missing, timeout_ms=60_000)
            counts = partition_counts(admin, list(topics.settings))
            topics.shared_partition_count(counts)
        return counts


def describe_topics(admin: Any, names: list[str]) -> dict[str, dict[str, Any]]:
    """Kafka's metadata for those of the topics that exist."""
    from kafka.errors import TopicAuthorizationFailedError

    described = admin.describe_topics(names)
    denied = TopicAuthorizationFailedError.errno
    if hidden := sorted(topic["name"] for topic in described if topic["error_code"] == denied):
        raise ClusterError(f"This user may not use {', '.join(hidden)}. Grant it Read and Write")
    return {topic["name"]: topic for topic in described if topic["partitions"]}


def partition_counts(admin: Any, names: list[str]) -> dict[str, int]:
    return {name: len(topic["partitions"]) for name, topic in describe_topics(admin, names).items()}


def create_topics(
    admin: Any, settings: dict[str, dict[str, Any]], partitions: int, dry_run: bool = False
) -> None:
    """Create topics with the cluster's default replication factor."""
    from kafka import errors

    request = {
        name: {"num_partitions": partitions, "configs": {k: str(v) for k, v in configs.items()}}
        for name, configs in settings.items()
    }
    results = admin.create_topics(request, validate_only=dry_run, raise_errors=False)["topics"]
    # Workers that start together race to create the same topics.
    harmless = (0, errors.TopicAlreadyExistsError.errno)
    if failed := [result for result in results if result["error_code"] not in harmless]:
        names = ", ".join(sorted(result["name"] for result in failed))
        cause = failed[0]["error_message"] or errors.for_code(failed[0]["error_code"]).__name__
        raise ClusterError(
            f"Cannot create {names} ({cause.rstrip('.')}). "
            f"Create them with {partitions} partitions, or grant this user Create"
        )
