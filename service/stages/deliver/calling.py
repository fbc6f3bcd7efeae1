"""One call into a channel. Whatever it does, the pass can stop, and knows what may have left."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from channels.attempt import Door, in_background
from channels.channel import ChannelError, NotSent, OutcomeUnknown, Permit, Unexplained

Result = TypeVar("Result")

_STOP_CHECK_SECONDS = 0.1
# For an answer that is on its way, so that a restart puts no healthy send in doubt.
_GRACE_SECONDS = 3
_BUG_TEMPLATE = "internal error: {error}"

_log = logging.getLogger(__name__)


def attended(call: Callable[[Permit], Result], permit: Permit, stop: threading.Event) -> Result:
    """Raises only `ChannelError`."""
    door = Door(permit)
    outcome = in_background(lambda: call(door.permit))
    while not (outcome.done() or stop.is_set()):
        wait([outcome], _STOP_CHECK_SECONDS)
    if not wait([outcome], _GRACE_SECONDS).done:
        if door.shut():
            raise OutcomeUnknown("the pass was stopped before an answer came")
        raise NotSent("the pass ended before the message was sent", 0)
    try:
        return outcome.result()
    except ChannelError:
        raise
    except Exception as bug:
        raise as_send_error(bug, has_left=door.shut()) from bug


def as_send_error(bug: Exception, has_left: bool = False) -> OutcomeUnknown | Unexplained:
    """The fault may be this message's, or every message's."""
    _log.error("internal error", exc_info=bug)
    error = OutcomeUnknown if has_left else Unexplained
    return error(_BUG_TEMPLATE, code="internal_error", error=repr(bug))
