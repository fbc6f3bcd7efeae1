import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from service._calls import CallError
from service._time import Deadline, Pacer
from service._titles import has_chinese, terms
from service.config._search import SearchSettings
from service.search import _duckduckgo, _searxng, _tavily
from service.search._hit import Backend, Snippet

# Each kind's search and its default pause. Only DuckDuckGo is known to punish haste.
_KINDS = {
    "duckduckgo": (_duckduckgo.search, 2.0),
    "searxng": (_searxng.search, 0.1),
    "tavily": (_tavily.search, 0.1),
}
_QUERY_LENGTH = 100
# A headline is not search syntax: topic marks, and the marks that pick an engine, redirect
# to another site or exclude a word. The one in C# stays.
_SYNTAX = re.compile(r'(?<![A-Za-z])#|#(?=\w)|[!"]|(?<![^\s#!"])[:<\\-]+')


@dataclass(frozen=True)
class Engine:
    name: str
    backend: Backend
    pacer: Pacer


def engine_for(settings: SearchSettings) -> Engine:
    search, default_pause = _KINDS[settings.kind]
    pause = settings.seconds_between_queries
    pacer = Pacer(default_pause if pause is None else pause)
    return Engine(settings.kind, partial(search, settings), pacer)


def find(
    engines: Sequence[Engine], title: str, deadline: Deadline, report: Callable[[str], None]
) -> list[Snippet] | None:
    """The relevant hits of the first engine that has any; None if no engine answered."""
    query = " ".join(_SYNTAX.sub(" ", title).split())[:_QUERY_LENGTH]
    if not terms(query):
        return []
    language = "zh" if has_chinese(query) else "en"
    answered = False
    for engine in engines:
        engine.pacer.wait(deadline)
        try:
            hits = engine.backend(query, language, deadline)
        except CallError as error:
            report(f"search {engine.name}: {error}")
            continue
        answered = True
        if relevant := [hit for hit in hits if hit.is_about(query)]:
            return relevant
    return [] if answered else None
