"""The search engines, tried in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from service.common.calls import CallError
from service.common.reasons import Reason, Text, about, reason_of
from service.common.timing import Deadline, Pacer
from service.config.search import SearchSettings
from service.search import bocha, duckduckgo, searxng, tavily, zhipu
from service.search.query import Backend, Query
from service.search.vendor import AccountFault
from service.store.evidence import Snippet
from service.store.table import fingerprint

# Each kind's search and its default pause. Only DuckDuckGo is known to punish haste;
# the others' pause is short enough for a pass's queries to overlap.
_KINDS = {
    "duckduckgo": (duckduckgo.search, 2.0),
    "searxng": (searxng.search, 0.02),
    "tavily": (tavily.search, 0.02),
    "bocha": (bocha.search, 0.02),
    "zhipu": (zhipu.search, 0.02),
}


@dataclass(frozen=True)
class Engine:
    name: str
    backend: Backend
    pacer: Pacer
    id: str = ""
    """Changes with the way to reach it, so that mending a setting ends a rest."""
    has_key: bool = False


def engine_for(settings: SearchSettings) -> Engine:
    search, default_pause = _KINDS[settings.kind]
    pause = settings.seconds_between_queries
    pacer = Pacer(default_pause if pause is None else pause)
    key = settings.api_key.get_secret_value()
    way = fingerprint(settings.kind, settings.url or "", settings.proxy or "", key)
    return Engine(settings.kind, partial(search, settings), pacer, way, bool(key))


class Chain:
    """The engines during one pass, and how each fared, by its id."""

    def __init__(self, engines: Sequence[Engine], resting: Mapping[str, Text]) -> None:
        """`resting` says why an engine is not to be asked."""
        self._engines = engines
        self._resting = resting
        self.asked: set[str] = set()
        self.answered: set[str] = set()
        self.faults: dict[str, Text] = {}
        self.refusals: dict[str, Text] = {}
        """The faults of accounts. Such an engine is asked no more."""

    def find(self, query: Query, deadline: Deadline) -> list[Snippet] | None:
        """The relevant hits of the first engine that has any. None if a fault may hide some."""
        is_sure = True
        for engine in self._engines:
            try:
                hits = self._ask(engine, query, deadline)
            except CallError as error:
                if isinstance(error, AccountFault):
                    self.refusals[engine.id] = reason_of(error)
                self.faults[engine.id] = self.refusals.get(engine.id, reason_of(error))
                is_sure = False
                continue
            self.answered.add(engine.id)
            if relevant := list(filter(query.accepts, hits)):
                return relevant
        return [] if is_sure else None

    @property
    def problems(self) -> list[Reason]:
        failed = (engine for engine in self._engines if engine.id in self.faults)
        return [about(f"search {engine.name}", self.faults[engine.id]) for engine in failed]

    def _ask(self, engine: Engine, query: Query, deadline: Deadline) -> list[Snippet]:
        if cause := self._resting.get(engine.id) or self.refusals.get(engine.id):
            raise CallError("{cause}", cause=cause)
        engine.pacer.wait(deadline)
        self.asked.add(engine.id)
        return engine.backend(query, deadline)
