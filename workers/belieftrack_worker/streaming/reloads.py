"""Taking up a new directory or model while the old one serves."""

import asyncio
import logging
import os
import sys
from importlib.metadata import version as release
from pathlib import Path
from typing import NamedTuple

from belieftrack import BeliefTrackError, Tracker
from belieftrack_worker import metrics

log = logging.getLogger(__name__)


class Version(NamedTuple):
    """A tracker, and the fingerprints that go in its beliefs' headers."""

    tracker: Tracker
    directory: bytes
    model: bytes


class Reloader:
    def __init__(self, domain: Path, model: Path | None) -> None:
        self._domain, self._model = domain, model
        self._loaded = self._stamp()
        self._serve(Tracker.load(domain, model))

    def _stamp(self) -> object:
        return None

    async def watch(self, interval: float) -> None:
        await asyncio.Event().wait()

    def _serve(self, tracker: Tracker) -> None:
        directory = tracker.domain.directory
        names = {
            "directory": directory.fingerprint if directory else "none",
            "model": tracker.model.fingerprint,
        }
        self.version = Version(tracker, *(name.encode() for name in names.values()))
        metrics.VERSIONS.labels = {"release": release("belieftrack"), **names}
        metrics.DIRECTORY_ROWS.set(len(directory) if directory else 0)
        log.info("Serving directory %(directory)s and model %(model)s", names)
