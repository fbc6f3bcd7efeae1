"""DuckDuckGo through ddgs, and other sites that ddgs knows when DuckDuckGo does not answer."""

import time
from functools import cache, partial
from importlib import import_module
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from scrapers.loop import DaemonExecutor
from service.common.calls import CallError
from service.common.parallel import in_parallel
from service.common.timing import Deadline, OutOfTime
from service.config.search import SearchSettings
from service.search.hit import HITS_ASKED, snippets
from service.search.query import Query
from service.search.ranges import dated
from service.store.evidence import Snippet

_REGIONS = {"zh": "cn-zh", "en": "us-en"}
# The category, the sites that are asked side by side, and the share of the timeout by which they
# must answer. They are named, because `auto` would ask Wikipedia and others at random.
_TURNS = (
    ("news", ("duckduckgo",), 0.45),
    ("text", ("duckduckgo",), 0.6),
    ("news", ("bing", "yahoo"), 0.8),
    ("text", ("brave", "mojeek", "yahoo"), 1),
)


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    """News first, then the web if no news is relevant. All within one timeout."""
    _mend_results()
    _use_daemon_threads()
    started = time.monotonic()
    answers: dict[str, list[Snippet]] = {}
    fix = "from China it needs a `proxy`"
    fault = CallError("blocked or unreachable", fix, "unreachable")
    for category, sites, share in _TURNS:
        if category in answers:
            continue
        turn = Deadline(min(started + share * settings.timeout_seconds, deadline.at), deadline.stop)
        ask = partial(_ask, settings, query, turn, category)
        for site, hits in in_parallel(ask, sites, len(sites), turn):
            if hits and any(map(query.accepts, hits)):
                return hits
            if hits:
                answers[category] = hits
            elif hits is not None and (site, category) == ("duckduckgo", "text"):
                fault = CallError("no results, which is also how a block looks", code="no_results")
        if "text" in answers:
            return answers["text"]
    raise fault if deadline.remaining else OutOfTime


def _ask(
    settings: SearchSettings, query: Query, deadline: Deadline, category: str, site: str
) -> list[Snippet] | None:
    """None if the site cannot be reached or read."""
    from ddgs import DDGS

    try:
        # One DDGS for each call, because its engines keep state.
        client = DDGS(proxy=settings.proxy, timeout=ceil(deadline.remaining) or 1)
        if settings.url:
            for engine in client._get_engines(category, site):
                _redirect(engine.http_client, settings.url)
        rows = getattr(client, category)(
            query.text,
            region=_REGIONS[query.language],
            timelimit="w",
            max_results=HITS_ASKED,
            backend=site,
        )
    except Exception as error:  # an odd row escapes ddgs as any kind of error
        return [] if "No results" in str(error) else None
    if site == "bing":  # ddgs reads its "3 hours ago" as three days
        rows = [row | {"date": None} for row in rows]
    hits = snippets(rows, query.zone, "body", "url" if category == "news" else "href")
    return dated(hits) if site == "mojeek" else hits  # it has no time range


@cache
def _mend_results() -> None:
    """ddgs percent-decodes links, which breaks them, and one null field fails its whole search."""
    from ddgs.results import BaseResult

    tidy = BaseResult.__setattr__

    def store(result: BaseResult, name: str, value: str | None) -> None:
        setter = object.__setattr__ if name in ("url", "href") else tidy
        setter(result, name, value or "")

    BaseResult.__setattr__ = store  # type: ignore[assignment]


@cache
def _use_daemon_threads() -> None:
    """ddgs's own threads would keep the program from exiting for as long as a site hangs."""
    vars(import_module("ddgs.ddgs"))["ThreadPoolExecutor"] = DaemonExecutor


def _redirect(client: Any, base: str) -> None:
    """Point an engine's HTTP client at another base address, for which ddgs has no option."""
    request = client.request
    client.request = lambda method, url, **options: request(
        method, base + (urlsplit(url).path or "/"), **options
    )
