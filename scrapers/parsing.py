"""From any route's page to clean items."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice

from scrapers import feed
from scrapers.aggregators import dailyhot, newsnow, rsshub
from scrapers.article import Article
from scrapers.errors import ScrapeError, unexpected
from scrapers.garbled import legible
from scrapers.item import Item, Part
from scrapers.links import clean_link, relative_link
from scrapers.newest import newest
from scrapers.page import Page
from scrapers.scraper import Route, Scraper
from scrapers.text import has_stop, one_line
from scrapers.walls import refuse_wall

_TITLE_LENGTH = 500
_DESCRIPTION_LENGTH = 2000
_SHORTEST_CUT = 50
_LEAST_CUTS = 3
_RSS = re.compile(rb"\s*(<\?xml[^>]*>\s*)*<rss\b")


def read_items(scraper: Scraper, page: Page) -> list[Item]:
    """A feed's blank entry is kept, without a title. Raises only `ScrapeError`."""
    try:
        found = (cleaned(item, page) for item in _parser(scraper, page)(page))
        items = list(found if scraper.subscription else islice(found, page.max_entries))
    except Exception as error:
        refuse_wall(page)
        if not (isinstance(error, ScrapeError) or page.body.strip()):
            raise ScrapeError("the answer is empty") from error
        raise unexpected(error) from None
    items = newest(items, lambda item: item.published, page.max_entries)
    items = _with_cuts_marked(legible(items, page))
    if scraper.subscription:
        return items
    if titled := [item for item in items if item.title]:
        return titled
    refuse_wall(page)
    raise ScrapeError("the layout has changed (no titles)" if items else "the list is empty")


def portable(scraper: Scraper) -> Scraper:
    """Only what `read_items` needs, as a route's or a lookup's functions may not pickle."""
    routes = [Route(route.name, route.url) for route in scraper.routes]
    return Scraper(parse=scraper.parse, routes=routes, subscription=scraper.subscription)


def _parser(scraper: Scraper, page: Page) -> Callable[[Page], Iterable[Item]]:
    """Any hot list may come through an aggregator, whose answer is known by its shape."""
    if scraper.parse is feed.parse and rsshub.SIGNATURE in page.body:
        return rsshub.parse_feed if scraper.subscription else rsshub.parse
    if scraper.subscription:
        return scraper.parse
    if page.is_json and isinstance(answer := page.json(), dict):
        if answer.keys() >= newsnow.SHAPE:
            return newsnow.parse
        if answer.keys() >= dailyhot.SHAPE:
            return dailyhot.parse
    if _RSS.match(page.body) and any(route.url.startswith("rsshub:") for route in scraper.routes):
        return rsshub.parse
    return scraper.parse


def _with_cuts_marked(items: list[Item]) -> list[Item]:
    """Where the longest texts are all of one length, the site has cut them there."""
    limit = max((len(item.description) for item in items), default=0)
    longest = (item.description for item in items if len(item.description) == limit)
    cut = {text for text in longest if not (has_stop(text) or text.endswith(("…", "...")))}
    # Texts from one template are of one length too, but they end alike.
    if limit < _SHORTEST_CUT or len({text[-1] for text in cut}) < _LEAST_CUTS:
        return items
    return [
        replace(item, description=f"{item.description}…") if item.description in cut else item
        for item in items
    ]


def cleaned(item: Item, page: Page) -> Item:
    # Without its query, which may hold a key that a link such as `#top` would inherit.
    base = page.url.partition("?")[0]
    published = item.published and item.published.replace(tzinfo=item.published.tzinfo or page.zone)
    kind = partial(Article, text=item.text) if isinstance(item, Article) else Item
    return kind(
        title=one_line(item.title or "", _TITLE_LENGTH),
        url=clean_link(item.url or "", base),
        relative_url=relative_link(item.url or ""),
        article_url=clean_link(item.article_url or "", base),
        discussion_url=clean_link(item.discussion_url or "", base),
        description=one_line(item.description or "", _DESCRIPTION_LENGTH),
        category=one_line(item.category or "", _TITLE_LENGTH),
        guid=one_line(item.guid or ""),
        # A private scraper's wrong type must fail here, not in a stage that all sources share.
        # And no type of its own may leave the worker.
        guid_decides=bool(item.guid_decides),
        rank=None if item.rank is None else int(item.rank),
        heat=None if item.heat is None else int(item.heat),
        points=None if item.points is None else int(item.points),
        _parts=tuple(Part(one_line(part.heading), one_line(part.text)) for part in item._parts),
        published=datetime.fromisoformat(published.isoformat()) if published else None,
    )
