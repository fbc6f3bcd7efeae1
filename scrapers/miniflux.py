"""A Miniflux account's unread entries."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlencode, urlsplit

from scrapers.boilerplate import Entry
from scrapers.dates import read_date
from scrapers.errors import Oversized, ScrapeError
from scrapers.feed import without_boilerplate
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.rows import dig
from scrapers.scraper import Scraper
from scrapers.text import html_paragraphs
from scrapers.visit import Access, Bookmark, VisitResult

if TYPE_CHECKING:
    from scrapers.fetcher import Request

# Entries carry their full text, and an answer may be too large: then the next size is tried.
_PAGE_SIZES = (50, 7, 1)
# So that a server whose every answer is too large is not asked without end.
_MOST_SKIPS = 10

_log = logging.getLogger(__name__)


def parse(page: Page) -> Iterator[Item]:
    return without_boilerplate(_entries(page), page)


def _entries(page: Page) -> Iterator[tuple[Item, Entry]]:
    for entry in page.json()["entries"] or ():
        item = Item(
            title=entry["title"] or entry["url"],
            url=entry["url"],
            category=dig(entry, "feed", "category", "title"),
            guid=str(int(entry["id"])),
            guid_decides=True,
            published=read_date(entry.get("published_at"), page),
        )
        text = html_paragraphs(dig(entry, "content"))
        yield item, Entry(item.title, item.url, text, dig(entry, "feed", "title"))


def visit(scraper: Scraper, access: Access, request: Request, mark: Bookmark) -> VisitResult:
    """The entries after the bookmark, by id, which leaves no gap whatever arrives meanwhile.

    Past `max_entries` or a fault the rest wait for the next visit; a first visit takes the newest.
    """
    items: list[Item] = []
    try:
        for batch in _batches(scraper, access, request, mark.last_id):
            items += batch
    except ScrapeError as error:
        if not items:
            raise
        _log.warning("Miniflux's later entries wait for the next pass: %s", error)
    ids = [int(item.guid) for item in items]
    last_id = ids[-1] if ids else mark.last_id
    return VisitResult(
        items or None, Bookmark(last_id=last_id, unread_ids=(*mark.unread_ids, *ids))
    )


def mark_read(access: Access, request: Request, ids: Sequence[int]) -> None:
    body = {"entry_ids": list(ids), "status": "read"}
    url = urlsplit(request.url)
    url = url._replace(path=_all_entries(url.path))
    access.fetch(replace(request, url=url.geturl(), method="PUT", json=body))


def _batches(
    scraper: Scraper, access: Access, request: Request, after: int
) -> Iterator[list[Item]]:
    sizes, skips = list(_PAGE_SIZES), _MOST_SKIPS
    offset, taken, is_first = 0, 0, not after
    while True:
        try:
            url = _entries_url(request.url, after, offset, sizes[0])
            response = access.fetch(replace(request, url=url))
        except Oversized:
            if len(sizes) > 1:
                del sizes[0]
            elif (skips := skips - 1) < 0:
                raise
            else:
                _log.warning(
                    "a Miniflux entry past `max_megabytes` is left unread, after id %d", after
                )
                offset += 1
            continue
        batch, total = access.parse(partial(_batch, scraper), response)
        limit = response.head.max_entries
        if is_first and total - offset > limit:
            is_first, offset = False, total - limit
            continue
        if batch and int(batch[0].guid) <= after:
            raise ScrapeError("it ignores `after_entry_id`, so it is not Miniflux")
        yield batch[: limit - taken]
        taken += len(batch)
        if not batch or len(batch) >= total - offset or taken >= limit:
            return
        after, offset, is_first = int(batch[-1].guid), 0, False


def _batch(scraper: Scraper, page: Page) -> tuple[list[Item], int]:
    """And the number of all that match."""
    items = read_items(scraper, replace(page, max_entries=max(page.max_entries, *_PAGE_SIZES)))
    return items, int(page.json().get("total", 0))


def _entries_url(address: str, after: int, offset: int, size: int) -> str:
    """`address` is the instance, or the entries of one of its feeds or categories."""
    url = urlsplit(address)
    path = url.path.rstrip("/")
    paging = {"order": "id", "direction": "asc", "limit": size, "offset": offset}
    query = {"status": "unread", **parse_qs(url.query), **paging}
    if after:
        query["after_entry_id"] = after
    return url._replace(
        path=path if path.endswith("/entries") else _all_entries(path),
        query=urlencode(query, doseq=True),
    ).geturl()


def _all_entries(path: str) -> str:
    return f"{path}/".partition("/v1/")[0].rstrip("/") + "/v1/entries"


SCRAPER = Scraper(parse=parse, subscription=True)
