"""The topics of one deployment: their names, their settings, and making those that are missing."""

import re
from dataclasses import dataclass
from typing import Any

from belieftrack_worker.cluster.connection import ClusterError, Connection

DEFAULT_PARTITIONS = 12

_MINUTE_MS = 60_000
_DAY_MS = 24 * 60 * _MINUTE_MS
_MEGABYTE = 1024 * 1024
# Kafka deletes and compacts only closed segments, so a quiet topic must close them by age.
_EVENTS = {"cleanup.policy": "delete", "retention.ms": 7 * _DAY_MS, "segment.ms": _DAY_MS}
# A dead letter is the largest record that an input accepts, with headers added.
_DEAD_LETTERS = {**_EVENTS, "max.message.bytes": 4 * _MEGABYTE}
_CHANGELOG = {
    **_EVENTS,
    "cleanup.policy": "compact,delete",
    "segment.ms": 10 * _MINUTE_MS,
    "segment.bytes": 64 * _MEGABYTE,
    "max.compaction.lag.ms": 60 * _MINUTE_MS,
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
        events = dict.fromkeys((*self.inputs, self.beliefs), _EVENTS)
        return {**events, self.dead_letters: _DEAD_LETTERS, self.changelog: _CHANGELOG}

    @property
    def rights(self) -> dict[str, set[str]]:
        """What a worker does to each topic. It writes timeouts and reroutes to the inputs."""
        both = {name: {"READ", "WRITE"} for name in (*self.inputs, self.changelog)}
        return {**both, self.beliefs: {"WRITE"}, self.dead_letters: {"WRITE"}}

    def shared_partition_count(self, counts: dict[str, int]) -> int | None:
        """A dialog's events and its state share a partition number, so their topics must agree."""
        found = {name: counts[name] for name in (*self.inputs, self.changelog) if name in counts}
        if len(set(found.values())) > 1:
            listed = ", ".join(f"{name} has {count}" for name, count in found.items())
            raise ClusterError(
                f"These topics need equal partition counts: {listed}. "
                "Add partitions to the smaller ones while no call is live"
            )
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
        check_rights(admin, topics)
        return counts


def input_partitions(connection: Connection, topics: Topics) -> int:
    """The partition count of the input topics, which must exist."""
    with connection.admin() as admin:
        counts = partition_counts(admin, list(topics.inputs))
    if missing := [name for name in topics.inputs if name not in counts]:
        raise ClusterError(f"There is no topic {missing[0]}. Check --prefix, or start a worker")
    topics.shared_partition_count(counts)
    return counts[topics.asr_results]


def check_rights(admin: Any, topics: Topics) -> None:
    """Refuse now what would otherwise fail at the first timeout or dead letter."""
    from kafka.errors import GroupAuthorizationFailedError, RetriableError

    lacking = []
    for name, topic in describe_topics(admin, list(topics.rights)).items():
        lacking += _lacking(topics.rights[name], topic, f"topic {name}")
    try:
        group = admin.describe_groups([topics.group])[topics.group]
    except GroupAuthorizationFailedError:
        group = {"authorized_operations": []}
    except RetriableError:
        # A new cluster has no coordinator until a moment after the first request for one.
        group = {}
    lacking += _lacking({"READ"}, group, f"group {topics.group}")
    if lacking:
        raise ClusterError(f"This user lacks rights. Grant it {', '.join(sorted(lacking))}")


def _lacking(needed: set[str], described: dict[str, Any], resource: str) -> list[str]:
    granted = described.get("authorized_operations")
    # None is a broker that does not say.
    rights = set() if granted is None else needed - set(granted)
    return [f"{right.title()} on {resource}" for right in rights]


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
