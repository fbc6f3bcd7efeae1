"""Dates as sites write them. One that cannot be read is None, never a guess."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial

from scrapers.months import month_number
from scrapers.page import Page

_HOUR = 3600
_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "UT": 0},
}
_UNIT_SECONDS = {"秒": 1, "分钟": 60, "小时": _HOUR, "天": 24 * _HOUR}
_RESPELLINGS = (
    (r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*日", r"\1-\2-\3 "),
    (r"(\d+)\s*[时点]\s*(\d+)\s*分", r"\1:\2"),
    (r"(星期|周)[一二三四五六日天],?", ""),
    (r"下午\s*([\d:]+)", r" \1 PM"),
    (r"上午\s*([\d:]+)", r" \1 AM"),
    (r"\(.*\)|^[^0-9A-Za-z]+", ""),  # a zone's long name; a label such as 发布于
    (r"(GMT|UTC)(?=[+-])", ""),  # dateutil reads GMT+8 as eight hours west
)
_DAY, _YEAR = r"(?P<day>\d\d?)\.?", r"(?P<year>\d{4})\b"
_MONTH = r"(?P<month>\d\d? ?[月월]|[^\s\d,]+(?: \d\d?| [^\s\d,]+)??)"
# After any weekday, which may look like a month: `mar., 23 janv. 2024` is a Tuesday.
_WITH_MONTH_NAME = (
    re.compile(rf"(?:\D*|[^,]*, ){_DAY} (?:de )?{_MONTH},? (?:de )?{_YEAR}"),
    re.compile(rf"(?:\D*, )?{_MONTH} {_DAY}, {_YEAR}"),
)
_TIME = re.compile(r"(?:[上下]午 ?)?\d\d?:\d\d.*?(?= Uhr| uur| h$|$)")
_LONGEST = 80
_MILLISECONDS_FROM = 1e11


def read_date(value: object, page: Page) -> datetime | None:
    """Unix seconds or milliseconds, a written date, or an age such as `7分钟前`."""
    text = str(value or "").strip()[:_LONGEST]
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            number = float(text)
            seconds = number / 1000 if number > _MILLISECONDS_FROM else number
            return datetime.fromtimestamp(seconds, UTC)
        if age := re.fullmatch(r"(\d+)\s*(秒|分钟|小时|天)前", text):
            span = timedelta(seconds=int(age[1]) * _UNIT_SECONDS[age[2]])
            return page.fetched - span if page.fetched else None
        if re.search(r"\d{4}|\d\d [A-Z][a-z]{2} \d\d ", text):  # without a year it is no date
            return _written(_in_figures(text), page.zone)
    return None


def _in_figures(text: str) -> str:
    """A date whose month has a name, in any language, with its day as in 2030-3-4."""
    text = " ".join(text.split())
    for pattern in _WITH_MONTH_NAME:
        if (found := pattern.match(text)) and (month := month_number(found["month"])):
            time = _TIME.search(text, found.end())
            rest = time[0] if time else text[found.end() :] * text.isascii()
            return f"{found['year']}-{month}-{found['day']} {rest}"
    return text


def _written(text: str, zone: tzinfo) -> datetime | None:
    from dateutil import parser

    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text)
    blank = datetime(1, 1, 1, tzinfo=zone)
    moment = parser.parse(text, default=blank, tzinfos=partial(_zone, zone))
    return moment.astimezone(UTC) if moment.year > 1970 else None


def _zone(home: tzinfo, name: str | None, offset: int | None) -> tzinfo | int:
    if offset is not None:
        return offset
    # CST is China's as well as Chicago's, so the source's own zone has the first claim.
    if name is None or name == datetime(2020, 1, 1, tzinfo=home).tzname():
        return home
    return _ZONE_HOURS[name] * _HOUR if name in _ZONE_HOURS else home
