"""The day on which a hit was published."""

import re
from contextlib import suppress
from datetime import date, tzinfo
from urllib.parse import urlsplit

from scrapers.dates import read_date
from scrapers.page import Page

# /2030/3/4/, /2030-03/04/, /2030/0304/, /t20300304_1.html, /20300304A01
_IN_PATH = re.compile(r"[/_-]t?(20\d\d)(?:[/-](\d\d?)[/-](\d\d?)|[/-]?(\d\d)/?(\d\d))(?!\d)")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_OPENING = re.compile(
    r"\W{0,2}(?:On |(?:北京|当地)时间)?((?:19|20)\d\d(?:年\d\d?月\d\d?日|[-/.]\d\d?[-/.]\d\d?)"
    rf"|(?:{_MONTH} \d\d?,?|\d\d? {_MONTH}) \d{{4}})"
    # Not the day on which something starts, or is yet to happen.
    r"(?!\d|[^，。,]{0,4}[起至前]|[^。.]*(?:将|\bwill\b))"
)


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


def opening_date(text: str, zone: tzinfo) -> date | None:
    """As in 2019年7月12日，… It dates the story, so it serves only if nothing dates the page."""
    opening = _OPENING.match(text)
    return read_day(opening[1], zone) if opening else None


def earliest(*days: date | None) -> date | None:
    """Of dates that disagree: a later one is mostly the day of a crawl or an edit."""
    return min(filter(None, days), default=None)
