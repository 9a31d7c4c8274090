"""Taking up a new directory or model while the old one serves."""

import logging
import os
import subprocess
import sys
import time
from importlib.metadata import version as release
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from belieftrack import BeliefTrackError, Tracker
from belieftrack.domain import change_stamp
from belieftrack.domain.sources.files import file_stamp
from belieftrack.errors import safe_cause
from belieftrack_worker import metrics

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60
_INDEX_SECONDS = 3600  # a source that hangs must not end all reloads
_IDLE_RATIO = 20  # a stamp that makes a database work is taken less often


class Version(NamedTuple):
    """A tracker, and the fingerprints that go in its beliefs' headers."""

    tracker: Tracker
    directory: bytes
    model: bytes


class Reloader:
    """`version` is the latest one that could be loaded. Read it once for each event."""

    def __init__(self, domain: Path, model: Path | None) -> None:
        self._domain, self._model = domain, model
        self._loaded = self._stamp()
        self._serve(Tracker.load(domain, model))

    def watch(self, interval: float) -> None:
        """Look for changes from now on, in a thread."""
        # The thread that serves would wait 5 ms for this one after each system call.
        sys.setswitchinterval(0.0005)
        Thread(target=self._watch, args=(interval,), daemon=True).start()

    def _watch(self, interval: float) -> None:
        previous, refused, retry_at, pause = self._loaded, None, 0.0, interval
        while True:
            time.sleep(pause)
            began = time.monotonic()
            stamp = self._stamp()
            pause = max(interval, _IDLE_RATIO * (time.monotonic() - began))
            # A file that is still being written has another stamp each time.
            settled, previous = stamp == previous, stamp
            if stamp == self._loaded:
                metrics.RELOAD_FAILED.set(0)
            elif settled and (stamp != refused or began > retry_at):
                try:
                    self._reload(stamp)
                except Exception as error:
                    refused, retry_at = stamp, time.monotonic() + _RETRY_SECONDS
                    log.error("The old directory and model go on serving. %s", safe_cause(error))
                    metrics.RELOADS.add(1, "failed")
                    metrics.RELOAD_FAILED.set(1)

    def _stamp(self) -> object:
        """Changes whenever a file does. For one that cannot be read, it is the kind of fault."""
        try:
            return change_stamp(self._domain), self._model and file_stamp(self._model)
        except Exception as error:
            return type(error)

    def _reload(self, stamp: object) -> None:
        self._index_elsewhere()
        if self._stamp() == stamp:
            self._serve(Tracker.load(self._domain, self._model))
            self._loaded = stamp
            metrics.RELOADS.add(1, "ok")
            metrics.RELOAD_FAILED.set(0)

    def _index_elsewhere(self) -> None:
        """Replay no events in a process of low priority, which leaves every index in the cache."""
        # Without -P, a file such as csv.py in the working folder would take a module's place.
        program = [sys.executable, "-P", "-m", "belieftrack_worker"]
        model = ["--model", self._model] if self._model else []
        command = list(map(str, ["nice", *program, "replay", self._domain, os.devnull, *model]))
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_INDEX_SECONDS
        )
        if done.returncode:
            causes = [line for line in done.stderr.splitlines() if line.startswith("Error: ")]
            raise BeliefTrackError(*causes[-1:] or [f"Loading ended with status {done.returncode}"])

    def _serve(self, tracker: Tracker) -> None:
        directory = tracker.domain.directory
        names = {
            "directory": directory.fingerprint if directory else "none",
            "model": f"{tracker.model.fingerprint}-{tracker.domain.fingerprint}",
        }
        self.version = Version(tracker, *(name.encode() for name in names.values()))
        metrics.VERSIONS.labels = {"release": release("belieftrack"), **names}
        metrics.DIRECTORY_ROWS.set(directory.listings if directory else 0)
        log.info("Serving directory %(directory)s and model %(model)s", names)
