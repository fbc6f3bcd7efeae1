"""A source's routes, made concrete by the settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from scrapers.aggregators.addresses import SCHEMES, resolve
from scrapers.fetcher import Request
from scrapers.private import within
from scrapers.scraper import Route
from service.config.settings import Settings
from service.config.sources import AggregatorSettings, SourceSettings


@dataclass(frozen=True)
class ResolvedRoute:
    name: str
    request: Callable[[], Request]
    """Made when the route is tried, as it may run a private scraper's code."""
    unranked: bool = False
    """An aggregator numbers even a list that is only newest first."""


def resolve_routes(source: SourceSettings, settings: Settings, now: float) -> list[ResolvedRoute]:
    """The direct routes, then the user's instances in their configured order."""
    routes = source.routes
    direct = (route for route in routes if route.url.partition(":")[0] not in SCHEMES)
    return [
        *(
            ResolvedRoute(route.name, partial(_direct, source, route, settings, now))
            for route in direct
        ),
        *_relayed(source, routes, settings),
    ]


def zone_of(source: SourceSettings, settings: Settings) -> ZoneInfo:
    return ZoneInfo(source.timezone or settings.timezone)


def _direct(source: SourceSettings, route: Route, settings: Settings, now: float) -> Request:
    secrets = {"Cookie": source.cookie, "X-Auth-Token": source.api_key}
    joint = "&" if "?" in route.url else "?"
    seconds = settings.fetch.parse_seconds
    return Request(
        url=route.url + joint + within(seconds, route.query)(now) if route.query else route.url,
        method="POST" if route.post else "GET",
        json=within(seconds, route.post)(now) if route.post else None,
        headers=route.headers,
        user_agent=source.user_agent,
        secrets={name: secret.get_secret_value() for name, secret in secrets.items() if secret},
        cookies_from=route.cookies_from,
        proxy=_proxy(source, settings),
    )


def _relayed(
    source: SourceSettings, routes: list[Route], settings: Settings
) -> Iterator[ResolvedRoute]:
    for number, instance in enumerate(settings.aggregators, 1):
        for route in routes:
            if route.url.startswith(f"{instance.kind}:"):
                is_stream = route.board in source.scraper.streams
                is_ranking = not (is_stream or source.scraper.subscription)
                key = instance.access_key.get_secret_value()
                url = resolve(route.url, instance.url, key, is_ranking)
                request = partial(
                    Request, url=url, user_agent=source.user_agent, proxy=_proxy(instance, settings)
                )
                yield ResolvedRoute(f"{instance.kind}-{number}", request, is_stream)


def _proxy(owner: SourceSettings | AggregatorSettings, settings: Settings) -> str | None:
    return owner.proxy if "proxy" in owner.model_fields_set else settings.fetch.proxy
