"""One try at one route."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from scrapers.discovery import declared_feeds, usual_feeds
from scrapers.errors import Blocked, Gone, Postponed, ScrapeError
from scrapers.feed import NotAFeed
from scrapers.fetcher import Request
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.response import Response
from scrapers.scraper import Scraper
from scrapers.xml import is_cut_off

Fetch = Callable[[Request], Response]


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    """Where the last visit left off. It may be kept only once its items are stored."""

    moved_to: str = ""
    is_feed: bool = False
    """The configured address has itself served a feed."""
    discovered: str = ""
    """The feed that the configured page led to."""
    etag: str = ""
    last_modified: str = ""
    digest: str = ""
    last_id: int = 0
    unread_ids: tuple[int, ...] = ()
    """Miniflux entries that are still to be marked read."""


@dataclass(frozen=True)
class VisitResult:
    items: list[Item] | None
    """None if nothing has changed since the bookmark."""
    bookmark: Bookmark


def visit_list(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> VisitResult:
    return VisitResult(read_items(scraper, fetch(request).page), Bookmark())


def visit_feed(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> VisitResult:
    """Parses only what has changed. No passing fault makes the source another feed."""
    read = partial(_changes, scraper, fetch, request)
    if mark.moved_to:
        try:
            return read(mark)
        except ScrapeError as error:
            is_lost = isinstance(error, Gone | NotAFeed)
            if isinstance(error, Postponed) or (mark.discovered and not is_lost):
                raise
        mark = Bookmark(is_feed=mark.is_feed, discovered=mark.discovered)
    try:
        return read(replace(mark, is_feed=True, discovered=""))
    except NotAFeed as error:
        if mark.is_feed:
            raise
        return _discover(read, error.page, mark.discovered)


def _discover(read: Callable[[Bookmark], VisitResult], page: Page, known: str) -> VisitResult:
    """The known feed stays for as long as the page declares it."""
    declared = declared_feeds(page)
    faults: list[ScrapeError] = []
    for address in [known] if known in declared else declared or usual_feeds(page):
        try:
            return read(Bookmark(moved_to=address, discovered=address))
        except (Gone, NotAFeed) as error:
            faults.append(error)
        except ScrapeError as error:
            if declared or isinstance(error, Blocked | Postponed):
                raise
    raise faults[0] if declared else NotAFeed(page)


def _changes(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> VisitResult:
    validators = {"If-None-Match": mark.etag, "If-Modified-Since": mark.last_modified}
    headers = {**request.headers, **{name: value for name, value in validators.items() if value}}
    response = fetch(replace(request, headers=headers, moved_to=mark.moved_to))
    if response.not_modified and mark.digest:
        return VisitResult(None, replace(mark, moved_to=response.moved_to))
    digest = hashlib.sha256(response.page.body).hexdigest()[:20]
    items = None if digest == mark.digest else read_items(scraper, response.page)
    place = Bookmark(moved_to=response.moved_to, is_feed=mark.is_feed, discovered=mark.discovered)
    if items is not None and is_cut_off(response.page.text):
        return VisitResult(items, place)  # with validators, the rest would never be sent
    return VisitResult(
        items,
        replace(place, etag=response.etag, last_modified=response.last_modified, digest=digest),
    )
