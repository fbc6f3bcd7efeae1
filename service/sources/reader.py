import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from scrapers import miniflux
from scrapers.fetcher import Fetcher, Request
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import read_items
from scrapers.response import Response
from scrapers.rows import ranked
from scrapers.visit import Bookmark, VisitResult, visit_feed, visit_list
from service.common.reasons import Reason, Text
from service.config.settings import Settings
from service.config.sources import SourceSettings
from service.sources.backoff import after_failure, after_list, in_order
from service.sources.routes import ResolvedRoute, resolve_routes, zone_of
from service.store.sources import Checkpoint, Health, RouteHealth


@dataclass(frozen=True)
class Result:
    health: Health
    harvest: VisitResult | None = None
    """None if no route worked, or none was due."""


@dataclass(frozen=True)
class Reader:
    """Reads sources at one moment, by the monotonic time `until`."""

    settings: Settings
    fetcher: Fetcher
    safe: Callable[[Exception], Text]
    """Masks the secrets in a cause."""
    now: float
    until: float = float("inf")

    def read(self, source: SourceSettings, health: Health, checkpoint: Checkpoint) -> Result:
        """By the first route that works."""
        ways = resolve_routes(source, self.settings, self.now)
        due = in_order(ways, health.routes, self.now)
        if not due or 0 <= self.now - health.last_attempt < source.min_interval_seconds:
            return Result(health)
        routes = {way.name: health.routes.get(way.name, RouteHealth()) for way in ways}
        health = replace(health, last_attempt=self.now, routes=routes)
        for way in due:
            mark = checkpoint.bookmark if checkpoint.route == way.name else Bookmark()
            try:
                harvest = self._visit(source, way, mark, is_last=way is due[-1])
                routes[way.name] = (
                    RouteHealth()
                    if source.scraper.subscription
                    else after_list(routes[way.name], harvest.items or (), self.now)
                )
            except Exception as error:  # whatever goes wrong, only this route fails
                routes[way.name] = after_failure(
                    routes[way.name], error, self.safe(error), self.now
                )
                continue
            health = replace(health, last_success=self.now, route=way.name, failures=0)
            return Result(health, harvest)
        return Result(replace(health, failures=health.failures + 1, last_error=_causes(routes)))

    def read_saved(self, source: SourceSettings, body: bytes) -> list[Item]:
        page = replace(self._in_context(source, Page(body)), fetched=None)
        return _arranged(read_items(source.scraper, page), source.ranked)

    def mark_read(self, source: SourceSettings, ids: Sequence[int]) -> None:
        [way] = resolve_routes(source, self.settings, self.now)
        miniflux.mark_read(partial(self._fetch, source, self.until), way.request(), ids)

    def _visit(
        self, source: SourceSettings, way: ResolvedRoute, mark: Bookmark, is_last: bool
    ) -> VisitResult:
        # A route that hangs leaves half of the time to those after it.
        until = self.until if is_last else (time.monotonic() + self.until) / 2
        visit = visit_feed if source.scraper.subscription else visit_list
        if source.kind == "miniflux":
            visit = miniflux.visit
        harvest = visit(source.scraper, partial(self._fetch, source, until), way.request(), mark)
        return VisitResult(
            harvest.items and _arranged(harvest.items, False if way.unranked else source.ranked),
            harvest.bookmark if source.mark_read else replace(harvest.bookmark, unread_ids=()),
        )

    def _fetch(self, source: SourceSettings, until: float, request: Request) -> Response:
        response = self.fetcher.fetch(request, until)
        return replace(response, page=self._in_context(source, response.page))

    def _in_context(self, source: SourceSettings, page: Page) -> Page:
        declared = source.encoding and f"application/xml; charset={source.encoding}"
        return replace(
            page,
            content_type=declared or page.content_type,
            fetched=datetime.fromtimestamp(self.now, UTC),
            zone=zone_of(source, self.settings),
            max_entries=source.max_entries,
        )


def _arranged(items: list[Item], is_ranked: bool | None) -> list[Item]:
    if is_ranked is None:
        return items
    return list(ranked(items)) if is_ranked else [replace(item, rank=None) for item in items]


def _causes(routes: dict[str, RouteHealth]) -> Text:
    names: dict[Text, list[str]] = {}
    for name, route in routes.items():
        names.setdefault(route.error, []).append(name)
    if len(names) == 1:
        return next(iter(names))
    each = (Reason("route", "{why} [{on: }]", why=why, on=tuple(on)) for why, on in names.items())
    return Reason("routes", "{causes:, }", causes=tuple(each))
