"""Gathers items into events and makes them pending work, in one step with their claims."""

from collections.abc import Container
from dataclasses import replace

from service.common.reasons import Reason
from service.context.judge import judge
from service.context.run import Pass
from service.events.matching import MEMORY_SECONDS, POST_MEMORY_SECONDS
from service.events.merger import Merger
from service.events.title_index import TitleIndex
from service.stages.merge.intake import take_in
from service.stages.novelty.stage import Novelty, Sighting, remember
from service.store.events import EVENT_INDEX, EVENTS, Event, Mention, save_event
from service.store.ledger import Decision
from service.store.outbox import WORK, posts_key, work_id
from service.store.protocol import Renew, Write

_RANKS_KEPT = 200
_EVENTS_REMEMBERED = 10_000

Placed = list[tuple[Sighting, str]]
"""Sightings, each with the id of its event."""


def merge(run: Pass, novelty: Novelty) -> None:
    stored = _load(run, novelty)
    events = dict(stored)
    placed = [(sighting, novelty.event_of(sighting) or "") for sighting in novelty.repeated]
    for sighting, event_id in placed:
        if event_id in events and sighting.item.rank:
            events[event_id] = _reranked(events[event_id], sighting, run.now)
    arrived: Placed = []
    if novelty.new or novelty.retitled:
        events, arrived = _gather(run, novelty, events)

    changed = [event for event in events.values() if event is not stored.get(event.id)]
    writes, decisions = take_in(
        run, stored, changed, [pair for pair in arrived if pair[1] in events]
    )
    decisions += (_old_news(run, sighting) for sighting, event in arrived if event not in events)
    writes += (write for event in changed for write in _saving(run, event))
    writes = [*remember(run, novelty, placed + arrived), *writes]
    # SQLite renews neighbours in one statement.
    run.commit(sorted(writes, key=lambda write: isinstance(write, Renew)), decisions)


def _load(run: Pass, novelty: Novelty) -> dict[str, Event]:
    """The events of the sightings; and, if there is anything to place, the recent ones."""
    arriving = [*novelty.new, *novelty.retitled]
    ranked = (sighting for sighting in novelty.repeated if sighting.item.rank)
    ids = _remembered(run) if arriving else []
    events = EVENTS.load(
        run.store, [*ids, *filter(None, map(novelty.event_of, (*arriving, *ranked)))]
    )
    relatives = (other for event in events.values() for other in event.story if other not in events)
    return events | EVENTS.load(run.store, relatives)


def _remembered(run: Pass) -> list[str]:
    """The events of two days, and those that were posted within a week."""
    posts = (
        post
        for channel in run.settings.channels
        for post in run.store.members(posts_key(channel.name), run.now - POST_MEMORY_SECONDS)
    )
    recent = run.store.members(EVENT_INDEX, run.now - MEMORY_SECONDS)
    return [event_id for event_id, _ in (*posts, *recent[-_EVENTS_REMEMBERED:])]


def _gather(
    run: Pass, novelty: Novelty, events: dict[str, Event]
) -> tuple[dict[str, Event], Placed]:
    arriving = [*novelty.retitled, *novelty.new]
    titles = [sighting.item.title for sighting in arriving]
    # A dry run may overlap a pass.
    merger = Merger(events, titles, TitleIndex() if run.dry_run else run.services.titles, run.now)
    owners = {key: fields["event"] for key, fields in novelty.known.items()}
    arrived: Placed = []
    for sighting in arriving:
        mention = _mention(sighting, run.now)
        owner = next((owners[key] for key in sighting.keys if key in owners), None)
        if owner is None:
            owner = merger.place(mention)
        elif owner in merger.events:
            owner = merger.place_known(mention, owner, _is_other_entry(sighting, owners))
        owners.update(dict.fromkeys(sighting.keys, owner))
        arrived.append((sighting, owner))
    merger.settle(judge(run, merger.grey_pairs))
    return merger.events, [(sighting, merger.final_id(owner)) for sighting, owner in arrived]


def _is_other_entry(sighting: Sighting, owners: Container[str]) -> bool | None:
    """Whether its guid is new, which only a guid that is more than the link can tell."""
    _, *link_and_guid = sighting.keys
    if not sighting.item.guid or (sighting.item.url and len(link_and_guid) < 2):
        return None
    return not link_and_guid or link_and_guid[-1] not in owners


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
        backlog=sighting.backlog,
        description=item.description,
        article_url=item.article_url,
        discussion_url=item.discussion_url,
        points=item.points,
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


def _old_news(run: Pass, sighting: Sighting) -> Decision:
    template = "its title or link has been listed for longer than `store.retention_days`"
    return Decision(
        at=run.timestamp,
        channel=None,
        source=sighting.source.name,
        title=sighting.item.title,
        event=None,
        category=None,
        outcome="expired",
        reason=Reason("retention_days", template),
    )


def _saving(run: Pass, event: Event) -> list[Write]:
    seconds = run.settings.retention_seconds
    # An event must not outlive the record that it was told.
    told = (Renew(WORK.key(work_id(c.name, event.id)), seconds) for c in run.settings.channels)
    return [*save_event(event, run.now, seconds), *told]
