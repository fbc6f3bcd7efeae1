"""Runs the stages of a live pass on a timeline's clock, in a scratch store."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

from channels.terminal import Terminal
from scrapers.item import Item
from scrapers.page import Page
from scrapers.parsing import cleaned
from scrapers.registry import SCRAPERS
from service.config.search import ArticleSettings
from service.config.settings import DAY_SECONDS, Settings
from service.config.sources import SourceSettings
from service.context.run import Pass
from service.context.wiring import wire
from service.sources.timeline import Snapshot
from service.stages.deliver.stage import deliver
from service.stages.digest.stage import digest_if_due
from service.stages.enrich.stage import enrich
from service.stages.merge.stage import merge
from service.stages.novelty.stage import check_novelty
from service.stages.scrape.stage import Reading
from service.stages.select.stage import select
from service.stages.watch.sighting import note_hits
from service.stages.watch.stage import end_posted_hits, release_hits
from service.stages.write.stage import write
from service.store.lease import LEASE_KEY
from service.store.memory import MemoryStore
from service.store.protocol import Claim, Put
from service.store.sources import CHECKPOINTS, Checkpoint, checkpoint_id

_LEASE = Claim(LEASE_KEY, "replay", DAY_SECONDS)


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@dataclass
class _Clock:
    now: float = 0

    def __call__(self) -> float:
        return self.now


def replay_passes(
    settings: Settings,
    timeline: Callable[[], Iterable[Snapshot]],
    top: int | None = None,
    with_digests: bool = False,
) -> Iterator[Pass]:
    """Each pass once it has ended. The timeline is read twice, so a fault in it shows at once."""
    names = dict.fromkeys(snapshot.source for snapshot in timeline())
    sources = tuple(_source(settings, name, top) for name in names)
    light = (m.model_copy(update={"tier": "light"}) for m in settings.models if m.tier != "heavy")
    # With no search, a channel that skips events without evidence would show next to nothing.
    channels = (c.model_copy(update={"without_evidence": "post"}) for c in settings.channels)
    changes = {
        "sources": sources,
        "channels": tuple(channels),
        "search": (),
        "articles": ArticleSettings(max_per_pass=0),
        "models": tuple(light),
        "pass_seconds": DAY_SECONDS,
    }
    clock, nowhere = _Clock(), _Nowhere()
    services = replace(
        wire(settings.model_copy(update=changes), nowhere, clock),
        store=MemoryStore(clock),
        channels={channel.name: Terminal(nowhere) for channel in settings.channels},
    )
    for at, snapshots in groupby(timeline(), key=lambda snapshot: snapshot.at):
        clock.now = at.timestamp()
        services.store.commit([Put(_LEASE.key, _LEASE.token, _LEASE.seconds)])
        run = Pass(services, services.store, _LEASE, False, threading.Event())
        readings = _readings(run, snapshots)
        note_hits(run, readings)
        merge(run, check_novelty(run, readings))
        jobs = select(run)
        write(run, jobs, enrich(run, jobs))
        release_hits(run)
        deliver(run)
        end_posted_hits(run)
        if with_digests:
            digest_if_due(run)
        yield run
    services.store.close()


def _source(settings: Settings, name: str, top: int | None) -> SourceSettings:
    """A source that is not configured counts as a ranked list."""
    kind = name if name in SCRAPERS and SCRAPERS[name].routes else "newsnow"
    unknown = SourceSettings.model_construct(name=name, kind=kind, url="replay:", ranked=True)
    source = next((source for source in settings.sources if source.name == name), unknown)
    return source.model_copy(update={"top": top}) if top else source


def _readings(run: Pass, snapshots: Iterable[Snapshot]) -> list[Reading]:
    listed: dict[str, list[Snapshot]] = {}
    for snapshot in snapshots:
        listed.setdefault(snapshot.source, []).append(snapshot)
    checkpoints = CHECKPOINTS.load(run.store, map(checkpoint_id, run.settings.sources))
    readings = []
    for source in run.settings.sources:
        last = checkpoints.get(checkpoint_id(source))
        items = [
            item for snapshot in listed.get(source.name, ()) for item in _items(source, snapshot)
        ]
        run.log.counts["scraped"] += len(items)
        checkpoint = last or (Checkpoint() if source.name in listed else None)
        readings.append(Reading(source, items, checkpoint, last is None, last is None))
    return readings


def _items(source: SourceSettings, snapshot: Snapshot) -> Iterator[Item]:
    is_ranked = not source.scraper.subscription and source.ranked is not False
    for position, row in enumerate(snapshot.items, 1):
        rank = row.rank if "rank" in row.model_fields_set else position
        published = row.published and row.published.replace(
            tzinfo=row.published.tzinfo or snapshot.at.tzinfo
        )
        item = _item(**vars(row) | {"rank": None, "published": published})
        yield replace(item, rank=rank) if is_ranked else item


@lru_cache(1024)
def _item(**fields: Any) -> Item:
    """Most rows stay listed for hours, and cleaning a link is slow."""
    return cleaned(Item(**fields), Page(b""))
