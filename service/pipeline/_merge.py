"""Gathers items into events and makes them pending work, in one step with their claims."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from service.config._channels import ChannelSettings
from service.pipeline._novelty import Novelty, Sighting, remember
from service.pipeline._pass import Pass
from service.store._events import EVENT_INDEX, EVENTS, Event, Mention
from service.store._ledger import Decision
from service.store._outbox import WORK, State, Work, work_for, work_id
from service.store._protocol import AddMember, Renew, Write
from service.store._table import fingerprint

_RANKS_KEPT = 200
_UNTOLD = (State.BASELINE, State.EXPIRED, State.FILTERED)


@dataclass
class Merged:
    placed: list[tuple[Sighting, str]] = field(default_factory=list)
    """Every sighting with the id of its event."""
    changed: dict[str, Event] = field(default_factory=dict)
    arrivals: dict[str, list[tuple[Sighting, Mention]]] = field(default_factory=dict)
    """The new items of each event."""


def merge(run: Pass, novelty: Novelty) -> None:
    ranked = (sighting for sighting in novelty.repeated if sighting.item.rank)
    ids = filter(None, map(novelty.event_of, (*novelty.new, *ranked)))
    merged = gather(novelty, EVENTS.load(run.store, ids), run.now)
    names = [channel.name for channel in run.settings.channels]
    earlier = work_for(run.store, names, list(merged.arrivals))

    writes = remember(run, novelty, merged.placed)
    decisions: list[Decision] = []
    for event in merged.changed.values():
        writes += _saving(run, event)
    for channel in run.settings.channels:
        for place, (event_id, arrivals) in enumerate(merged.arrivals.items()):
            if mine := [pair for pair in arrivals if channel.reads(pair[1].source)]:
                event, before = (
                    merged.changed[event_id],
                    earlier.get(work_id(channel.name, event_id)),
                )
                decisions += _joins(run, channel, event, [mention for _, mention in mine])
                if before is None or before.state in _UNTOLD:
                    first = all(sighting.first_read for sighting, _ in mine)
                    work = Work(channel=channel.name, event=event_id, since=run.now)
                    work = replace(work, first_sighting=first, place=place)
                    if all(_is_too_old(sighting, run.now) for sighting, _ in mine):
                        reason = "published before its source's `max_age_hours`"
                        work = replace(work, state=State.EXPIRED, reason=reason)
                        decisions.append(run.decision(channel.name, event, "expired", reason))
                    writes += run.saving(work)
    run.commit(writes, decisions)


def gather(novelty: Novelty, stored: Mapping[str, Event], now: float) -> Merged:
    """Items that share a key are one event."""
    merged = Merged()
    for sighting in novelty.repeated:
        event_id = novelty.event_of(sighting) or ""
        merged.placed.append((sighting, event_id))
        event = merged.changed.get(event_id) or stored.get(event_id)
        if event and (moved := _reranked(event, sighting, now)) != event:
            merged.changed[event_id] = moved

    owners = {key: fields["event"] for key, fields in novelty.known.items()}
    for sighting in novelty.new:
        owner = next((owners[key] for key in sighting.keys if key in owners), None)
        event_id = fingerprint(sighting.keys[0], str(now))[:12] if owner is None else owner
        owners.update(dict.fromkeys(sighting.keys, event_id))
        merged.placed.append((sighting, event_id))
        event = merged.changed.get(event_id) or stored.get(event_id)
        if event or owner is None:  # otherwise its event is past retention: old news
            mention = _mention(sighting, now)
            mentions = (*event.mentions, mention) if event else (mention,)
            merged.changed[event_id] = Event(id=event_id, mentions=mentions)
            merged.arrivals.setdefault(event_id, []).append((sighting, mention))
    return merged


def _is_too_old(sighting: Sighting, now: float) -> bool:
    published, hours = sighting.item.published, sighting.source.max_age_hours
    return bool(published and hours and now - published.timestamp() > hours * 3600)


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
        description=item.description,
        category=item.category,
        published=min(item.published.timestamp(), now) if item.published else None,
    )


def _reranked(event: Event, sighting: Sighting, now: float) -> Event:
    rank = sighting.item.rank

    def updated(mention: Mention) -> Mention:
        same = mention.source == sighting.source.name and set(mention.keys) & set(sighting.keys)
        if not (same and rank and rank != mention.rank):
            return mention
        return replace(mention, ranks=(*mention.ranks, (now, rank))[-_RANKS_KEPT:])

    return replace(event, mentions=tuple(map(updated, event.mentions)))


def _saving(run: Pass, event: Event) -> list[Write]:
    seconds = run.settings.retention_seconds
    return [
        EVENTS.put(event.id, event, seconds),
        AddMember(EVENT_INDEX, event.id, run.now, seconds),
        # An event must not outlive the record that it was told.
        *(Renew(WORK.key(work_id(c.name, event.id)), seconds) for c in run.settings.channels),
    ]


def _joins(
    run: Pass, channel: ChannelSettings, event: Event, mentions: list[Mention]
) -> Iterator[Decision]:
    lead = next(mention for mention in event.mentions if channel.reads(mention.source))
    for mention in mentions:
        if mention.source != lead.source:
            reason = f"the same title or link as on {lead.source}"
            yield run.decision(channel.name, event, "merged", reason, mention)
