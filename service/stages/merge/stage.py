"""Gathers items into events and makes them pending work, in one step with their claims."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from service.common.paging import pages
from service.common.reasons import Reason
from service.context.judge import judge
from service.context.run import Pass
from service.events.matching import MEMORY_SECONDS, POST_MEMORY_SECONDS
from service.events.merger import Merger
from service.events.title_index import TitleIndex
from service.stages.merge.absences import with_absences
from service.stages.merge.counts import recounted
from service.stages.merge.intake import take_in
from service.stages.merge.owners import is_told_in, known_owners, owner_of
from service.stages.novelty.remember import Placed, remember
from service.stages.novelty.sightings import Changes, Hashes, Sighting
from service.stages.novelty.stage import Novelty
from service.store.events import DISMISSED_INDEX, EVENT_INDEX, EVENTS, Event, Mention, save_event
from service.store.outbox import WORK, posts_key, work_id
from service.store.protocol import Renew, Write

_RANKS_KEPT = 200
_EVENTS_REMEMBERED = 10_000
# Redis serves no one else during a commit.
_ITEMS_PER_COMMIT = 1000
_SHARE_OF_PASS = 0.6
_OLD_NEWS = Reason(
    "retention_days", "its title or link has been listed for longer than `store.retention_days`"
)
_SKIPPED = Reason(
    "max_first_pass", "among the older entries when its source was first read (max_first_pass)"
)


def merge(run: Pass, novelty: Novelty) -> None:
    """Each commit holds whole sources, so the next pass reads again those that this one leaves."""
    events = _load(run, novelty)
    batches = list(pages(novelty.changes, _ITEMS_PER_COMMIT, attrgetter("size")))
    for number, batch in enumerate(batches or [[]]):  # a new channel needs no new reading
        if number and not run.deadline(_SHARE_OF_PASS).remaining:
            run.log.problem(Reason("out_of_time", "some sources' items wait for the next pass"))
            return
        events = _merge_batch(run, batch, events, novelty.hashes)


def _merge_batch(
    run: Pass, batch: list[Changes], stored: dict[str, Event], hashes: dict[str, dict[str, str]]
) -> dict[str, Event]:
    events = dict(stored)
    placed = [(sighting, sighting.event_in(hashes)) for c in batch for sighting in c.repeated]
    for sighting, event_id in placed:
        if event_id in events and sighting.item.rank:
            events[event_id] = _reranked(events[event_id], sighting, run.now)
    arrived: Placed = []
    if any(changes.new or changes.retitled for changes in batch):
        events, arrived = _gather(run, batch, events, hashes)

    changed = [event for event in events.values() if event is not stored.get(event.id)]
    writes, decisions = take_in(
        run, stored, changed, [pair for pair in arrived if pair[1] in events]
    )
    by_source: defaultdict[str, Placed] = defaultdict(list)
    for pair in placed + arrived:
        by_source[pair[0].source.name].append(pair)
    counted = recounted(events, (s for c in batch for s in c.with_counts(run.now)), hashes)
    counted |= with_absences(run, batch, by_source, events | counted)
    # An event that was loaded only for an absence must not become a candidate for merging.
    events |= {event_id: counted[event_id] for event_id in counted.keys() & events.keys()}
    writes += (write for event in changed for write in _saving(run, events[event.id]))
    # A count or an absence is no news, so its event keeps its place in the index.
    for event_id in counted.keys() - {event.id for event in changed}:
        writes += _saving(run, counted[event_id], is_news=False)
    lost = (sighting for sighting, event in arrived if event not in events)
    decisions += (
        run.eventless_decision(s.item.title, "expired", _OLD_NEWS, s.source.name) for s in lost
    )
    for changes in batch:
        source = changes.reading.source
        writes += remember(run, changes, by_source[source.name], hashes)
        decisions += (
            run.eventless_decision(item.title, "baseline", _SKIPPED, source.name)
            for item in changes.skipped
        )
    # SQLite renews neighbours in one statement.
    run.commit(sorted(writes, key=lambda write: isinstance(write, Renew)), decisions)
    return events


def _load(run: Pass, novelty: Novelty) -> dict[str, Event]:
    """The events of the sightings; and, if there is anything to place, the recent ones."""
    arriving = [sighting for c in novelty.changes for sighting in (*c.new, *c.retitled)]
    ranked = (sighting for c in novelty.changes for sighting in c.repeated if sighting.item.rank)
    counted = (sighting for c in novelty.changes for sighting in c.with_counts(run.now))
    looks_back = any(changes.looks_back(run.now) for changes in novelty.changes)
    seconds = run.settings.retention_seconds if looks_back else POST_MEMORY_SECONDS
    ids = _remembered(run, seconds) if arriving else []
    ids += filter(None, (s.event_in(novelty.hashes) for s in (*arriving, *ranked, *counted)))
    events = EVENTS.load(run.store, ids)
    relatives = (other for event in events.values() for other in event.story if other not in events)
    return events | EVENTS.load(run.store, relatives)


def _remembered(run: Pass, seconds: float) -> list[str]:
    """The events of two days, and those that were posted or dismissed within `seconds`."""
    posts = (
        post
        for channel in run.settings.channels
        for post in run.store.members(posts_key(channel.name), run.now - seconds)
    )
    dismissed = run.store.members(DISMISSED_INDEX, run.now - seconds)
    recent = run.store.members(EVENT_INDEX, run.now - MEMORY_SECONDS)
    return [event_id for event_id, _ in (*posts, *dismissed, *recent[-_EVENTS_REMEMBERED:])]


def _gather(
    run: Pass, batch: list[Changes], events: dict[str, Event], hashes: Hashes
) -> tuple[dict[str, Event], Placed]:
    retitled = [sighting for changes in batch for sighting in changes.retitled]
    arriving = [*retitled, *(sighting for changes in batch for sighting in changes.new)]
    titles = [sighting.item.title for sighting in arriving]
    # A dry run may overlap a pass.
    merger = Merger(events, titles, TitleIndex() if run.dry_run else run.services.titles, run.now)
    owners = known_owners(batch, events, hashes, run.now)
    arrived: Placed = []
    for number, sighting in enumerate(arriving):
        mention = _mention(sighting, run.now)
        owner = owner_of(sighting, number < len(retitled), owners, merger.events)
        if owner is None:
            owner = merger.place(mention)
        elif owner in merger.events and not is_told_in(merger.events[owner], mention):
            owner = merger.place_known(mention, owner)
        owners.update(dict.fromkeys(sighting.keys, owner))
        arrived.append((sighting, owner))
    merger.settle(judge(run, merger.grey_pairs))
    return merger.events, [(sighting, merger.final_id(owner)) for sighting, owner in arrived]


def _mention(sighting: Sighting, now: float) -> Mention:
    item = sighting.item
    return Mention(
        source=sighting.source.name,
        title=item.title,
        url=item.url,
        keys=sighting.keys,
        first_seen=now,
        ranks=((now, item.rank),) if item.rank else (),
        subscription=sighting.source.scraper.subscription,
        backlog=sighting.backlog or sighting.is_too_old(now),
        description=item.description,
        article_url=item.article_url,
        discussion_url=item.discussion_url,
        points=item.points,
        heat=None if item.rank else item.heat,
        parts=item._parts,
        category=item.category,
        published=min(item.published.timestamp(), now) if item.published else None,
    )


def _reranked(event: Event, sighting: Sighting, now: float) -> Event:
    """The same object if the rank has not changed."""
    rank = sighting.item.rank
    for place, mention in enumerate(event.mentions):
        is_same = mention.source == sighting.source.name and sighting.keys[0] in mention.keys
        if is_same and rank and rank != mention.rank:
            moved = replace(
                mention,
                ranks=(*mention.ranks, (now, rank))[-_RANKS_KEPT:],
                # An aggregator's row has neither.
                points=sighting.item.points or mention.points,
                discussion_url=sighting.item.discussion_url or mention.discussion_url,
            )
            mentions = (*event.mentions[:place], moved, *event.mentions[place + 1 :])
            return replace(event, mentions=mentions)
    return event


def _saving(run: Pass, event: Event, is_news: bool = True) -> list[Write]:
    seconds = run.settings.retention_seconds
    # An event must not outlive the record that it was told.
    told = (Renew(WORK.key(work_id(c.name, event.id)), seconds) for c in run.settings.channels)
    if is_news:
        return [*save_event(event, run.now, seconds), *told]
    return [EVENTS.put(event.id, event, seconds), *told]
