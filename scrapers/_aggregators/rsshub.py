"""A hot list through RSSHub."""

import re
from collections.abc import Iterator

from scrapers import _feed
from scrapers._aggregators._age import refuse_stale
from scrapers._item import Item
from scrapers._page import Page
from scrapers._rows import ranked

SIGNATURE = b"<generator>RSSHub"
_BUILT = re.compile(r"<lastBuildDate>([^<]*)")


def parse(page: Page) -> Iterator[Item]:
    if built := _BUILT.search(page.text):
        refuse_stale(page, built[1])
    return ranked(_feed.parse(page))
