"""A TCP relay on loopback that can be made slow."""

import asyncio
import time
from contextlib import suppress
from threading import Thread


class Link:
    """Passes bytes between `port` and `target`, `delay` seconds late in each direction."""

    def __init__(self, target):
        self.delay, self._target = 0, target
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._relay, "127.0.0.1", 0)
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self._relays = set()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        for writer in list(self._relays):
            writer.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _relay(self, reader, writer):
        self._relays.add(writer)
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        self._relays.remove(writer)
        writer.close()

    async def _carry(self, reader, writer):
        parcels = asyncio.Queue()

        async def deliver():
            while parcel := await parcels.get():
                await asyncio.sleep(parcel[0] - time.monotonic())
                if not writer.is_closing():
                    writer.write(parcel[1])
            writer.close()

        courier = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                parcels.put_nowait((time.monotonic() + self.delay, data))
        parcels.put_nowait(None)
        await courier
