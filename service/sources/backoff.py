"""Which routes to try, and what each result does to a route's health. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapers.errors import Frozen, Postponed
from scrapers.item import Item
from service.common.backoff import rest_seconds
from service.common.reasons import Text
from service.sources.routes import ResolvedRoute
from service.store.sources import RouteHealth
from service.store.table import fingerprint

_LONGEST_REST_HOURS = 6
# Real top tens stand still for up to 12 hours.
_FROZEN_AFTER_SECONDS = 24 * 3600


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
