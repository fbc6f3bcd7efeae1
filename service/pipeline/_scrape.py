from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrapers._errors import ScrapeError
from scrapers._fetcher import Fetcher
from scrapers._item import Item
from scrapers._scraper import Route
from service._parallel import in_parallel
from service.config._sources import SourceSettings
from service.pipeline._pass import Pass

_SHARE_OF_PASS = 0.35
_WORKERS = 32


@dataclass(frozen=True)
class Reading:
    """What one source lists now."""

    source: SourceSettings
    items: Sequence[Item]


def scrape(run: Pass, sources: Sequence[SourceSettings]) -> list[Reading]:
    deadline = run.deadline(_SHARE_OF_PASS)

    def attempt(source: SourceSettings) -> list[Item] | ScrapeError:
        try:
            return read_source(source, run.services.fetchers[source.name], deadline.at)
        except ScrapeError as error:
            return error

    finished = in_parallel(attempt, sources, _WORKERS, deadline)
    results = {source.name: result for source, result in finished}
    if run.stop.is_set():
        return []
    readings, causes = [], []
    for source in sources:
        result = results.get(source.name, ScrapeError("timed out"))
        if isinstance(result, ScrapeError):
            causes.append(f"source {source.name}: {result}")
            run.problem(causes[-1])
        else:
            readings.append(Reading(source, result))
    if causes and not readings:
        run.fail(f"no source could be read: {'; '.join(causes)}")
    run.counts["sources"] = len(readings)
    run.counts["scraped"] = sum(len(reading.items) for reading in readings)
    return readings


def read_source(source: SourceSettings, fetcher: Fetcher, until: float) -> list[Item]:
    """The items of the first route that works."""
    routes = _routes(source)
    causes: dict[str, list[str]] = {}
    for route in routes:
        try:
            return source.scraper.read(fetcher.fetch(route, until))
        except ScrapeError as error:
            causes.setdefault(str(error), []).append(route.name)
    if len(causes) == 1:
        raise ScrapeError(*causes)
    raise ScrapeError(", ".join(f"{cause} [{' '.join(names)}]" for cause, names in causes.items()))


def _routes(source: SourceSettings) -> Sequence[Route]:
    routes = source.scraper.routes
    if not source.url:
        return routes
    return [replace(routes[0], name="url", url=source.url) if routes else Route("url", source.url)]
