"""Sends the notices that a route owes, and says which to try again."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from channels.channel import OutcomeUnknown, Rejected, SendError, Unexplained
from service.common.reasons import Reason, about
from service.stages.alert.routes import Route
from service.stages.alert.state import Notice

NOTICES_KEPT = 20
_PROMPT_TRIES = 2
_LONGEST_REST_HOURS = 24


def send_owed(
    name: str,
    route: Route,
    owed: Iterable[Notice],
    now: float,
    complain: Callable[[Reason], None],
    *,
    has_news: bool,
    is_up: bool = False,
) -> Iterator[Notice]:
    """Send in order until one fails, and give each as it stands then.

    `is_up` says that posts have just gone the same way.
    """
    is_failing = False
    for notice in owed:
        rests = is_resting(notice, now) and not (has_news or is_up)
        if is_failing or rests or name not in notice.routes:
            yield notice
            continue
        done = replace(notice, routes=tuple(other for other in notice.routes if other != name))
        try:
            route(notice.headline, notice.detail, *notice.buttons)
        except SendError as error:
            complain(about(f"alerts.{name}", error))
            is_failing = not isinstance(error, Rejected)
            if isinstance(error, Unexplained):  # the chat may be at fault, so it is not dropped
                yield _rested(notice, now)
            elif isinstance(error, OutcomeUnknown):
                # While posts go through, two tries will have arrived, and only the answers not.
                is_enough = is_up and notice.doubtful_sends + 1 >= _PROMPT_TRIES
                yield done if is_enough else _rested(notice, now)
            else:
                yield notice if is_failing else done
        else:
            yield done


def is_resting(notice: Notice, now: float) -> bool:
    """A rest with more than its length left shows that the clock went back, and is over."""
    return now < notice.not_before <= now + _rest_seconds(notice.doubtful_sends)


def _rested(notice: Notice, now: float) -> Notice:
    """It may have arrived, or the route may be down: so it is tried again, ever more rarely."""
    sends = notice.doubtful_sends + 1
    return replace(notice, doubtful_sends=sends, not_before=now + _rest_seconds(sends))


def _rest_seconds(sends: int) -> int:
    if sends < _PROMPT_TRIES:
        return 0
    return 3600 * min(1 << min(sends - _PROMPT_TRIES, 10), _LONGEST_REST_HOURS)
