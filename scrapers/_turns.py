"""Bounds the requests to each host."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from scrapers._errors import ScrapeError

_REQUESTS_PER_HOST = 6


@dataclass(frozen=True)
class Turns:
    """One fetch's turns. Waiting for one stops its clock, though not past `until`."""

    slots: dict[str, threading.Semaphore]
    """By host, shared by all fetches."""
    clock: asyncio.Timeout
    until: float

    @property
    def seconds_left(self) -> float:
        return (self.clock.when() or self.until) - time.monotonic()

    @contextmanager
    def at(self, host: str) -> Iterator[None]:
        """Blocks the event loop, which is this fetch's alone."""
        slots = self.slots.setdefault(host, threading.Semaphore(_REQUESTS_PER_HOST))
        seconds = self.seconds_left
        if not slots.acquire(timeout=min(self.until - time.monotonic(), threading.TIMEOUT_MAX)):
            raise ScrapeError("timed out behind other requests to its host")
        try:
            self.clock.reschedule(min(time.monotonic() + seconds, self.until))
            yield
        finally:
            slots.release()
