"""Any window that someone asks to see, as they typed it. Pure."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from service.config.digests import DigestSettings

_MOST_HOURS = 31 * 24
_FIRST_YEAR = 1971
_MOMENT = re.compile(
    r"(?:(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?[T ]?)?"
    r"(?:(?P<hour>\d\d?)(?P<rest>:\d\d.*))?",
    re.ASCII,
)


def asked_window(
    digest: DigestSettings, until: str | None, hours: float | None, now: datetime
) -> tuple[float, float]:
    """By default it ends now, and is as long as the digest's own. Raises ValueError."""
    hours = digest.window_hours if hours is None else hours
    if not 0 < hours <= _MOST_HOURS:
        raise ValueError(f"--window-hours must be above 0, and at most {_MOST_HOURS} (31 days)")
    end = now if until is None else _moment(until, digest, now)
    if end.timestamp() > now.timestamp():
        shown = f"{end:%Y-%m-%d %H:%M %z}"
        raise ValueError(f"--until: {shown} is in the future; it is now {now:%Y-%m-%d %H:%M %z}")
    return end.timestamp() - hours * 3600, end.timestamp()


def _moment(typed: str, digest: DigestSettings, now: datetime) -> datetime:
    """A day alone is at the digest's `at`, and a time alone is the last such."""
    text = " ".join(unicodedata.normalize("NFKC", typed).upper().split())
    if text == "NOW":
        return now
    if text and (found := _MOMENT.fullmatch(text)):
        with suppress(ValueError):
            clock = f"{found['hour']:0>2}{found['rest']}" if found["hour"] else digest.at
            at = time.fromisoformat(clock.replace(" ", ""))
            zone = at.tzinfo or now.tzinfo
            if not found["year"]:
                today = datetime.combine(now.astimezone(zone), at, zone)
                return today - timedelta(days=today > now)
            day = date(*map(int, found.group("year", "month", "day")))
            if day.year >= _FIRST_YEAR:
                return datetime.combine(day, at, zone)
    raise ValueError(f'--until: `{typed[:50]}` is not a time; write one like "2030-03-04 08:30"')
