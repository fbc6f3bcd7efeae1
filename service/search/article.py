"""The main text, the title and the date of a web page, or of a site's answer about a row."""

import logging
from datetime import date
from functools import partial
from urllib.parse import urlsplit

from scrapers import Lookup
from scrapers.errors import Crowded, ScrapeError
from scrapers.fetcher import Fetcher, Request, host_of
from scrapers.garbled import is_garbled
from scrapers.text import one_line, running_text
from scrapers.visit import parse_apart
from service.common.timing import Deadline, OutOfTime
from service.search.extraction import Article, extracted, parsed
from service.search.hit import ARTICLE_LENGTH, TITLE_LENGTH
from service.search.walls import without_wall

_log = logging.getLogger(__name__)


def read_article(
    fetcher: Fetcher, lookup: Lookup, today: date, parse_seconds: float, deadline: Deadline
) -> Article:
    """Empty if the page cannot be read. Raises only `OutOfTime`."""
    try:
        response = fetcher.fetch(Request(url=lookup.url, headers=lookup.headers), deadline.at)
        if _is_front_page(response.head.url) and not _is_front_page(lookup.url):
            raise ScrapeError("it leads to the front page")
        parser = partial(extracted, today, 4 * ARTICLE_LENGTH)
        if lookup.parse:
            parser = partial(parsed, lookup.parse, ARTICLE_LENGTH)
        found = parse_apart(parser, response, parse_seconds, deadline.at)
        if is_garbled(found.text):
            raise ScrapeError("it is not in the charset that it declares")
    except ScrapeError as error:
        if isinstance(error, Crowded) or not deadline.remaining:
            raise OutOfTime from None
        # Without its path, where a private feed's link may hold a key.
        _log.info("an article at %s was not read: %s", host_of(lookup.url), error)
        return Article()
    text = found.text if lookup.parse else running_text(without_wall(found.text.splitlines()))
    return Article(
        one_line(text, ARTICLE_LENGTH), found.published, one_line(found.title, TITLE_LENGTH)
    )


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not (parts.path.strip("/") or parts.query)
