import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scrapers.aggregators.addresses import SCHEMES
from scrapers.article import text_of
from scrapers.errors import ScrapeError
from scrapers.fetcher import host_of
from scrapers.isolation import warm_up
from scrapers.item import Item
from service.common.memory import release_free_memory
from service.common.parallel import affordable, in_parallel
from service.common.reasons import Reason, Text, about, joined
from service.common.timing import OutOfTime
from service.config.sources import SourceSettings
from service.context.run import Pass
from service.sources.reader import Reader, Result
from service.sources.slowness import is_failing_slowly
from service.stages.scrape.keeping import Keeper, keepers_of
from service.store.sources import (
    CHECKPOINTS,
    HEALTH,
    SOURCE_SECONDS,
    Checkpoint,
    Health,
    checkpoint_id,
    health_id,
)
from service.store.table import fingerprint

_SHARE_OF_PASS = 0.35
# Reads end earlier, so that their faults are still recorded.
_SHARE_FOR_READS = 0.34
_SHARE_FOR_MARKING = 0.4
_WORKERS = 128
# A socket, and a name lookup's or a temporary file.
_DESCRIPTORS_EACH = 3
# A pass holds all that it has read, so with this much it begins no further source.
_MOST_CHARACTERS = 10_000_000
_MOST_NAMED = 5


@dataclass(frozen=True)
class Reading:
    source: SourceSettings
    items: Sequence[Item] | None
    """None if there is no new listing: the source is unchanged, not due, or down."""
    checkpoint: Checkpoint | None
    first_read: bool
    has_new_watches: bool = False
    """Some watch has not seen this source before."""
    keepers: Sequence[Keeper] = ()


def scrape(run: Pass, sources: Sequence[SourceSettings]) -> list[Reading]:
    """A reading for each source, whether or not it listed anything."""
    release_free_memory()  # before a worker adds its own
    if not all(source.scraper.subscription for source in sources):
        warm_up()  # a list is parsed in every pass
    stored = HEALTH.load(run.store, map(health_id, sources))
    healths = {source.name: stored.get(health_id(source), Health()) for source in sources}
    kept = CHECKPOINTS.load(run.store, map(checkpoint_id, sources))
    checkpoints = {source.name: kept.get(checkpoint_id(source)) for source in sources}
    keepers = keepers_of(run, sources)
    reader = replace(_reader(run, _SHARE_FOR_READS), kept=keepers)
    begun: dict[str, int] = {}  # with the characters that each has brought

    def read(source: SourceSettings) -> Result:
        if time.monotonic() >= reader.until or sum(list(begun.values())) > _MOST_CHARACTERS:
            raise OutOfTime
        name = source.name
        begun[name] = 0
        last = checkpoints[name] or Checkpoint()
        is_watched_anew = last.watches != _watches(run, source)
        if is_watched_anew or any(keeper.is_behind for keeper in keepers.get(name, ())):
            last = last.to_be_read_again
        result = reader.read(source, healths[name], last)
        items = result.harvest and result.harvest.items
        begun[name] = sum(map(_characters, items or ()))
        return result

    queue, workers = _fairly(sources, healths, run.now), affordable(_WORKERS, _DESCRIPTORS_EACH)
    finished = in_parallel(read, queue, workers, run.deadline(_SHARE_OF_PASS))
    results = {source.name: result for source, result in finished}
    if run.stop.is_set():
        return []
    for name in healths.keys() - results.keys():
        results[name] = _unfinished(healths[name], name in begun)
    seconds = run.settings.retention_seconds
    run.commit(HEALTH.put(health_id(s), results[s.name].health, seconds) for s in sources)
    _report(run, {source.name: results[source.name] for source in sources})
    readings = (_reading(run, s, results[s.name], checkpoints[s.name]) for s in sources)
    return [replace(r, keepers=keepers.get(r.source.name, ())) for r in readings]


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


def _characters(item: Item) -> int:
    texts = (item.title, item.description, text_of(item), *(part.text for part in item._parts))
    return sum(map(len, texts))


def _watches(run: Pass, source: SourceSettings) -> str:
    marks = [c.watch_mark for c in run.settings.channels if c.watch_mark and c.reads(source.name)]
    return fingerprint(*marks) if marks else ""


def _unfinished(health: Health, has_begun: bool) -> Result:
    if not has_begun:
        return Result(health, waits=True)
    late = Reason("timed_out", "timed out")
    return Result(replace(health, failures=health.failures + 1, last_error=late))


def _fairly(
    sources: Sequence[SourceSettings], healths: Mapping[str, Health], now: float
) -> list[SourceSettings]:
    """Lists go first, then the longest untried, so that none is always late.

    Hosts take turns, and sources that were too slow to parse go last.
    """
    turns: Counter[str] = Counter()

    def turn(source: SourceSettings) -> int:
        host = _host(source)
        turns[host] += 1
        return turns[host]

    def urgency(source: SourceSettings) -> tuple[bool, float, int]:
        health = healths[source.name]
        tried = health.last_attempt if health.last_attempt <= now else 0
        return source.scraper.subscription, tried, health.failures

    in_turns = sorted(sorted(sources, key=urgency), key=turn)
    return sorted(in_turns, key=lambda source: is_failing_slowly(healths[source.name]))


def _host(source: SourceSettings) -> str:
    if not source.url:
        return source.kind
    # In `rsshub://site/route`, the host that is asked is the user's instance.
    scheme = source.url.partition(":")[0]
    return scheme if scheme in SCHEMES else host_of(source.url)


def _report(run: Pass, results: Mapping[str, Result]) -> None:
    """A source that was not due counts as it did at its last attempt."""
    failing = {name: r.health.last_error for name, r in results.items() if r.health.failures}
    causes: list[Text] = [about(f"source {name}", error) for name, error in failing.items()]
    slow = {name for name, result in results.items() if is_failing_slowly(result.health)}
    if waiting := [name for name, result in results.items() if result.waits and name not in slow]:
        template = "{n} of the sources had no turn, and go first in the next pass ({names:, })"
        names = (*waiting[:_MOST_NAMED], *(["…"] if waiting[_MOST_NAMED:] else []))
        fix = "if this goes on, raise `pass_seconds`"
        causes.insert(0, Reason("sources_wait", template, fix, n=len(waiting), names=names))
    for cause in causes:
        run.log.problem(cause)
    if causes and results.keys() == {*failing, *waiting}:
        run.log.fail(Reason("no_source", "no source could be read: {why}", why=joined(causes[:9])))


def _reading(run: Pass, source: SourceSettings, result: Result, last: Checkpoint | None) -> Reading:
    if not (harvest := result.harvest):
        return Reading(source, None, last, first_read=last is None)
    checkpoint = replace(last or Checkpoint(), route=result.health.route, bookmark=harvest.bookmark)
    if harvest.items is not None:
        checkpoint = replace(checkpoint, entries=len(harvest.items), watches=_watches(run, source))
    run.log.counts["sources"] += 1
    run.log.counts["scraped"] += checkpoint.entries
    has_new_watches = not last or last.watches != checkpoint.watches
    return Reading(source, harvest.items, checkpoint, last is None, has_new_watches)
