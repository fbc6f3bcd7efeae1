"""Bounds the requests to each host, and charges a fetch only for the time that its site takes."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_REQUESTS_PER_HOST = 6
_TICK_SECONDS = 0.25


class Turns:
    """One fetch's turns, by the monotonic time `until`. Waiting for one stops its clock.

    The clock counts ticks of the event loop, so it also slows while the loop is held up.
    """

    def __init__(
        self, slots: dict[str, asyncio.Semaphore], seconds: float, until: float, waited: float
    ) -> None:
        """`slots` are by host, and shared by all fetches."""
        self._slots = slots
        self._seconds = self._all_seconds = seconds
        self._until = until
        self._since = time.monotonic() - waited
        self._is_waiting = False

    @property
    def was_crowded_out(self) -> bool:
        """Its own time is not used up, and it has waited for longer than its site has taken."""
        taken = self._all_seconds - self._seconds
        return self._seconds > 0 and time.monotonic() - self._since > 2 * taken

    @property
    def seconds_left(self) -> float:
        return min(self._seconds, self._until - time.monotonic())

    @asynccontextmanager
    async def timed(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` when no time is left."""
        async with asyncio.timeout(None) as timeout:
            clock = asyncio.create_task(self._run_down(timeout))
            try:
                yield
            finally:
                clock.cancel()

    @asynccontextmanager
    async def at(self, host: str) -> AsyncIterator[None]:
        self._is_waiting = True
        async with self._slots.setdefault(host, asyncio.Semaphore(_REQUESTS_PER_HOST)):
            self._is_waiting = False
            yield

    async def _run_down(self, timeout: asyncio.Timeout) -> None:
        while (tick := min(_TICK_SECONDS, self.seconds_left)) > 0:
            was_waiting = self._is_waiting
            await asyncio.sleep(tick)
            if not (was_waiting or self._is_waiting):
                self._seconds -= tick
        timeout.reschedule(0)
