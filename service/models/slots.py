"""Whose turn it is at a model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from service.common.timing import Deadline, OutOfTime


class Slots:
    """Calls go in the order that they came, but optional ones after all others."""

    def __init__(self, free: int) -> None:
        self._free = free
        self._waiting: set[tuple[bool, int]] = set()
        self._arrivals = count()
        self._change = threading.Condition()

    @contextmanager
    def turn(self, deadline: Deadline, is_optional: bool) -> Iterator[None]:
        """Raises `OutOfTime`."""
        with self._change:
            self._waiting.add(place := (is_optional, next(self._arrivals)))
            has_turn = self._change.wait_for(
                lambda: self._free and place == min(self._waiting), deadline.remaining
            )
            self._waiting.remove(place)
            self._change.notify_all()
            if not has_turn:
                raise OutOfTime
            self._free -= 1
        try:
            yield
        finally:
            with self._change:
                self._free += 1
                self._change.notify_all()
