"""A hot list or a feed through RSSHub."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scrapers import Item, Page, feed
from scrapers.aggregators.age import refuse_stale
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
    for item in feed.parse(page):
        links = _LINKS.fullmatch(item.description.strip())
        yield replace(item, description="", heat=heat(links[1])) if links else item
