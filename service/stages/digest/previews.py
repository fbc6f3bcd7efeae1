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
    r"|\b(?:will|ahead of|countdown|tonight|tomorrow|what to expect)\b"
    r"|\b(?:set|about|due|expected|poised|scheduled|prepares?) to\b"
    r"|\bto (?:announce|decide|hold|launch|meet|open|release|unveil|visit|vote)\b"
)
_SAID = re.compile(r"(?<=[:称]).*?将|\b(?:says?|vows?|warns?)\b.*?\bwill\b")
_NAME = re.compile("《.*?》")
# Tonight may be over already, as in 今晚发射成功.
_TONIGHT = re.compile(r"今[晚夜]|\btonight\b")
_DONE = re.compile(
    r"已|成功|失败|发生|突发|宣布|\b(?:\w{3,}ed|dead|die[sd]|won|was|were)\b(?! to\b)"
)
_CLOCK = r"(?:[上中下]午|凌晨|[早晚][上间]?|[\d:点时分半])*"
# To drop news is worse than to keep a preview, so the day must be that of what is awaited.
_AWAITED = rf"{{0}}(?={_CLOCK}[即或]?将)|将[于在]?{{0}}"
_SCHEDULED = "公布|揭晓|举[行办]|开[幕播赛售]|播出|发射|通车|上[演映]|迎|对阵|来袭|看点"
_DAYS_AHEAD = {
    0: re.compile(
        _AWAITED.format("今[日天晚夜]") + rf"|今[晚夜]{_CLOCK}(?:{_SCHEDULED})|\btonight\b"
    ),
    1: re.compile(r"明[日天晚早]|\btomorrow\b"),
}
_DATE = re.compile(_AWAITED.format(r"\d{1,2}月\d{1,2}日"))
# What holds from a day on is still news after it.
_FROM_THEN = re.compile(r"[日天晚夜时]起|生效|[施实]行|实施|\b(?:from|starting)\b")


def looks_ahead(title: str) -> bool:
    """What someone says that they will do is news, however it turns out."""
    return _AHEAD.search(_SAID.sub("", _wording(title))) is not None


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
    text = _wording(mention.title)
    if not _AHEAD.search(text) or _FROM_THEN.search(text):
        return False
    seen = datetime.fromtimestamp(mention.moment, zone).date()
    days = [seen + timedelta(ahead) for ahead, words in _DAYS_AHEAD.items() if words.search(text)]
    dates = (map(int, re.findall(r"\d+", found)) for found in _DATE.findall(text))
    days += filter(None, (_next(seen, month, day) for month, day in dates))
    return bool(days) and max(days) < datetime.fromtimestamp(now, zone).date()


def _wording(title: str) -> str:
    """Without the words that only seem to look ahead."""
    text = _NAME.sub("", fold(title))
    return _TONIGHT.sub("", text) if _DONE.search(text) else text


def _next(seen: date, month: int, day: int) -> date | None:
    """Within a week, which is the longest window."""
    week = (seen + timedelta(ahead) for ahead in range(8))
    return next((near for near in week if (near.month, near.day) == (month, day)), None)
