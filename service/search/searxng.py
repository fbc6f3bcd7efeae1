from functools import partial
from typing import Any

from service.common.calls import CallError, call, client_options, request_json
from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.search.hit import snippets
from service.search.query import Query
from service.search.ranges import widening
from service.store.evidence import Snippet

_LOCALES = {"zh": "zh-CN", "en": "en"}


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    """Given a time range, SearXNG silently skips the engines that have none."""
    parameters = {
        "q": query.text,
        "format": "json",
        "categories": "news,general",
        "language": _LOCALES[query.language],
    }

    def ask(this_week: bool) -> list[Snippet]:
        time_range = {"time_range": "week"} if this_week else {}
        answer = _get(settings, parameters | time_range, deadline)
        hits = snippets(isinstance(answer, dict) and answer.get("results"), query.zone, "content")
        if not (hits or this_week) and answer.get("unresponsive_engines"):
            raise CallError("its engines did not answer", code="no_engines")
        return hits

    return widening(ask, query)


def _get(settings: SearchSettings, parameters: dict[str, str], deadline: Deadline) -> Any:
    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    request = partial(request_json, options, "GET", f"{settings.url}/search", params=parameters)
    try:
        return call(request, settings.timeout_seconds, deadline)
    except CallError as error:
        if error.status == 403:
            fix = "add `json` to `search.formats` in its settings.yml, and restart it"
            raise CallError("HTTP 403", fix) from error
        raise
