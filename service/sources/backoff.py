"""Which routes to try, and what each result does to a route's health. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapers.errors import Frozen, Postponed
from scrapers.item import Item
from scrapers.visit import Bookmark
from service.common.backoff import rest_seconds
from service.common.reasons import Text
from service.sources.routes import ResolvedRoute
from service.store.sources import Health, RouteHealth
from service.store.table import fingerprint

_LONGEST_REST_HOURS = 6
# Real top tens stand still for up to 12 hours.
_FROZEN_AFTER_SECONDS = 24 * 3600
# A longer gap between two attempts is a break or a jump of the clock, in which nothing was seen.
_LONGEST_WATCHED_SECONDS = 2 * 24 * 3600
# Time servers set a clock back by this much.
_SLIP_SECONDS = 2
_TRUST_IN_VALIDATORS_SECONDS = 24 * 3600


def on_this_clock(health: Health, now: float) -> dict[str, RouteHealth]:
    """Its routes, for a clock that may have jumped either way since the last attempt."""
    gap = now - health.last_attempt
    unwatched = gap if gap > _LONGEST_WATCHED_SECONDS else 0
    return {
        name: replace(
            route,
            rests_until=route.rests_until if gap > -_SLIP_SECONDS else 0,
            unchanged_since=route.unchanged_since and min(route.unchanged_since + unwatched, now),
        )
        for name, route in health.routes.items()
    }


def in_order(
    ways: Sequence[ResolvedRoute], routes: Mapping[str, RouteHealth], now: float
) -> list[ResolvedRoute]:
    """Resting routes go behind the last one. Those whose site asked for a rest are left out."""
    resting = {name for name, route in routes.items() if route.rests_until > now}
    allowed = [way for way in ways if not (way.name in resting and routes[way.name].postponed)]
    return sorted(allowed, key=lambda way: way.name in resting and way is not ways[-1])


def after_failure(route: RouteHealth, error: Exception, cause: Text, now: float) -> RouteHealth:
    back_off = rest_seconds(route.failures, _LONGEST_REST_HOURS)
    return replace(
        route,
        failures=route.failures + 1,
        error=cause,
        rests_until=now + (error.seconds if isinstance(error, Postponed) else back_off),
        postponed=isinstance(error, Postponed),
    )


def after_list(route: RouteHealth, items: Sequence[Item], now: float) -> RouteHealth:
    """For a hot list that was read. Raises `Frozen` if it has stood still too long."""
    digest = fingerprint(*(f"{item.title} {item.heat}" for item in items))
    since = route.unchanged_since if digest == route.digest else now
    if now - since >= _FROZEN_AFTER_SECONDS:
        raise Frozen(now - since)
    return RouteHealth(digest=digest, unchanged_since=since)


def with_validators(mark: Bookmark, route: RouteHealth, now: float) -> Bookmark:
    """Only for the entries that are stored; and none once a day, as some servers always say 304."""
    is_recent = 0 <= now - route.asked_whole_at < _TRUST_IN_VALIDATORS_SECONDS
    trusted = route if is_recent and mark.digest and mark.digest == route.digest else RouteHealth()
    return replace(mark, etag=trusted.etag, last_modified=trusted.last_modified)


def after_feed(route: RouteHealth, asked: Bookmark, got: Bookmark, now: float) -> RouteHealth:
    return RouteHealth(
        digest=got.digest,
        etag=got.etag,
        last_modified=got.last_modified,
        asked_whole_at=route.asked_whole_at if asked.etag or asked.last_modified else now,
    )
