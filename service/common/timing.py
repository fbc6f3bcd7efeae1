"""The clock, deadlines and pacing."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

Clock = Callable[[], float]
"""Unix seconds. Passed in everywhere, so that any day can be replayed."""

wall_clock: Clock = time.time


class OutOfTime(Exception):
    """The work did not fit in this pass. Nothing is at fault."""


@dataclass(frozen=True)
class Deadline:
    """A moment in monotonic time, which comes at once when `stop` is set."""

    at: float
    stop: threading.Event

    @property
    def remaining(self) -> float:
        return 0 if self.stop.is_set() else max(0, self.at - time.monotonic())

    def less(self, seconds: float) -> "Deadline":
        return Deadline(self.at - seconds, self.stop)

    def sleep(self, seconds: float) -> None:
        """Raises `OutOfTime`, without waiting, if no time would be left afterwards."""
        if max(seconds, 0) >= self.remaining or (seconds > 0 and self.stop.wait(seconds)):
            raise OutOfTime


class Pacer:
    """Spaces out calls from any number of threads."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._next = 0.0
        self._lock = threading.Lock()

    def wait(self, deadline: Deadline) -> None:
        with self._lock:
            deadline.sleep(self._next - time.monotonic())
            self._next = time.monotonic() + self._seconds
