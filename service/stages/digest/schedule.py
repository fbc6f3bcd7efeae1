"""When a digest is due, and what time it covers. Pure."""

from datetime import date, datetime, time, timedelta, tzinfo

from service.config.digests import DigestSettings


def window(digest: DigestSettings, day: date, zone: tzinfo) -> tuple[float, float]:
    """By the wall clock, so that days join up across a change to or from summer time."""
    anchor = datetime.combine(day, time.fromisoformat(digest.at), zone)
    return (anchor - timedelta(hours=digest.window_hours)).timestamp(), anchor.timestamp()


def last_due(digest: DigestSettings, now: datetime) -> date:
    assert now.tzinfo
    _, anchor = window(digest, now.date(), now.tzinfo)
    return now.date() - timedelta(days=now.timestamp() < anchor)
