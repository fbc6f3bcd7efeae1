"""Runs a pass's searches: cached, side by side, and around the engines that rest."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from datetime import datetime

from service.common.parallel import in_parallel
from service.common.reasons import (
    Reason,
    joined,
)
from service.common.timing import Deadline
from service.common.titles import normalise
from service.config.settings import DAY_SECONDS
from service.context.log import SEARCH
from service.context.run import Pass
from service.search.backoff import Health, after_failure
from service.search.chain import Chain
from service.search.hit import HITS_ASKED
from service.search.query import Query
from service.search.sifting import sifted
from service.store.evidence import Snippet
from service.store.protocol import Delete, Write
from service.store.table import Table, fingerprint

_WORKERS = 10
_CACHE_SECONDS = 6 * 3600
_SILENT = Reason("timed_out", "no engine answered in time")


@dataclass(frozen=True)
class Findings:
    hits: tuple[Snippet, ...] = ()
    search_failed: bool = False
    """As against finding nothing."""


_SEARCHES = Table("search", Findings)
_HEALTH = Table("engine", Health)


def search(
    run: Pass, queries: Mapping[str, Query], deadline: Deadline, retried: Set[str]
) -> dict[str, Findings]:
    """The hits under each query's name. One that ran out of time is left out.

    The `retried` have failed before. One alone may be at fault itself, so it rests no engine.
    """
    found = _cached(run, queries)
    if not (missing := [name for name in queries if name not in found]):
        return found
    health = _HEALTH.load(run.store, (engine.id for engine in run.services.engines))
    resting = {name: _rest(run, h) for name, h in health.items() if h.is_resting(run.now)}
    chain = Chain(run.services.engines, resting)

    def find(name: str) -> list[Snippet] | None:
        return chain.find(queries[name], deadline)

    for name, hits in in_parallel(find, missing, _WORKERS, deadline):
        found[name] = Findings(tuple(sifted(hits or ())[:HITS_ASKED]), hits is None)
        if hits is not None:
            run.commit([_SEARCHES.put(_id(queries[name].text), found[name], _CACHE_SECONDS)])
    _report(run, chain)
    _report_accounts(run, chain)
    if writes := _health_after(run, chain, health, len(missing) > 1 or missing[0] not in retried):
        run.commit(writes)
    if chain.faults and (awake := awake_engines(run)) and awake.isdisjoint(chain.faults):
        # Every engine that works has answered, so asking again would find no more.
        return {name: replace(findings, search_failed=False) for name, findings in found.items()}
    return found


def awake_engines(run: Pass) -> set[str]:
    """The ids of those that do not rest. One that is down rests anew whenever it is tried."""
    ids = {engine.id for engine in run.services.engines}
    return ids - {name for name, h in _HEALTH.load(run.store, ids).items() if h.is_resting(run.now)}


def _cached(run: Pass, queries: Mapping[str, Query]) -> dict[str, Findings]:
    """Under any wording, since an event's best title changes as it grows."""
    stored = _SEARCHES.load(run.store, (_id(w) for q in queries.values() for w in q.wordings))
    return {
        name: Findings(tuple(filter(query.accepts, stored[known[0]].hits)))
        for name, query in queries.items()
        if (known := [key for key in map(_id, query.wordings) if key in stored])
    }


def _id(words: str) -> str:
    return fingerprint(normalise(words))


def _rest(run: Pass, health: Health) -> Reason:
    until = f"{datetime.fromtimestamp(health.rests_until, run.settings.zone):%H:%M}"
    return Reason("resting", "resting until {until} ({why})", until=until, why=health.error)


def _report(run: Pass, chain: Chain) -> None:
    for problem in (problems := chain.problems):
        run.log.problem(problem)
    if chain.answered:
        run.log.checks[SEARCH] = ""
    elif problems or (chain.asked and not run.stop.is_set()):
        run.log.checks.setdefault(SEARCH, run.log.safe(joined(problems or [_SILENT])))


def _report_accounts(run: Pass, chain: Chain) -> None:
    """Each is a subject of alerts, known by its place so that a new key counts as a recovery."""
    counts: Counter[str] = Counter()
    for engine in (engine for engine in run.services.engines if engine.has_key):
        counts[engine.name] += 1
        subject = f"search {engine.name} {counts[engine.name]}".removesuffix(" 1")
        if engine.id in chain.refusals or engine.id in chain.answered:
            run.log.checks[subject] = run.log.safe(chain.refusals.get(engine.id, ""))
            run.log.urgent.add(subject)


def _health_after(
    run: Pass, chain: Chain, health: Mapping[str, Health], is_fair: bool
) -> list[Write]:
    sound = chain.answered.difference(chain.refusals)  # credit can run out within a pass
    writes: list[Write] = [Delete(_HEALTH.key(name)) for name in health if name in sound]
    # A blocked engine may only hang. It must come to rest too, or every event would wait for it.
    silence = "" if chain.answered or run.stop.is_set() else _SILENT
    for name in chain.asked - sound:
        if (fault := chain.faults.get(name, silence)) and (is_fair or name in chain.refusals):
            before = health.get(name, Health())
            worse = after_failure(before, run.log.safe(fault), run.now, name in chain.refusals)
            writes.append(_HEALTH.put(name, worse, DAY_SECONDS))
    return writes
