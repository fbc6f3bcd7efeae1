from datetime import tzinfo
from typing import Any
from urllib.parse import urlsplit

from scrapers.links import clean_link
from scrapers.text import one_line
from service.common.calls import CallError
from service.search.dates import date_in_link, earliest, opening_date, read_day
from service.store.evidence import Snippet

HITS_ASKED = 8
TITLE_LENGTH = 200
SNIPPET_LENGTH = 400
ARTICLE_LENGTH = 2000
# DuckDuckGo's, SearXNG's, Tavily's and Zhipu's.
_DATE_KEYS = ("date", "publishedDate", "published_date", "publish_date")


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def snippets(
    rows: Any, zone: tzinfo, text_key: str, url_key: str = "url", site_key: str = "source"
) -> list[Snippet]:
    """Clean a backend's rows, dropping those with no text or no usable link."""
    if not isinstance(rows, list):
        raise CallError("the answer holds no list of results")
    found = []
    for row in (row for row in rows if isinstance(row, dict)):
        fields = (row.get(key) for key in ("title", text_key, url_key, site_key))
        title, text, link, site = (field if isinstance(field, str) else "" for field in fields)
        if (url := clean_link(link)) and (text := one_line(text, SNIPPET_LENGTH)):
            stated = (read_day(row.get(key), zone) for key in _DATE_KEYS)
            hit = Snippet(
                title=one_line(title, TITLE_LENGTH),
                text=text,
                url=url,
                site=one_line(site, 40) or site_of(url),
                published=earliest(*stated, date_in_link(url)) or opening_date(text, zone),
            )
            found.append(hit)
    return found
