from service.common.timing import Deadline
from service.config.search import SearchSettings
from service.search.hit import HITS_ASKED, snippets
from service.search.query import Query
from service.search.vendor import Vendor
from service.store.evidence import Snippet

_TAVILY = Vendor(
    host="https://api.tavily.com", path="/search", shape=("results",), no_credit=(402, 432, 433)
)


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    body = {"query": query.text, "topic": "news", "time_range": "week", "max_results": HITS_ASKED}
    return snippets(_TAVILY.post(settings, body, deadline)["results"], query.zone, "content")
