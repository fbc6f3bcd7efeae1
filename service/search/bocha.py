from typing import Any

from scrapers.rows import dig
from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.search.hit import HITS_ASKED, snippets
from service.search.query import Query
from service.search.ranges import widening
from service.search.vendor import Vendor
from service.store.evidence import Snippet

_BOCHA = Vendor(
    host="https://api.bochaai.com",
    path="/v1/web-search",
    shape=("code", "data"),
    no_credit=(402, 403),
)


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    """Bocha itself warns that a time range often finds nothing."""

    def ask(this_week: bool) -> list[Snippet]:
        freshness = "oneWeek" if this_week else "noLimit"
        body = {"query": query.text, "freshness": freshness, "summary": True, "count": HITS_ASKED}
        pages = dig(_BOCHA.post(settings, body, deadline), "data", "webPages", "value") or []
        return snippets(isinstance(pages, list) and list(map(_row, pages)), query.zone, "text")

    return widening(ask, query)


def _row(page: object) -> dict[str, Any]:
    # Despite its name and its Z, this is the time of publication in Beijing.
    crawled = str(dig(page, "dateLastCrawled")).replace("Z", "+08:00")
    return {
        "title": dig(page, "name"),
        "text": dig(page, "summary") or dig(page, "snippet"),
        "url": dig(page, "url"),
        "source": dig(page, "siteName"),
        "date": dig(page, "datePublished") or crawled,
    }
