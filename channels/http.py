"""What an HTTP answer says about a send."""

from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlsplit

from channels.channel import (
    LONGEST_WAIT_SECONDS,
    NotSent,
    OutcomeUnknown,
    Rejected,
    SendError,
    Unusable,
    long_wait,
)


def refusal(whom: str, status: int, retry_after: str, now: float) -> SendError | None:
    template, wait = "{whom} answers HTTP {status}", _seconds(retry_after, now)
    said: dict[str, Any] = {"whom": whom, "status": status}
    if status in range(200, 300):
        return None
    if status < 400:
        return Unusable(template, fix="set `url` to the address that it redirects to", **said)
    if status in (401, 403, 404, 405, 407, 410):
        return Unusable(template, fix="check `url` and its credentials", **said)
    if wait == LONGEST_WAIT_SECONDS:
        return long_wait(whom)
    if wait is not None:
        template = "{whom} answers HTTP {status} and asks to wait {seconds:.0f} s"
        return NotSent(template, wait, seconds=wait, **said)
    kind = NotSent if status in (408, 429, 503) else Rejected if status < 500 else OutcomeUnknown
    return kind(template, **said)


def ping_request(url: str) -> tuple[str, str]:
    """Its method and address. Some hooks fire on any request, so it has no path and no secret."""
    parts = urlsplit(url)
    return "OPTIONS", f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/"


def require_alive(whom: str, status: int) -> None:
    """Of the answer to a ping. 501 comes from a server that only does not know the method."""
    if status >= 500 and status != 501:
        raise NotSent("{whom} answers HTTP {status}", whom=whom, status=status)


def _seconds(retry_after: str, now: float) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - now if date else int(retry_after)
        return min(max(seconds, 0), LONGEST_WAIT_SECONDS)
    return None
