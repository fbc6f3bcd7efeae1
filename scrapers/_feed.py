"""RSS, Atom, RDF and JSON Feed."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from scrapers._dates import read_date
from scrapers._errors import ScrapeError, TooManyEntries
from scrapers._item import Item
from scrapers._links import clean_link
from scrapers._page import Page
from scrapers._scraper import Scraper
from scrapers._text import html_to_text, one_line
from scrapers._xml import without_entities

_STAND_IN_TITLE_LENGTH = 80
_ENTRY = re.compile(rb"<(?:item|entry)[\s/>]")


class NotAFeed(ScrapeError):
    def __init__(self, page: Page) -> None:
        super().__init__("this is not a feed, and it leads to none")
        self.page = page


def parse(page: Page) -> Iterator[Item]:
    return _json_feed(page) if page.is_json else _xml_feed(page)


def _xml_feed(page: Page) -> Iterator[Item]:
    document = without_entities(page.body, page.content_type)
    # Counted first, because parsing that many would take long.
    if len(_ENTRY.findall(document)) > page.max_entries:
        raise TooManyEntries(page.max_entries)
    feed = feedparser.parse(
        io.BytesIO(document),  # bare bytes would be tried as a file name
        response_headers={"content-type": "application/xml; charset=utf-8"},
        # Seven times faster, and only the text is kept anyway.
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") or (feed.bozo and not feed.entries and not feed.feed):
        raise NotAFeed(page)
    for entry in feed.entries:
        text = _text(entry.get("summary_detail") or next(iter(entry.get("content", [])), None))
        title = entry.get("title_detail")
        # RSS titles are text, whatever they look like; only Atom can declare markup.
        is_atom = feed.version.startswith("atom")
        headline = _text(title) if is_atom else html.unescape(entry.get("title", ""))
        # A saved feed has no address of its own to resolve links against.
        link = _link(entry) if page.url else clean_link(_link(entry), feed.feed.get("link", ""))
        yield Item(
            title=_title(headline, text, link),
            url=link,
            description=text,
            category=next((tag.term for tag in entry.get("tags", ())), ""),
            guid=entry.get("id", ""),
            published=read_date(entry.get("published") or dict(entry).get("updated"), page),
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


def _json_feed(page: Page) -> Iterator[Item]:
    feed = page.json()
    if not isinstance(feed, dict) or "jsonfeed.org" not in str(feed.get("version")):
        raise NotAFeed(page)
    for entry in feed["items"]:
        text = entry.get("summary") or entry.get("content_text")
        text = text or html_to_text(entry.get("content_html") or "")
        link = entry.get("url") or entry.get("external_url") or ""
        yield Item(
            title=_title(str(entry.get("title") or ""), text, link),
            url=link,
            description=text,
            guid=str(entry.get("id") or ""),
            published=read_date(entry.get("date_published") or entry.get("date_modified"), page),
        )


SCRAPER = Scraper(parse=parse, subscription=True)
