"""One try at one route."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from scrapers import feed
from scrapers.digest import feed_digest, page_digest
from scrapers.discovery import Leads, leads_of
from scrapers.errors import Blocked, Crowded, Gone, NotAFeed, Postponed, ScrapeError, TooSlow
from scrapers.isolation import NO_OWNER, Owner, isolated
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import portable, read_items
from scrapers.scraper import Scraper
from scrapers.xml import is_cut_off

if TYPE_CHECKING:  # the worker has no use for httpx
    from scrapers.fetcher import Request
    from scrapers.response import Response

Parsed = TypeVar("Parsed")

# So that the bodies which wait in files are not all in memory at once.
_digesting = threading.Lock()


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


@dataclass(frozen=True)
class Access:
    """How a visit gets a page, and how long it may take over it."""

    fetch: Callable[[Request], Response]
    parse_seconds: float
    until: float
    owner: Owner = NO_OWNER
    slow_digest: str = ""
    """Of an answer that was too slow, and is not parsed again."""

    def parse(
        self, parser: Callable[[Page], Parsed], response: Response, digest: str = ""
    ) -> Parsed:
        try:
            if self.slow_digest and self.slow_digest == (digest or _digest(response)):
                raise TooSlow(self.parse_seconds)
            return parse_apart(parser, response, self.parse_seconds, self.until, self.owner)
        except TooSlow as error:
            error.digest = digest or _digest(response)
            raise


def parse_apart(
    parser: Callable[[Page], Parsed],
    response: Response,
    seconds: float,
    until: float,
    owner: Owner = NO_OWNER,
) -> Parsed:
    """In the worker. Raises only `ScrapeError`."""
    job = partial(_on_page, parser, response.head, response.body)
    return isolated(job, seconds, until, response.body.size, owner)


def _digest(response: Response, is_feed: bool = False) -> str:
    with _digesting:
        return (feed_digest if is_feed else page_digest)(response.body.read())


def _on_page(parser: Callable[[Page], Parsed], head: Page, body: Any) -> Parsed:
    return parser(replace(head, body=body))


class _WebPage(NotAFeed):
    def __init__(self, leads: Leads) -> None:
        super().__init__()
        self.leads = leads


def visit_list(scraper: Scraper, access: Access, request: Request, mark: Bookmark) -> VisitResult:
    items = access.parse(partial(read_items, portable(scraper)), access.fetch(request))
    return VisitResult(items, Bookmark())


def visit_feed(scraper: Scraper, access: Access, request: Request, mark: Bookmark) -> VisitResult:
    """Parses only what has changed. No passing fault makes the source another feed."""
    read = partial(_changes, scraper, access, request)
    if mark.moved_to:
        try:
            return read(mark)
        except ScrapeError as error:
            is_lost = isinstance(error, Gone | NotAFeed)
            if isinstance(error, Postponed | Crowded) or (mark.discovered and not is_lost):
                raise
        mark = Bookmark(is_feed=mark.is_feed, discovered=mark.discovered)
    try:
        return read(replace(mark, is_feed=True, discovered=""), may_lead=not mark.is_feed)
    except _WebPage as page:
        leads = page.leads
    return _discover(read, leads, mark.discovered)


def _discover(read: Callable[[Bookmark], VisitResult], leads: Leads, known: str) -> VisitResult:
    """The known feed stays for as long as the page declares it."""
    declared = leads.declared
    faults: list[ScrapeError] = []
    for address in [known] if known in declared else declared or leads.usual:
        try:
            return read(Bookmark(moved_to=address, discovered=address))
        except (Gone, NotAFeed) as error:
            faults.append(error)
        except ScrapeError as error:
            if declared or isinstance(error, Blocked | Postponed | Crowded | TooSlow):
                raise
    raise faults[0] if declared else NotAFeed


def _changes(
    scraper: Scraper, access: Access, request: Request, mark: Bookmark, may_lead: bool = False
) -> VisitResult:
    validators = {"If-None-Match": mark.etag, "If-Modified-Since": mark.last_modified}
    headers = {**request.headers, **{name: value for name, value in validators.items() if value}}
    response = access.fetch(replace(request, headers=headers, moved_to=mark.moved_to))
    if response.not_modified and mark.digest:
        return VisitResult(None, replace(mark, moved_to=response.moved_to))
    digest = _digest(response, is_feed=scraper.parse is feed.parse)
    items, is_whole = None, True
    if digest != mark.digest:
        parser = partial(_entries, portable(scraper), may_lead)
        items, is_whole = access.parse(parser, response, digest)
    place = Bookmark(moved_to=response.moved_to, is_feed=mark.is_feed, discovered=mark.discovered)
    if not is_whole:
        return VisitResult(items, place)  # with validators, the rest would never be sent
    return VisitResult(
        items,
        replace(place, etag=response.etag, last_modified=response.last_modified, digest=digest),
    )


def _entries(scraper: Scraper, may_lead: bool, page: Page) -> tuple[list[Item], bool]:
    """And whether the page is whole."""
    try:
        return read_items(scraper, page), not is_cut_off(page.text)
    except NotAFeed:
        if may_lead:
            raise _WebPage(leads_of(page)) from None
        raise
