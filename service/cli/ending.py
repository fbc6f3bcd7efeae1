"""Ends the process, whatever its threads are still waiting for."""

import logging
import os
import signal
import threading
import time

# Less than the ten seconds after which Docker kills.
_GRACE_SECONDS = 8
_TIDYING_SECONDS = 0.5

_log = logging.getLogger(__name__)


def stop_on_signals(stop: threading.Event) -> None:
    """Ask for a clean stop, and soon insist. A second signal of the same kind ends it at once."""

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    def insist() -> None:
        stop.wait()
        time.sleep(_GRACE_SECONDS)
        exit_soon(1)
        _log.error("the pass did not stop within %d s; the next one takes over", _GRACE_SECONDS)

    threading.Thread(target=insist, name="stop", daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)


def exit_soon(status: int) -> None:
    """Python's own exit waits for every pool's threads, even one in a name lookup that hangs."""
    timer = threading.Timer(_TIDYING_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()
