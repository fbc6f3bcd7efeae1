from contextlib import suppress
from functools import cache
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from service._calls import CallError
from service._time import Deadline, OutOfTime
from service.config._search import SearchSettings
from service.search._hit import HITS_ASKED, Snippet, snippets
from service.search._query import Query

_REGIONS = {"zh": "cn-zh", "en": "us-en"}


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    """News first, then the web if no news is relevant."""
    with suppress(CallError):
        news = snippets(_ask(settings, "news", query), query.zone, "body")
        if any(map(query.accepts, news)):
            return news
    if not deadline.remaining:
        raise OutOfTime
    return snippets(_ask(settings, "text", query), query.zone, "body", "href")


def _ask(settings: SearchSettings, category: str, query: Query) -> Any:
    from ddgs import DDGS

    _mend_results()
    try:
        # One DDGS for each call, because its engines keep state.
        client = DDGS(proxy=settings.proxy, timeout=ceil(settings.timeout_seconds))
        if settings.url:
            _redirect(client, category, settings.url)
        return getattr(client, category)(
            query.text,
            region=_REGIONS[query.language],
            timelimit="w",
            max_results=HITS_ASKED,
            backend="duckduckgo",  # `auto` would ask Wikipedia and others at random
        )
    except Exception as error:  # an odd row escapes ddgs as any kind of error
        if "No results" in str(error):
            raise CallError("no results, which is also how a block looks") from error
        raise CallError("blocked or unreachable; from China it needs a `proxy`") from error


@cache
def _mend_results() -> None:
    """ddgs percent-decodes links, which breaks them, and one null field fails its whole search."""
    from ddgs.results import BaseResult

    tidy = BaseResult.__setattr__

    def store(result: BaseResult, name: str, value: str | None) -> None:
        setter = object.__setattr__ if name in ("url", "href") else tidy
        setter(result, name, value or "")

    BaseResult.__setattr__ = store  # type: ignore[assignment]


def _redirect(client: Any, category: str, base: str) -> None:
    """Point the engine at another base address, for which ddgs has no option."""
    [engine] = client._get_engines(category, "duckduckgo")
    request = engine.http_client.request
    engine.http_client.request = lambda method, url, **options: request(
        method, base + (urlsplit(url).path or "/"), **options
    )
