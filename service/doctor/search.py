from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from service.common.calls import CallError
from service.common.reasons import joined, phrase
from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.context.wiring import Services
from service.doctor.finding import Check, Finding, failure
from service.search.chain import Engine
from service.search.query import Query

# Something that is in every week's news.
_WORDS = {"zh": "天气预报", "en": "weather forecast"}
_FIXES = {
    **dict.fromkeys(("http_401", "http_403"), "correct its `api_key`"),
    "http_429": "wait or raise your quota; on SearXNG, turn the limiter off",
    "no_results": "try again later, set its `proxy`, or add another [[search]] engine",
    "timed_out": "set its `proxy`, or raise its `timeout_seconds`",
    "no_engines": "on your SearXNG, enable engines that it can reach",
    "": "check its `url`, and that the service is up",
}
_WITHOUT_A_PROXY = ("bocha", "zhipu")


def search_checks(services: Services) -> Iterator[Check]:
    settings = services.settings
    query = Query((_WORDS[settings.language],), date.min, settings.zone)
    for search, engine in zip(settings.search, services.engines, strict=True):
        yield Check(f"search {engine.name}", partial(_ask, search, engine, query))


def with_suggestion(finding: Finding, searches: Sequence[SearchSettings]) -> Finding:
    """For when no engine answers, as the default one does not in mainland China."""
    tried = {search.kind for search in searches}
    if not (kinds := tuple(f'"{kind}"' for kind in _WITHOUT_A_PROXY if kind not in tried)):
        return finding
    template = "or add a [[search]] with kind = {kinds: or }, for mainland China without a proxy"
    return replace(finding, fix=joined((finding.fix, phrase(template, kinds=kinds))))


def _ask(search: SearchSettings, engine: Engine, query: Query, deadline: Deadline) -> Finding:
    try:
        count = len(engine.backend(query, deadline))
    except CallError as error:
        return failure(error, _FIXES, search.proxy or search.url or "")
    if not count:
        fix = "check that it has news engines for your language, or add another [[search]] engine"
        return Finding(
            "warning",
            phrase("it answers, but found nothing for “{text}”", text=query.text),
            phrase(fix),
        )
    return Finding("ok", phrase("1 hit" if count == 1 else "{n} hits", n=count))
