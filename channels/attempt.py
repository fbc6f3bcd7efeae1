"""One send through a blocking library, bounded by wall clock."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from channels.channel import NotSent, Permit, SendError, unanswered, unreachable


class Attempt:
    """A socket's timeout starts again with every byte, so the send gets a thread of its own."""

    def __init__(self, whom: str, fix: str, permit: Permit) -> None:
        self._whom = whom
        self._fix = fix
        self._permit = permit
        self._lock = threading.Lock()
        self._has_left = False
        self._is_over = False
        self._outcome: Future[None] = Future()

    def run(self, send: Callable[[], None], seconds: float) -> None:
        """`send` calls `leave` just before the message does. Raises only `SendError`."""
        threading.Thread(target=self._work, args=(send,), daemon=True).start()
        try:
            return self._outcome.result(seconds)
        except SendError:
            raise
        except Exception as fault:  # its text may hold an address with a token, so it is not told
            cause = "timed out" if isinstance(fault, TimeoutError) else type(fault).__name__
        with self._lock:
            self._is_over = True
        if self._has_left:
            raise unanswered(self._whom, cause)
        raise unreachable(self._whom, cause, self._fix)

    def leave(self) -> None:
        """Raises `NotSent` if it is too late, so a thread that was given up on sends nothing."""
        is_permitted = self._permit()
        with self._lock:
            if self._is_over or not is_permitted:
                raise NotSent("the pass ended before the message was sent")
            self._has_left = True

    def _work(self, send: Callable[[], None]) -> None:
        try:
            send()
        except Exception as fault:
            self._outcome.set_exception(fault)
        else:
            self._outcome.set_result(None)
