"""One try at one route."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from scrapers._discovery import feed_addresses
from scrapers._errors import Postponed, ScrapeError
from scrapers._feed import NotAFeed
from scrapers._fetcher import Request
from scrapers._item import Item
from scrapers._parsing import read_items
from scrapers._response import Response
from scrapers._scraper import Scraper

Fetch = Callable[[Request], Response]


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    """Where the last visit left off. It may be kept only once its items are stored."""

    moved_to: str = ""
    etag: str = ""
    last_modified: str = ""
    digest: str = ""
    last_id: int = 0
    unread_ids: tuple[int, ...] = ()
    """Miniflux entries that are still to be marked read."""


@dataclass(frozen=True)
class Harvest:
    items: list[Item] | None
    """None if nothing has changed since the bookmark."""
    bookmark: Bookmark


def visit_list(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> Harvest:
    return Harvest(read_items(scraper, fetch(request).page), Bookmark())


def visit_feed(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> Harvest:
    """Parses only what has changed. A remembered address that fails gives way to the given one."""
    if mark.moved_to:
        try:
            return _changes(scraper, fetch, request, mark)
        except Postponed:
            raise
        except ScrapeError:
            mark = Bookmark()
    try:
        return _changes(scraper, fetch, request, mark)
    except NotAFeed as error:
        for address in feed_addresses(error.page):
            with suppress(ScrapeError):
                return _changes(scraper, fetch, request, Bookmark(moved_to=address))
        raise


def _changes(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> Harvest:
    validators = {"If-None-Match": mark.etag, "If-Modified-Since": mark.last_modified}
    headers = {**request.headers, **{name: value for name, value in validators.items() if value}}
    response = fetch(replace(request, headers=headers, moved_to=mark.moved_to))
    if response.not_modified and mark.digest:
        return Harvest(None, replace(mark, moved_to=response.moved_to))
    digest = hashlib.sha256(response.page.body).hexdigest()[:20]
    return Harvest(
        None if digest == mark.digest else read_items(scraper, response.page),
        Bookmark(
            moved_to=response.moved_to,
            etag=response.etag,
            last_modified=response.last_modified,
            digest=digest,
        ),
    )
