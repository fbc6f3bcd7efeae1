"""RSS, Atom, RDF and JSON Feed."""

import html
import io
from calendar import timegm
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import feedparser

from scrapers._errors import ScrapeError
from scrapers._item import Item
from scrapers._page import Page
from scrapers._scraper import Scraper
from scrapers._text import html_to_text, one_line

_STAND_IN_TITLE_LENGTH = 80


def parse(page: Page) -> Iterator[Item]:
    return _json_feed(page.json()) if page.is_json else _xml_feed(page)


def _xml_feed(page: Page) -> Iterator[Item]:
    feed = feedparser.parse(
        io.BytesIO(page.body),  # bare bytes would be tried as a file name
        response_headers={"content-type": page.content_type or "application/xml"},
        # Seven times faster, and only the text is kept anyway.
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") or (feed.bozo and not feed.entries and not feed.feed):
        raise ScrapeError("this is not a feed")
    for entry in feed.entries:
        text = _text(entry.get("summary_detail") or next(iter(entry.get("content", [])), None))
        title = entry.get("title_detail")
        # RSS titles are text, whatever they look like; only Atom can declare markup.
        is_atom = feed.version.startswith("atom")
        headline = _text(title) if is_atom else html.unescape(entry.get("title", ""))
        moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        yield Item(
            title=_title(headline, text, _link(entry)),
            url=_link(entry),
            description=text,
            guid=entry.get("id", ""),
            published=datetime.fromtimestamp(timegm(moment), UTC) if moment else None,
        )


def _title(title: str, text: str, link: str) -> str:
    """Microblogs give no title, and a picture has no text either."""
    return one_line(title) or one_line(text or link, _STAND_IN_TITLE_LENGTH)


def _link(entry: Any) -> str:
    link: str = entry.get("link", "")
    # feedparser passes off any guid as the link of an entry that has none.
    return "" if entry.get("guidislink") and not link.startswith("http") else link


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return html_to_text(detail.value) if "html" in detail.type else str(detail.value)


def _json_feed(feed: Any) -> Iterator[Item]:
    if not isinstance(feed, dict) or "jsonfeed.org" not in str(feed.get("version")):
        raise ScrapeError("this is not a feed")
    for entry in feed["items"]:
        text = entry.get("summary") or entry.get("content_text")
        text = text or html_to_text(entry.get("content_html") or "")
        link = entry.get("url") or entry.get("external_url") or ""
        yield Item(
            title=_title(str(entry.get("title") or ""), text, link),
            url=link,
            description=text,
            guid=str(entry.get("id") or ""),
            published=_iso_date(entry.get("date_published") or entry.get("date_modified")),
        )


def _iso_date(text: object) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(text))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


SCRAPER = Scraper(parse=parse, subscription=True)
