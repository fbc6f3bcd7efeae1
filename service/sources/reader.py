import time
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

from scrapers import miniflux
from scrapers.errors import Blocked, Crowded, Oversized, TooSlow
from scrapers.fetcher import Fetcher, Request
from scrapers.isolation import Owner, isolated, keeping_worker
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import portable, read_items
from scrapers.response import Response
from scrapers.rows import ranked
from scrapers.visit import Access, Bookmark, VisitResult, visit_feed, visit_list
from service.common.reasons import Reason, Text
from service.config.settings import Settings
from service.config.sources import SourceSettings
from service.sources.backoff import (
    after_failure,
    after_feed,
    after_list,
    in_order,
    on_this_clock,
    with_validators,
)
from service.sources.routes import ResolvedRoute, resolve_routes, zone_of
from service.sources.slowness import limits_of, remembering, slow_digest, was_slow
from service.store.sources import Checkpoint, Health, RouteHealth

# Fetches end earlier, so that what they brought is still parsed.
_SHARE_FOR_FETCHES = 0.95


@dataclass(frozen=True)
class Result:
    health: Health
    harvest: VisitResult | None = None
    """None if no route worked, or none was due."""
    waits: bool = False
    """Its turn did not come in time, which is no fault of its own."""


@dataclass(frozen=True)
class Reader:
    """Reads sources at one moment, by the monotonic time `until`."""

    settings: Settings
    fetcher: Fetcher
    safe: Callable[[Exception], Text]
    """Masks the secrets in a cause."""
    now: float
    until: float = float("inf")
    began: float = field(default_factory=time.monotonic)
    kept: Collection[str] = ()
    """The sources whose entries are wanted whole."""

    def read(self, source: SourceSettings, health: Health, checkpoint: Checkpoint) -> Result:
        """By the first route that works."""
        ways = resolve_routes(source, self.settings, self.now)
        known = on_this_clock(health, self.now)
        due = in_order(ways, known, self.now)
        if not due or 0 <= self.now - health.last_attempt < source.min_interval_seconds:
            return Result(health)
        routes = {way.name: known.get(way.name, RouteHealth()) for way in ways}
        tried = replace(health, last_attempt=self.now, routes=routes)
        waited, waits = time.monotonic() - self.began, False
        limits = limits_of(source, self.settings)
        for way in due:
            route = routes[way.name]
            mark = checkpoint.bookmark if checkpoint.route == way.name else Bookmark()
            mark = with_validators(mark, route, self.now)
            access = replace(
                self._access(source, waited, way is due[-1]),
                owner=Owner(source.name, health.last_attempt if was_slow(route) else 0),
                slow_digest=slow_digest(route, limits, self.now),
            )
            try:
                harvest = _visit(source, way, access, mark)
                routes[way.name] = (
                    after_feed(route, mark, harvest.bookmark, self.now)
                    if source.scraper.subscription
                    else after_list(route, harvest.items or (), self.now)
                )
            except Crowded:
                waits = True
            except Exception as error:  # whatever goes wrong, only this route fails
                if isinstance(error, TooSlow) and self._had_its_time(error):
                    route = remembering(route, error.digest, limits, self.now)
                cause = self.safe(_with_fix(error, source))
                routes[way.name] = after_failure(route, error, cause, self.now)
            else:
                # The validators stay with the route, so that new ones alone change no checkpoint.
                bookmark = replace(harvest.bookmark, etag="", last_modified="")
                health = replace(tried, last_success=self.now, route=way.name, failures=0)
                return Result(health, replace(harvest, bookmark=bookmark))
        if waits:
            return Result(replace(health, routes=routes), waits=True)
        return Result(replace(tried, failures=health.failures + 1, last_error=_causes(routes)))

    def read_saved(self, source: SourceSettings, body: bytes) -> list[Item]:
        page = replace(self._in_context(source, Page(body)), fetched=None)
        job = partial(read_items, portable(source.scraper), page)
        items = isolated(job, self.settings.fetch.parse_seconds, size=len(body))
        return _arranged(items, source.ranked)

    def mark_read(self, source: SourceSettings, ids: Sequence[int]) -> None:
        [way] = resolve_routes(source, self.settings, self.now)
        miniflux.mark_read(self._access(source, 0, is_last=True), way.request(), ids)

    def _had_its_time(self, error: TooSlow) -> bool:
        """One that began just before the end of scraping may be only a little slow."""
        return error.seconds >= min(
            self.settings.fetch.parse_seconds, (self.until - self.began) / 2
        )

    def _access(self, source: SourceSettings, waited: float, is_last: bool) -> Access:
        last_fetch = self.began + _SHARE_FOR_FETCHES * (self.until - self.began)
        # A route that hangs leaves half of the time to those after it.
        until = last_fetch if is_last else (time.monotonic() + last_fetch) / 2
        fetch = partial(self._fetch, source, until, waited)
        return Access(fetch, self.settings.fetch.parse_seconds, self.until)

    def _fetch(
        self, source: SourceSettings, until: float, waited: float, request: Request
    ) -> Response:
        request = replace(request, max_bytes=source.max_bytes)
        response = self.fetcher.fetch(request, until, waited)
        return replace(response, head=self._in_context(source, response.head))

    def _in_context(self, source: SourceSettings, page: Page) -> Page:
        return replace(
            page,
            encoding=source.encoding,
            fetched=datetime.fromtimestamp(self.now, UTC),
            zone=zone_of(source, self.settings),
            max_entries=source.max_entries,
            _keeps_texts=source.name in self.kept,
        )


def _visit(
    source: SourceSettings, way: ResolvedRoute, access: Access, mark: Bookmark
) -> VisitResult:
    visit = visit_feed if source.scraper.subscription else visit_list
    if source.kind == "miniflux":
        visit = miniflux.visit
    with keeping_worker() if source.module else nullcontext():
        harvest = visit(source.scraper, access, way.request(), mark)
    return VisitResult(
        harvest.items and _arranged(harvest.items, False if way.unranked else source.ranked),
        harvest.bookmark if source.mark_read else replace(harvest.bookmark, unread_ids=()),
    )


def _with_fix(error: Exception, source: SourceSettings) -> Exception:
    """For the faults that a setting of the source may mend."""
    if isinstance(error, Oversized):
        return error.fixed_by(fix="raise the source's `max_megabytes`")
    if isinstance(error, Blocked) and source.kind in ("feed", "page") and not source.user_agent:
        return error.fixed_by(fix="try another `user_agent`, a `cookie` or a `proxy`")
    return error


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
