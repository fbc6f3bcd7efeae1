"""RSS, Atom, RDF and JSON Feed."""

import re
from collections.abc import Iterator
from typing import Any

from scrapers.dates import read_date
from scrapers.errors import ScrapeError
from scrapers.item import Item
from scrapers.links import clean_link
from scrapers.page import Page
from scrapers.references import unescape
from scrapers.scraper import Scraper
from scrapers.syndication import parse_xml
from scrapers.text import html_to_text, one_line

_STAND_IN_TITLE_LENGTH = 80
_FEED_TAG = re.compile(r"<(\w+:)?(rss|feed|rdf)[\s/>]", re.IGNORECASE)


class NotAFeed(ScrapeError):
    def __init__(self, page: Page) -> None:
        super().__init__("this is not a feed, and it leads to none")
        self.page = page


def parse(page: Page) -> Iterator[Item]:
    return _json_feed(page) if page.is_json else _xml_feed(page)


def _xml_feed(page: Page) -> Iterator[Item]:
    if not _FEED_TAG.search(page.text):  # feedparser would take long over a large web page
        raise NotAFeed(page)
    feed = parse_xml(page)
    if not feed.get("version") or (feed.bozo and not feed.entries and not feed.feed):
        raise NotAFeed(page)
    for entry in feed.entries:
        texts = filter(None, (entry.get("summary_detail"), *entry.get("content", ())))
        text = max(map(_text, texts), key=len, default="")  # the full text needs no search
        title = entry.get("title_detail")
        # RSS titles are text, whatever they look like; only Atom can declare markup.
        is_atom = feed.version.startswith("atom")
        headline = _text(title) if is_atom else unescape(entry.get("title", ""))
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
    if not isinstance(detail, dict):
        return ""
    text: str = detail.get("value", "")
    return html_to_text(text) if "html" in detail.get("type", "") else text


def _json_feed(page: Page) -> Iterator[Item]:
    feed = page.json()
    if not isinstance(feed, dict) or "jsonfeed.org" not in str(feed.get("version")):
        raise NotAFeed(page)
    for entry in map(_texts_of, feed["items"]):
        content = entry.get("content_text") or html_to_text(entry.get("content_html", ""))
        text = max(entry.get("summary", ""), content, key=len)
        link = entry.get("url") or entry.get("external_url", "")
        yield Item(
            title=_title(entry.get("title", ""), text, link),
            url=link,
            description=text,
            guid=entry.get("id", ""),
            published=read_date(entry.get("date_published") or entry.get("date_modified"), page),
        )


def _texts_of(entry: object) -> dict[str, str]:
    """Its texts and numbers. A field of another type counts as missing."""
    fields = entry.items() if isinstance(entry, dict) else ()
    return {name: str(value) for name, value in fields if type(value) in (str, int, float)}


SCRAPER = Scraper(parse=parse, subscription=True)
