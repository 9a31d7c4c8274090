"""What a worker learns of its topics when it starts, and the folder that mirrors them."""

import fcntl
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import KafkaError

from belieftrack.errors import BeliefTrackError
from belieftrack_worker.cluster.topics import Topics, describe_topics, prepare_topics
from belieftrack_worker.streaming.settings import Settings

_DEFAULT_MESSAGE_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Layout:
    topics: Topics
    counts: dict[str, int]  # of partitions
    changelog_id: str
    dead_letter_bytes: int

    @property
    def partitions(self) -> int:
        """Of each input, and of the changelog."""
        return self.counts[self.topics.changelog]


def read_layout(settings: Settings) -> Layout:
    topics = settings.topics
    counts = prepare_topics(settings.connection, topics, settings.partitions)
    with settings.connection.admin() as admin:
        changelog = describe_topics(admin, [topics.changelog])[topics.changelog]
        limit = _message_limit(admin, topics.dead_letters)
    return Layout(topics, counts, str(changelog.get("topic_id")), limit)


def _message_limit(admin: Any, topic: str) -> int:
    """Kafka's default, for a user who may not read the topic's settings."""
    name = "max.message.bytes"
    with suppress(KafkaError, KeyError):
        resource = ConfigResource(ConfigResourceType.TOPIC, topic, [name])
        found = admin.describe_configs([resource], config_filter="all")
        return int(found["topic"][topic][name]["value"])
    return _DEFAULT_MESSAGE_BYTES


def claim_folder(data_dir: Path, layout: Layout) -> Path:
    """The first numbered folder that no running worker holds, so workers can share `data_dir`.

    State is kept under the changelog's id, and is never mistaken for that of a topic made anew.
    """
    try:
        for number in count():
            home = data_dir / f"{layout.topics.prefix}-{number}"
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(home, os.O_RDONLY)
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            os.close(lock)
        folder = home / f"changelog-{layout.changelog_id}"
        for stale in set(home.glob("changelog-*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise BeliefTrackError(f"Cannot use --data-dir {data_dir}: {error.strerror}") from None
    return folder
