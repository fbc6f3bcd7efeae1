"""A hot list or a feed through RSSHub."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

from scrapers import Item, Page, feed
from scrapers.aggregators.age import refuse_stale
from scrapers.boilerplate import Entry
from scrapers.rows import heat, ranked

SIGNATURE = b"<generator>RSSHub"
_BUILT = re.compile(r"<lastBuildDate>([^<]*)")
# All that it says about a row of Hacker News.
_LINKS = re.compile(r"(?:Points:([\s\d,]*))?Comments on Hacker News\s*\|\s*Source")


def parse(page: Page) -> Iterator[Item]:
    if built := _BUILT.search(page.text):
        refuse_stale(page, built[1])
    return ranked(parse_feed(page))


def parse_feed(page: Page) -> Iterator[Item]:
    return feed.without_boilerplate(starmap(_with_heat, feed.entries(page)), page)


def _with_heat(item: Item, entry: Entry) -> tuple[Item, Entry]:
    if links := _LINKS.fullmatch(" ".join(paragraph.text for paragraph in entry.paragraphs)):
        return replace(item, heat=heat(links[1])), replace(entry, paragraphs=())
    return item, entry
