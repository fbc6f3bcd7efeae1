"""What an HTTP answer says about a send."""

from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from channels.channel import NotSent, OutcomeUnknown, Rejected, SendError, Unusable

_LONGEST_WAIT_SECONDS = 86_400


def refusal(whom: str, status: int, retry_after: str, now: float) -> SendError | None:
    said, wait = f"{whom} answers HTTP {status}", _seconds(retry_after, now)
    if status in range(200, 300):
        return None
    if status < 400:
        return Unusable(f"{said}: set `url` to the address that it redirects to")
    if status in (401, 403, 404, 405, 407, 410):
        return Unusable(f"{said}: check `url` and its credentials")
    if wait is not None:
        return NotSent(f"{said} and asks to wait {wait:.0f} s", wait)
    if status in (408, 429, 503):
        return NotSent(said)
    return Rejected(said) if status < 500 else OutcomeUnknown(said)


def _seconds(retry_after: str, now: float) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - now if date else int(retry_after)
        return min(max(seconds, 0), _LONGEST_WAIT_SECONDS)
    return None
