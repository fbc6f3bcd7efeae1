"""One send through a blocking library, bounded by wall clock."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from channels.channel import NotSent, Permit, SendError, unanswered, unreachable

Result = TypeVar("Result")


def in_background(function: Callable[[], Result]) -> Future[Result]:
    """On a daemon, unlike an executor's work, so that a call which hangs holds up no exit."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function())
        except Exception as fault:
            outcome.set_exception(fault)

    threading.Thread(target=work, daemon=True).start()
    return outcome


class Door:
    """Knows whether anything has left, and lets nothing leave once it is shut."""

    def __init__(self, permit: Permit) -> None:
        self._permit = permit
        self._lock = threading.Lock()
        self._has_left = False
        self._is_shut = False

    def permit(self) -> bool:
        is_permitted = self._permit()
        with self._lock:
            is_permitted = is_permitted and not self._is_shut
            self._has_left |= is_permitted
        return is_permitted

    def shut(self) -> bool:
        """Whether anything has left."""
        with self._lock:
            self._is_shut = True
        return self._has_left


class Attempt:
    """A socket's timeout starts again with every byte, so the send gets a thread of its own."""

    def __init__(self, whom: str, fix: str, permit: Permit) -> None:
        self._whom = whom
        self._fix = fix
        self._door = Door(permit)

    def run(self, send: Callable[[], None], seconds: float) -> None:
        """`send` calls `leave` just before the message does. Raises only `SendError`."""
        try:
            return in_background(send).result(seconds)
        except SendError:
            raise
        except Exception as fault:  # its text may hold an address with a token, so it is not told
            cause = "timed out" if isinstance(fault, TimeoutError) else type(fault).__name__
        if self._door.shut():
            raise unanswered(self._whom, cause)
        raise unreachable(self._whom, cause, self._fix)

    def leave(self) -> None:
        """Raises `NotSent` if it is too late, so a thread that was given up on sends nothing."""
        if not self._door.permit():
            raise NotSent("the pass ended before the message was sent")
