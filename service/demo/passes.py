import json
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import TextIO

import httpx

from scrapers.fetcher import Fetcher
from service.common.timing import Deadline, Pacer, wall_clock
from service.config.settings import Settings
from service.context.wiring import wire
from service.pipeline.execution import PassRequest
from service.pipeline.runner import Runner
from service.search.chain import Engine
from service.search.hit import snippets
from service.search.query import Query
from service.store.evidence import Snippet
from service.store.memory import MemoryStore
from service.store.reports import Report

_SAMPLE = files("service.demo") / "sample"
_SETTINGS = {
    "sources": [
        {"kind": "weibo"},
        {"kind": "feed", "name": "青岚日报", "url": "https://daily.example/feed.xml"},
    ],
    "search": [],
    "articles": {"max_per_pass": 0},
    "channels": [{"min_score": 0, "categories": "all", "prefer": "popular"}],
}
_PASSES = (
    ("weibo-1.json", "Pass 1: everything is new, so only the best three are posted."),
    ("weibo-2.json", "Pass 2: the list is reshuffled and respelled. Nothing is told twice."),
    ("weibo-3.json", "Pass 3: two new topics arrive. Search knows nothing about one of them."),
)


def demo_passes(terminal: TextIO) -> Iterator[str | Report]:
    """Each pass's caption, then its report. Only the network is replaced."""
    services = replace(
        wire(Settings.model_validate(_SETTINGS), terminal),
        store=MemoryStore(wall_clock),
        engines=[Engine("sample", _search, Pacer(0))],
    )
    for hot_list, caption in _PASSES:
        yield caption
        yield Runner(replace(services, fetcher=_serving(hot_list))).start(PassRequest()).result()


def _serving(hot_list: str) -> Fetcher:
    def answer(request: httpx.Request) -> httpx.Response:
        name = "feed.xml" if request.url.path == "/feed.xml" else hot_list
        return httpx.Response(200, stream=httpx.ByteStream((_SAMPLE / name).read_bytes()))

    return Fetcher(5, httpx.MockTransport(answer))


def _search(query: Query, deadline: Deadline) -> list[Snippet]:
    """Every article for any query; the pass picks out the relevant ones."""
    return snippets(json.loads((_SAMPLE / "articles.json").read_bytes()), query.zone, "text")
