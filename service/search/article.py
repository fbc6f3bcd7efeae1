"""The main text and the date of a web page."""

import logging
import warnings
from dataclasses import dataclass
from datetime import date, timedelta

from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher, Request, host_of
from scrapers.page import Page
from scrapers.text import one_line
from service.common.timing import Deadline, OutOfTime
from service.search.hit import ARTICLE_LENGTH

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


def read_article(fetcher: Fetcher, url: str, today: date, deadline: Deadline) -> Article:
    """Empty if the page cannot be read. Raises only `OutOfTime`."""
    try:
        return _extracted(fetcher.fetch(Request(url=url), deadline.at).page, today)
    except ScrapeError as error:
        if not deadline.remaining:
            raise OutOfTime from None
        # Without its path, where a private feed's link may hold a key.
        _log.info("an article at %s was not read: %s", host_of(url), error)
        return Article()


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
    return Article(one_line(found.text or "", ARTICLE_LENGTH), published)
