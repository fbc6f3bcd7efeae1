"""What a page says. This runs in the parsers' worker, so it imports little."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from scrapers import Item, Page, ScrapeError
from scrapers.text import one_line

# Extraction's time grows with the page.
_LENGTH_READ = 2_000_000

# They log every page that has no article, which is an ordinary result here.
for _library in ("trafilatura", "htmldate"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)
# On import, about trafilatura's own downloader, which is not used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


@dataclass(frozen=True)
class Article:
    text: str = ""
    published: date | None = None
    title: str = ""


def parsed(parse: Callable[[Page], Item], length: int, page: Page) -> Article:
    item = parse(page)
    published = date.fromisoformat(item.published.date().isoformat()) if item.published else None
    return Article(one_line(item.description, length), published, one_line(item.title, length))


def extracted(today: date, length: int, page: Page) -> Article:
    """With a line for each paragraph."""
    if page.content_type and "html" not in page.content_type.lower():
        raise ScrapeError("it is not a web page")
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    # An extensive search would take a copyright line or a date in the story for the page's own.
    dating = {"extensive_search": False, "max_date": str(today + timedelta(days=1))}
    try:
        found = bare_extraction(
            page.text[:_LENGTH_READ],
            fast=True,
            include_comments=False,
            include_tables=False,
            with_metadata=True,
            date_extraction_params=dating,
        )
    except Exception as error:  # its many parsers let their own errors through
        raise ScrapeError("its markup is unusable ({how})", how=type(error).__name__) from error
    if not isinstance(found, Document):
        raise ScrapeError("it holds no article")
    published = date.fromisoformat(found.date) if found.date else None
    return Article((found.text or "")[:length], published, one_line(found.title or "", length))
