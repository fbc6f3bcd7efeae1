"""What an HTTP answer says about a send."""

from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable

_LONGEST_WAIT_SECONDS = 86_400


def refusal(whom: str, status: int, retry_after: str, now: float) -> SendError | None:
    template, wait = "{whom} answers HTTP {status}", _seconds(retry_after, now)
    said: dict[str, Any] = {"whom": whom, "status": status}
    if status in range(200, 300):
        return None
    if status < 400:
        return Unusable(template, fix="set `url` to the address that it redirects to", **said)
    if status in (401, 403, 404, 405, 407, 410):
        return Unusable(template, fix="check `url` and its credentials", **said)
    if wait is not None:
        template = "{whom} answers HTTP {status} and asks to wait {seconds:.0f} s"
        return NotSent(template, wait, seconds=wait, **said)
    kind = NotSent if status in (408, 429, 503) else Rejected if status < 500 else OutcomeUnknown
    return kind(template, **said)


def _seconds(retry_after: str, now: float) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - now if date else int(retry_after)
        return min(max(seconds, 0), _LONGEST_WAIT_SECONDS)
    return None
