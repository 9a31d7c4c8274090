"""Checks of a set-up. They change nothing in Kafka, and each finding says how to mend it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from belieftrack import BeliefTrackError, Domain, Model, Tracker
from belieftrack_worker.cluster.connection import ClusterError, Connection
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.cluster.topics import Topics, check_rights, create_topics, describe_topics


@dataclass(frozen=True)
class Finding:
    """A failure stops a worker. With a warning it runs, at the risk that the text states."""

    level: Literal["ok", "warn", "fail"]
    subject: str
    text: str


def check_files(domain_file: Path | None, model_file: Path | None) -> Iterator[Finding]:
    try:
        model = Model.load(model_file) if model_file else None
        of_model = Finding(
            "ok", "model", f"Version {model.fingerprint}" if model else "The default"
        )
    except BeliefTrackError as error:
        model = None
        of_model = Finding("fail", "model", f"{error}. `belieftrack train` writes a model file")
    try:
        if domain_file:
            # Only a tracker opens the language file and the partition class.
            yield from _describe_domain(Tracker(Domain.load(domain_file), model).domain)
    except BeliefTrackError as error:
        yield Finding("fail", "domain", str(error))
    yield of_model


def _describe_domain(domain: Domain) -> Iterator[Finding]:
    spec, directory = domain.spec, domain.directory
    rows = "no directory" if directory is None else f"{directory.listings:,} listings"
    yield Finding("ok", "domain", f"Slots {', '.join(spec.slots)}; {rows}")
    if spec.directory is None or directory is None:
        return
    if not spec.directory.id:
        yield Finding(
            "warn",
            "domain",
            "Listings are known by row number, which changes when the file does. "
            "Set `id` in [directory] to a column of stable ids",
        )
    if not spec.directory.unlisted:
        yield Finding(
            "warn",
            "domain",
            "A caller who is in no row will be taken for someone who is. "
            "Set `unlisted` in [directory] above 0",
        )
    for slot in directory.slots:
        if directory.shares(slot, [""])[0] > 0.5:
            text = f"Slot `{slot}` is empty in most rows. Check its `column`"
            yield Finding("warn", "domain", text)


def check_kafka(connection: Connection, topics: Topics, partitions: int) -> Iterator[Finding]:
    subject = "broker"
    try:
        with connection.admin() as admin:
            brokers = len(admin.describe_cluster()["brokers"])
            text = f"{connection.brokers} over {connection.protocol}; cluster of {brokers}"
            yield Finding("ok", subject, text)
            if connection.protocol == "SASL_PLAINTEXT":
                yield Finding("warn", subject, "The login is not encrypted. Drop --no-tls")
            subject = "permissions"
            existing = describe_topics(admin, list(topics.settings))
            yield from _check_topics(admin, topics, existing, partitions)
            yield from _check_durability(admin, topics, existing, brokers)
            check_rights(admin, topics)
            yield Finding("ok", subject, "This user may do all that a worker does")
    except ClusterError as error:
        yield Finding("fail", subject, str(error))


def _check_topics(
    admin: Any, topics: Topics, existing: dict[str, Any], partitions: int
) -> Iterator[Finding]:
    counts = {name: len(topic["partitions"]) for name, topic in existing.items()}
    missing = {name: value for name, value in topics.settings.items() if name not in existing}
    try:
        partitions = topics.shared_partition_count(counts) or partitions
        if missing:
            create_topics(admin, missing, partitions, dry_run=True)
        state = f"The worker will create {', '.join(missing)}" if missing else "All exist"
        yield Finding("ok", "topics", f"{state}; {partitions} partitions")
    except ClusterError as error:
        yield Finding("fail", "topics", str(error))


def _check_durability(
    admin: Any, topics: Topics, existing: dict[str, Any], brokers: int
) -> Iterator[Finding]:
    from kafka.admin import ConfigResource, ConfigResourceType

    for name, topic in existing.items():
        if brokers > 1 and min(len(part["replica_nodes"]) for part in topic["partitions"]) == 1:
            text = f"{name} has one replica, so losing a broker loses events. Reassign it to more"
            yield Finding("warn", "topics", text)
        resource = ConfigResource(ConfigResourceType.TOPIC, name)
        described = admin.describe_configs([resource], config_filter="all")["topic"][name]
        # Without the right to describe configs, there is nothing to judge.
        settings = {key: entry["value"] for key, entry in described.items()}
        policy, wanted = settings.get("cleanup.policy"), topics.settings[name]["cleanup.policy"]
        if policy and ("compact" in policy) != ("compact" in wanted):
            risk = (
                "keeps every old state" if "compact" in wanted else "drops a call's earlier turns"
            )
            yield Finding("warn", "topics", f"{name} {risk}. Set cleanup.policy={wanted}")
        elif policy == "delete" and settings["retention.ms"] == "-1":
            yield Finding(
                "warn", "topics", f"{name} keeps callers' data for ever. Set retention.ms"
            )


def check_registry(registry: Registry) -> Iterator[Finding]:
    if registry.url:
        try:
            registry.check()
            yield Finding("ok", "registry", registry.url)
        except BeliefTrackError as error:
            yield Finding("fail", "registry", str(error))
