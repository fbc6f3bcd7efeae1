"""A Miniflux account's unread entries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from scrapers._dates import read_date
from scrapers._errors import ScrapeError
from scrapers._fetcher import Request
from scrapers._item import Item
from scrapers._page import Page
from scrapers._parsing import read_items
from scrapers._rows import dig
from scrapers._scraper import Scraper
from scrapers._text import html_to_text
from scrapers._visit import Bookmark, Fetch, Harvest

# Entries carry their full text, and an answer may not pass 10 MB.
_PAGE_SIZE = 50


def parse(page: Page) -> Iterator[Item]:
    for entry in page.json()["entries"] or ():
        yield Item(
            title=entry["title"] or entry["url"],
            url=entry["url"],
            description=html_to_text(dig(entry, "content")),
            category=dig(entry, "feed", "category", "title"),
            guid=str(int(entry["id"])),
            guid_decides=True,
            published=read_date(entry.get("published_at"), page),
        )


def visit(scraper: Scraper, fetch: Fetch, request: Request, mark: Bookmark) -> Harvest:
    """The entries after the bookmark, by id, which leaves no gap whatever arrives meanwhile.

    Past `max_entries` the rest wait for the next visit; a first visit takes the newest.
    """
    items: list[Item] = []
    last_id, offset = mark.last_id, 0
    while True:
        page = fetch(replace(request, url=_entries_url(request.url, last_id, offset))).page
        batch = read_items(scraper, replace(page, max_entries=max(page.max_entries, _PAGE_SIZE)))
        total = int(page.json().get("total", 0))
        if not (last_id or offset) and total > page.max_entries:
            offset = total - page.max_entries
            continue
        if batch and int(batch[0].guid) <= last_id:
            raise ScrapeError("it ignores `after_entry_id`, so it is not Miniflux")
        items += batch[: page.max_entries - len(items)]
        last_id = int(items[-1].guid) if items else last_id
        if not batch or len(batch) >= total - offset or len(items) == page.max_entries:
            break
        offset = 0
    unread_ids = (*mark.unread_ids, *(int(item.guid) for item in items))
    return Harvest(items or None, Bookmark(last_id=last_id, unread_ids=unread_ids))


def mark_read(fetch: Fetch, request: Request, ids: Sequence[int]) -> None:
    body = {"entry_ids": list(ids), "status": "read"}
    fetch(replace(request, url=f"{_base(request.url)}/v1/entries", method="PUT", json=body))


def _entries_url(url: str, after: int, offset: int) -> str:
    """`url` is the instance, or the entries of one of its feeds or categories."""
    path = url.rstrip("/") if url.rstrip("/").endswith("/entries") else f"{_base(url)}/v1/entries"
    order = {"status": "unread", "order": "id", "direction": "asc", "limit": _PAGE_SIZE}
    place = {
        name: value for name, value in (("after_entry_id", after), ("offset", offset)) if value
    }
    return f"{path}?{urlencode(order | place)}"


def _base(url: str) -> str:
    return f"{url.rstrip('/')}/".partition("/v1/")[0].rstrip("/")


SCRAPER = Scraper(parse=parse, subscription=True)
