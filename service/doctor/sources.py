from collections.abc import Iterator
from functools import partial
from math import inf

from service.common.reasons import phrase, reason_of
from service.common.timing import Deadline, OutOfTime
from service.config.sources import SourceSettings
from service.context.wiring import Services
from service.doctor.finding import Check, Finding, failure
from service.sources.fixes import SOURCE_FIXES
from service.sources.reader import Reader
from service.sources.routes import ResolvedRoute, resolve_routes
from service.store.sources import Checkpoint, Health, RouteHealth

_BARRED = RouteHealth(rests_until=inf, postponed=True)


def source_checks(services: Services, titles: dict[str, list[str]]) -> Iterator[Check]:
    """They put each source's titles in `titles`."""
    for source in services.settings.sources:
        ways = resolve_routes(source, services.settings, services.clock())
        for way in ways:
            # With the others barred, the reader cannot fail over.
            health = Health(routes={other.name: _BARRED for other in ways if other is not way})
            read = partial(_read, services, source, way, health, titles)
            yield Check(f"source {source.name}", read, way.name)


def _read(
    services: Services,
    source: SourceSettings,
    way: ResolvedRoute,
    health: Health,
    titles: dict[str, list[str]],
    deadline: Deadline,
) -> Finding:
    settings, now = services.settings, services.clock()
    reader = Reader(settings, services.fetcher, reason_of, now, deadline.at)
    result = reader.read(source, health, Checkpoint())
    if result.harvest:
        items = result.harvest.items or ()
        if count := len(items):
            titles.setdefault(source.name, [item.title for item in items])
        return Finding("ok", phrase("1 item" if count == 1 else "{n} items", n=count))
    if result.waits:
        raise OutOfTime
    request = way.request()
    return failure(result.health.routes[way.name].error, SOURCE_FIXES, request.proxy or request.url)
