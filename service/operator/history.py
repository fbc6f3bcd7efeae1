"""Finds events, and gathers all that is known about one."""

from dataclasses import dataclass, replace
from functools import lru_cache

from channels.message import Message
from service.common.reasons import Reason
from service.common.titles import normalise
from service.config.channels import ChannelSettings
from service.context.jobs import job_for
from service.context.view import View
from service.editorial.lexicon import Category
from service.events.headline import best_headline
from service.events.worth import worth_of
from service.stages.enrich.evidence import evidence_for
from service.stages.select.score import score
from service.stages.write.compose import compose
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.events import EVENT_INDEX, EVENTS, Event
from service.store.ledger import Decision, read_ledger
from service.store.outbox import Work, work_for, work_id
from service.store.usage import Call, read_calls

_searchable = lru_cache(20_000)(normalise)


@dataclass(frozen=True)
class ChannelStatus:
    """An event's way in one channel."""

    work: Work
    writing: Writing
    message: Message
    """As it was written; else as it would go out with no search."""
    url: str


@dataclass(frozen=True)
class EventHistory:
    event: Event
    category: Category | None
    basis: Reason
    """Its heat and its value."""
    channels: list[ChannelStatus]
    decisions: list[Decision]
    calls: list[Call]
    relatives: list[Event]


def find_events(view: View, text: str = "", since: float = 0) -> list[Event]:
    """Those with the text in a title, or as their id; the latest to grow first."""
    wanted, ids = normalise(text), (event for event, _ in view.store.members(EVENT_INDEX, since))
    found = (
        event
        for event in EVENTS.load(view.store, ids).values()
        if not wanted
        or text.strip() == event.id
        or any(wanted in _searchable(t) for t in event.titles)
    )
    return sorted(found, key=lambda event: -event.last_grown)


def history_of(view: View, event: Event) -> EventHistory:
    store, channels = view.store, view.settings.channels
    works = work_for(store, [channel.name for channel in channels], [event.id])
    since = event.first_seen
    decisions = (d for i in event.ids for d in read_ledger(store, since, i) if d.event == i)
    return EventHistory(
        event=event,
        category=view.category(event),
        basis=score(event, (), view.sources, 0, {}, worth_of(event, view.sources)).basis,
        channels=[
            _status(view, c, works[key], event)
            for c in channels
            if (key := work_id(c.name, event.id)) in works
        ],
        decisions=sorted(decisions, key=lambda decision: decision.at),
        calls=[call for event_id in event.ids for call in read_calls(store, since, event_id)],
        relatives=list(EVENTS.load(store, event.relatives).values()),
    )


def _status(view: View, channel: ChannelSettings, work: Work, event: Event) -> ChannelStatus:
    language, job = channel.language or view.settings.language, job_for(channel, work, event)
    job = job.changed(headline=work.headline or best_headline(job.event))
    ids = (writing_id(event_id, language, job.unseen_sources) for event_id in event.ids)
    writing = next(iter(WRITINGS.load(view.store, ids).values()), None)
    is_searched = writing is not None
    writing = writing or Writing(tuple(evidence_for(view, job, (), language)))
    preview = compose(view, job.event, writing, language)
    preview = replace(preview, no_background=preview.no_background and is_searched)
    destination = view.services.channels[channel.name]
    is_there = work.post_ids and work.address == destination.address
    return ChannelStatus(
        work,
        writing,
        work.message or preview,
        destination.link_to(work.post_ids[0]) if is_there else "",
    )
