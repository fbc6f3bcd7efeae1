from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from service._calls import CallError
from service._time import Deadline, Pacer
from service._titles import has_chinese, terms
from service.config._backends import SearchSettings
from service.search import _duckduckgo, _searxng, _tavily
from service.search._hit import Backend, Snippet

# Each kind's search and its default pause. Only DuckDuckGo is known to punish haste.
_KINDS = {
    "duckduckgo": (_duckduckgo.search, 2.0),
    "searxng": (_searxng.search, 0.1),
    "tavily": (_tavily.search, 0.1),
}
_QUERY_LENGTH = 100
# The share of a title's terms that a hit must repeat. Half of a Chinese title's bigrams
# straddle two words and vanish with any rewording, so more would drop good hits.
_RELEVANT_SHARE = 0.3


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
    query = " ".join(title.replace("#", " ").split()) if title.startswith("#") else title
    answered = False
    for engine in engines:
        engine.pacer.wait(deadline)
        try:
            language = "zh" if has_chinese(title) else "en"
            hits = engine.backend(query[:_QUERY_LENGTH], language, deadline)
        except CallError as error:
            report(f"search {engine.name}: {error}")
            continue
        answered = True
        if relevant := [hit for hit in hits if _is_relevant(hit, title)]:
            return relevant
    return [] if answered else None


def _is_relevant(hit: Snippet, title: str) -> bool:
    wanted = terms(title)
    return len(wanted & terms(f"{hit.title} {hit.text}")) > _RELEVANT_SHARE * len(wanted)
