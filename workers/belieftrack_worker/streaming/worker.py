"""One worker process, from its options until it is told to stop."""

import asyncio
import gc
import logging
import shutil
import signal
import time
from pathlib import Path

import uvloop

from belieftrack.errors import StateError
from belieftrack_worker import metrics
from belieftrack_worker.health import Health
from belieftrack_worker.reloads import Reloader
from belieftrack_worker.remedies import App, Stream, is_damage
from belieftrack_worker.streaming.agent import Agent
from belieftrack_worker.streaming.layout import Layout, claim_folder, read_layout
from belieftrack_worker.streaming.settings import Settings

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20
_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


def run(settings: Settings) -> None:
    Health(settings.stall_timeout).serve(settings.metrics_host, settings.metrics_port)
    layout = read_layout(settings)
    folder = claim_folder(settings.data_dir, layout)
    reloader = Reloader(settings.domain, settings.model)
    reloader.watch(settings.reload_interval)
    # The collector would walk all that is loaded by now, in the middle of some caller's turn.
    gc.freeze()
    gc.set_threshold(20_000)
    loop = uvloop.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        # Unlike `asyncio.run`, this gives the clients' tasks no last turn after a fault.
        loop.run_until_complete(_serve(settings, layout, folder, reloader))
        log.info("Stopped")
    except Exception as error:
        if not is_damage(error):
            raise
        shutil.rmtree(folder)
        raise StateError(f"{folder} was damaged. A restart rebuilds it from Kafka") from None
    finally:
        logging.disable()
        # Python drops its handlers as it exits, and a second signal would then spoil the status.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)


async def _serve(settings: Settings, layout: Layout, folder: Path, reloader: Reloader) -> None:
    app = App(
        settings.connection, settings.topics, layout.partitions, folder, settings.session_timeout
    )

    @app.agent(app.inputs)  # type: ignore[arg-type]
    async def track(stream: Stream) -> None:
        await stream.each_tenure(lambda tenure: Agent(tenure, settings, layout, reloader).work())

    stop = asyncio.Event()
    for number in _STOP_SIGNALS:
        app.loop.add_signal_handler(number, stop.set)
    metrics.PROGRESS.set(time.time())
    await app.run_until(stop, _GRACE_SECONDS)
