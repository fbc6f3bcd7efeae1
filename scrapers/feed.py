"""RSS, Atom, RDF and JSON Feed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from scrapers.article import with_text
from scrapers.boilerplate import Entry, own_words
from scrapers.counts import heat_of, points_of, with_counts
from scrapers.dates import read_date
from scrapers.errors import NotAFeed
from scrapers.headings import heading_text
from scrapers.item import Item
from scrapers.links import clean_link
from scrapers.newest import newest
from scrapers.page import Page
from scrapers.roundups import parts_of
from scrapers.scraper import Lookup, Scraper
from scrapers.syndication import parse_xml
from scrapers.text import Paragraph, html_paragraphs, one_line, plain_paragraphs

_STAND_IN_TITLE_LENGTH = 80
_FEED_TAG = re.compile(r"<(\w+:)?(rss|feed|rdf)[\s/>]", re.IGNORECASE)


def parse(page: Page) -> Iterator[Item]:
    return without_boilerplate(entries(page), page)


def entries(page: Page) -> Iterator[tuple[Item, Entry]]:
    """Each item, still without a description, and what that is made from."""
    return _json_feed(page) if page.is_json else _xml_feed(page)


def without_boilerplate(found: Iterable[tuple[Item, Entry]], page: Page) -> Iterator[Item]:
    pairs = [(with_counts(item, entry.paragraphs), entry) for item, entry in found]
    pairs = [(with_text(i, e.paragraphs) if page._keeps_texts else i, e) for i, e in pairs]
    bodies = [entry for _, entry in pairs]
    for (item, _), text, parts in zip(pairs, own_words(bodies), parts_of(bodies), strict=True):
        yield replace(item, description=text, _parts=parts)


def _xml_feed(page: Page) -> Iterator[tuple[Item, Entry]]:
    if not _FEED_TAG.search(page.text):  # feedparser would take long over a large web page
        raise NotAFeed
    feed = parse_xml(page)
    if not feed.get("version") or (feed.bozo and not feed.entries and not feed.feed):
        raise NotAFeed
    for entry in feed.entries:
        texts = filter(None, (entry.get("summary_detail"), *entry.get("content", ())))
        text = _longest(map(_paragraphs, texts))
        title = entry.get("title_detail")
        # Only Atom can declare markup.
        is_atom = feed.version.startswith("atom")
        headline = _joined(_paragraphs(title)) if is_atom else heading_text(entry.get("title", ""))
        # A saved feed has no address of its own to resolve links against.
        link = _link(entry) if page.url else clean_link(_link(entry), feed.feed.get("link", ""))
        item = Item(
            title=_title(headline, text, link),
            url=link,
            category=next((tag.term for tag in entry.get("tags", ())), ""),
            guid=entry.get("id", ""),
            published=read_date(entry.get("published") or dict(entry).get("updated"), page),
            heat=heat_of(entry),
            points=points_of(entry),
        )
        yield item, Entry(item.title, link, text, feed.feed.get("title", ""))


def _title(title: str, text: list[Paragraph], link: str) -> str:
    """Microblogs give no title, and a picture has no text either."""
    return one_line(title) or one_line(_joined(text) or link, _STAND_IN_TITLE_LENGTH)


def _link(entry: Any) -> str:
    link: str = entry.get("link", "")
    # feedparser passes off any guid as the link of an entry that has none.
    if link and (link.startswith("http") or not entry.get("guidislink")):
        return link
    files = (*entry.get("enclosures", ()), *entry.get("media_content", ()))
    return next(filter(None, (file.get("href") or file.get("url") for file in files)), "")


def _paragraphs(detail: Any) -> list[Paragraph]:
    if not isinstance(detail, dict):
        return []
    text: str = detail.get("value", "")
    return html_paragraphs(text) if "html" in detail.get("type", "") else plain_paragraphs(text)


def _longest(texts: Iterable[list[Paragraph]]) -> list[Paragraph]:
    """The full text needs no search."""
    return max(texts, key=lambda text: len(_joined(text)), default=[])


def _joined(text: list[Paragraph]) -> str:
    return " ".join(paragraph.text for paragraph in text)


def _json_feed(page: Page) -> Iterator[tuple[Item, Entry]]:
    feed = page.json()
    if not isinstance(feed, dict) or "jsonfeed.org" not in str(feed.get("version")):
        raise NotAFeed
    for row in newest(feed["items"], lambda row: _date(_texts_of(row), page), page.max_entries):
        entry = _texts_of(row)
        summary, plain = (plain_paragraphs(entry.get(k, "")) for k in ("summary", "content_text"))
        text = _longest((summary, plain or html_paragraphs(entry.get("content_html", ""))))
        link = entry.get("url") or entry.get("external_url") or _attachment(row)
        item = Item(
            title=_title(entry.get("title", ""), text, link),
            url=link,
            guid=entry.get("id", ""),
            published=_date(entry, page),
        )
        yield item, Entry(item.title, link, text, str(feed.get("title", "")))


def _date(entry: dict[str, str], page: Page) -> datetime | None:
    return read_date(entry.get("date_published") or entry.get("date_modified"), page)


def _attachment(entry: object) -> str:
    files = entry.get("attachments") if isinstance(entry, dict) else None
    return _texts_of(files[0]).get("url", "") if files and isinstance(files, list) else ""


def _texts_of(entry: object) -> dict[str, str]:
    """Its texts and numbers. A field of another type counts as missing."""
    fields = entry.items() if isinstance(entry, dict) else ()
    return {name: str(value) for name, value in fields if type(value) in (str, int, float)}


SCRAPER = Scraper(parse=parse, subscription=True, lookup=Lookup)
