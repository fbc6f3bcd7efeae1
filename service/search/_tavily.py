from functools import partial

from service._calls import call, client_options, request_json
from service._time import Deadline
from service.config._search import SearchSettings
from service.search._hit import HITS_ASKED, Snippet, snippets
from service.search._query import Query


def search(settings: SearchSettings, query: Query, deadline: Deadline) -> list[Snippet]:
    body = {"query": query.text, "topic": "news", "time_range": "week", "max_results": HITS_ASKED}
    options = client_options(settings.proxy, settings.api_key.get_secret_value())
    url = f"{settings.url or 'https://api.tavily.com'}/search"
    request = partial(request_json, options, "POST", url, json=body)
    answer = call(request, settings.timeout_seconds, deadline)
    return snippets(isinstance(answer, dict) and answer.get("results"), query.zone, "content")
