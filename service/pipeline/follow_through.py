"""Sees an operator's action through now, instead of at the next trigger."""

import logging
import threading
import time

from service.context.view import open_view
from service.operator.actions import catch_up
from service.operator.progress import is_pass_owed
from service.pipeline.execution import Busy, PassRequest
from service.pipeline.runner import Runner
from service.store.protocol import StoreError

_POLL_SECONDS = 0.5

_log = logging.getLogger(__name__)


def follow_through(runner: Runner, is_queued: bool, sends: bool) -> None:
    """Returns at once. If a pass is in the way, a thread waits for its end."""
    if is_queued or (sends and not _send(runner)):
        threading.Thread(target=_after_the_pass, args=(runner, sends), daemon=True).start()


def _after_the_pass(runner: Runner, sends: bool) -> None:
    settings = runner.services.settings
    end = time.monotonic() + settings.pass_seconds + settings.lease_seconds
    try:
        runner.wait()
        catch_up(runner.services)
        # The pass may be another process's, whose end only the store tells.
        while sends and not _send(runner) and time.monotonic() < end:
            if runner.stop.wait(_POLL_SECONDS):
                return
    except StoreError as error:
        _log.warning("an action waits for the next pass: %s", runner.services.redact(str(error)))


def _send(runner: Runner) -> bool:
    """Whether there is nothing more to do."""
    try:
        if is_pass_owed(open_view(runner.services)):
            runner.start(PassRequest())
    except Busy:
        return False
    return True
