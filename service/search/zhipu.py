from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.search.hit import HITS_ASKED, snippets
from service.search.query import Query
from service.search.vendor import Vendor
from service.store.evidence import Snippet

_LONGEST_QUERY = 70
_ZHIPU = Vendor(
    host="https://open.bigmodel.cn",
    path="/api/paas/v4/web_search",
    shape=("search_result", "id", "created"),
    bad_key=(401, *range(1000, 1005)),
    no_credit=(402, 1113),
    no_hits=(1301, 1703),  # the first is the moderation of one query
)


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    body = {
        "search_query": query.text[:_LONGEST_QUERY],
        "search_engine": "search_std",
        "search_intent": False,
        "count": HITS_ASKED,
        "search_recency_filter": "oneWeek",
        "content_size": "medium",
    }
    rows = _ZHIPU.post(settings, body, deadline).get("search_result") or []
    return snippets(rows, query.zone, "content", "link", "media")
