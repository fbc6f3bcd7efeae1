"""Titles that look ahead, and whether what they await has come by now."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from service.common.titles import fold
from service.editorial.classifier import is_chinese
from service.events.developments import is_reaction
from service.events.headline import reads_well
from service.store.events import Event, Mention

_AHEAD = re.compile(
    r"(?<![大名老小主猛虎麻上少干战女门])将(?![军士领帅近就])|今[晚夜]|明[日天晚早]|前瞻|预告|倒计时|在即|前夕"
    r"|\b(?:will|set to|about to|ahead of|countdown|tonight|tomorrow|what to expect)\b"
)
_SAID = re.compile(r"(?<=[:称]).*?将|\b(?:says?|vows?|warns?)\b.*?\bwill\b")
_DAYS_AHEAD = {
    0: re.compile(r"今[晚夜]|\btonight\b|今[日天][^,。]{0,8}将|将[^,。]{0,3}今[日天]"),
    1: re.compile(r"明[日天晚早]|\btomorrow\b"),
}
_DATE = re.compile(r"(\d{1,2})月(\d{1,2})日")
# What holds from a day on is still news after it.
_FROM_THEN = re.compile(r"[日天晚夜时]起|生效|[施实]行|实施|\b(?:from|starting)\b")


def looks_ahead(title: str) -> bool:
    """What someone says that they will do is news, however it turns out."""
    return _AHEAD.search(_SAID.sub("", fold(title))) is not None


def may_fulfil(mention: Mention, preview: Mention) -> bool:
    """If it is about the same thing, it tells that as done."""
    title = mention.title
    return (
        mention.moment >= preview.moment
        and not (looks_ahead(title) or is_reaction(title))
        and reads_well(title, "zh" if is_chinese(title) else "en")
    )


def without_previews(event: Event) -> Event:
    ahead = [m for m in event.mentions if event.mentions[1:] and looks_ahead(m.title)]
    first = min(ahead, key=lambda mention: mention.moment, default=None)
    done = tuple(mention for mention in event.mentions if first and may_fulfil(mention, first))
    return replace(event, mentions=done) if done else event


def is_past(mention: Mention, now: float, zone: tzinfo) -> bool:
    """It awaits a day that has ended."""
    text = fold(mention.title)
    if not _AHEAD.search(text) or _FROM_THEN.search(text):
        return False
    seen = datetime.fromtimestamp(mention.moment, zone).date()
    days = [seen + timedelta(ahead) for ahead, words in _DAYS_AHEAD.items() if words.search(text)]
    days += (day for found in _DATE.findall(text) if (day := _next(seen, *map(int, found))))
    return bool(days) and max(days) < datetime.fromtimestamp(now, zone).date()


def _next(seen: date, month: int, day: int) -> date | None:
    """Within a week, which is the longest window."""
    week = (seen + timedelta(ahead) for ahead in range(8))
    return next((near for near in week if (near.month, near.day) == (month, day)), None)
