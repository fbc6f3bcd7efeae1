"""The main text, the title and the date of a web page, or of a site's answer about a row."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlsplit

from scrapers import Item, Lookup
from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher, Request, host_of
from scrapers.page import Page
from scrapers.text import one_line, running_text
from service.common.timing import Deadline, OutOfTime
from service.search.hit import ARTICLE_LENGTH, TITLE_LENGTH
from service.search.walls import without_wall

# Extraction cannot be interrupted, and its time grows with the page.
_LENGTH_READ = 2_000_000

_log = logging.getLogger(__name__)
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


def read_article(fetcher: Fetcher, lookup: Lookup, today: date, deadline: Deadline) -> Article:
    """Empty if the page cannot be read. Raises only `OutOfTime`."""
    try:
        page = fetcher.fetch(Request(url=lookup.url, headers=lookup.headers), deadline.at).page
        if _is_front_page(page.url) and not _is_front_page(lookup.url):
            raise ScrapeError("it leads to the front page")
        return _parsed(lookup.parse, page) if lookup.parse else _extracted(page, today)
    except ScrapeError as error:
        if not deadline.remaining:
            raise OutOfTime from None
        # Without its path, where a private feed's link may hold a key.
        _log.info("an article at %s was not read: %s", host_of(lookup.url), error)
        return Article()


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not (parts.path.strip("/") or parts.query)


def _parsed(parse: Callable[[Page], Item], page: Page) -> Article:
    try:
        item = parse(page)
        published = item.published.date() if item.published else None
        text = one_line(item.description, ARTICLE_LENGTH)
        return Article(text, published, one_line(item.title, TITLE_LENGTH))
    except Exception as error:  # foreign data, and perhaps foreign code
        raise ScrapeError("the layout has changed ({how})", how=type(error).__name__) from error


def _extracted(page: Page, today: date) -> Article:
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
    paragraphs = without_wall((found.text or "")[: 4 * ARTICLE_LENGTH].splitlines())
    text = one_line(running_text(paragraphs), ARTICLE_LENGTH)
    return Article(text, published, one_line(found.title or "", TITLE_LENGTH))
