"""The day on which a hit was published."""

import re
from contextlib import suppress
from datetime import date, tzinfo
from urllib.parse import urlsplit

from scrapers._dates import read_date
from scrapers._page import Page

# /2030/3/4/, /2030-03/04/, /2030/0304/, /t20300304_1.html, /20300304A01
_IN_PATH = re.compile(r"[/_-]t?(20\d\d)(?:[/-](\d\d?)[/-](\d\d?)|[/-]?(\d\d)/?(\d\d))(?!\d)")


def read_day(value: object, zone: tzinfo) -> date | None:
    moment = read_date(value, Page(b"", zone=zone))
    with suppress(OverflowError):
        return moment.astimezone(zone).date() if moment else None
    return None


def date_in_link(url: str) -> date | None:
    for parts in _IN_PATH.findall(urlsplit(url).path):
        with suppress(ValueError):
            return date(*(int(part) for part in parts if part))
    return None


def earliest(*days: date | None) -> date | None:
    """Of dates that disagree: a later one is mostly the day of a crawl or an edit."""
    return min(filter(None, days), default=None)
