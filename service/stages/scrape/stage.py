from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scrapers.aggregators.addresses import SCHEMES
from scrapers.errors import ScrapeError
from scrapers.fetcher import host_of
from scrapers.item import Item
from service.common.parallel import in_parallel
from service.common.reasons import Reason, about, joined
from service.config.sources import SourceSettings
from service.context.run import Pass
from service.sources.reader import Reader, Result
from service.store.sources import (
    CHECKPOINTS,
    HEALTH,
    SOURCE_SECONDS,
    Checkpoint,
    Health,
    checkpoint_id,
    health_id,
)

_SHARE_OF_PASS = 0.35
# Fetches end earlier, so that what they brought is still parsed and their faults recorded.
_SHARE_FOR_FETCHES = 0.33
_SHARE_FOR_MARKING = 0.4
_WORKERS = 128


@dataclass(frozen=True)
class Reading:
    source: SourceSettings
    items: Sequence[Item] | None
    """None if there is no new listing: the source is unchanged, not due, or down."""
    checkpoint: Checkpoint | None
    first_read: bool


def scrape(run: Pass, sources: Sequence[SourceSettings]) -> list[Reading]:
    """A reading for each source, whether or not it listed anything."""
    stored = HEALTH.load(run.store, map(health_id, sources))
    healths = {source.name: stored.get(health_id(source), Health()) for source in sources}
    kept = CHECKPOINTS.load(run.store, map(checkpoint_id, sources))
    checkpoints = {source.name: kept.get(checkpoint_id(source)) for source in sources}
    reader = _reader(run, _SHARE_FOR_FETCHES)

    def read(source: SourceSettings) -> Result:
        return reader.read(source, healths[source.name], checkpoints[source.name] or Checkpoint())

    finished = in_parallel(read, _fairly(sources, healths), _WORKERS, run.deadline(_SHARE_OF_PASS))
    results = {source.name: result for source, result in finished}
    if run.stop.is_set():
        return []
    for name in healths.keys() - results.keys():
        failures = healths[name].failures + 1
        late = Reason("timed_out", "timed out")
        results[name] = Result(replace(healths[name], failures=failures, last_error=late))
    seconds = run.settings.retention_seconds
    run.commit(HEALTH.put(health_id(s), results[s.name].health, seconds) for s in sources)
    _report(run, {source.name: results[source.name].health for source in sources})
    return [_reading(run, s, results[s.name], checkpoints[s.name]) for s in sources]


def mark_read(run: Pass, sources: Sequence[SourceSettings]) -> None:
    """Tell Miniflux which entries are stored. What fails is tried again in the next pass."""
    wanted = {checkpoint_id(s): s for s in sources if s.mark_read and not run.dry_run}
    for record_id, checkpoint in CHECKPOINTS.load(run.store, wanted).items():
        if not (ids := checkpoint.bookmark.unread_ids):
            continue
        try:
            _reader(run, _SHARE_FOR_MARKING).mark_read(wanted[record_id], ids)
        except ScrapeError as error:
            cause = Reason("not_marked", "entries are not marked read: {why}", why=error)
            run.log.problem(about(f"source {wanted[record_id].name}", cause))
        else:
            done = replace(checkpoint, bookmark=replace(checkpoint.bookmark, unread_ids=()))
            run.commit([CHECKPOINTS.put(record_id, done, SOURCE_SECONDS)])


def _reader(run: Pass, share: float) -> Reader:
    return Reader(run.settings, run.services.fetcher, run.log.safe, run.now, run.deadline(share).at)


def _fairly(
    sources: Sequence[SourceSettings], healths: Mapping[str, Health]
) -> list[SourceSettings]:
    """Hosts take turns, and the longest unread go first, so that none is always too late."""
    turns: Counter[str] = Counter()

    def turn(source: SourceSettings) -> int:
        host = _host(source)
        turns[host] += 1
        return turns[host]

    return sorted(sorted(sources, key=lambda s: healths[s.name].last_success), key=turn)


def _host(source: SourceSettings) -> str:
    if not source.url:
        return source.kind
    # In `rsshub://site/route`, the host that is asked is the user's instance.
    scheme = source.url.partition(":")[0]
    return scheme if scheme in SCHEMES else host_of(source.url)


def _report(run: Pass, healths: Mapping[str, Health]) -> None:
    """A source that was not due counts as it did at its last attempt."""
    causes = [about(f"source {name}", h.last_error) for name, h in healths.items() if h.failures]
    for cause in causes:
        run.log.problem(cause)
    if causes and len(causes) == len(healths):
        run.log.fail(Reason("no_source", "no source could be read: {why}", why=joined(causes[:9])))


def _reading(run: Pass, source: SourceSettings, result: Result, last: Checkpoint | None) -> Reading:
    if not (harvest := result.harvest):
        return Reading(source, None, last, first_read=last is None)
    checkpoint = replace(last or Checkpoint(), route=result.health.route, bookmark=harvest.bookmark)
    if harvest.items is not None:
        checkpoint = replace(checkpoint, entries=len(harvest.items))
    run.log.counts["sources"] += 1
    run.log.counts["scraped"] += checkpoint.entries
    return Reading(source, harvest.items, checkpoint, first_read=last is None)
