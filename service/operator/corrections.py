"""An operator's corrections. They hold, as no pass moves an item out of its event."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from service.common.reasons import Fault, Reason
from service.context.jobs import as_seen_by
from service.context.run import Pass
from service.context.wiring import Services
from service.events.footer import listings_of
from service.operator.renames import follow_renames
from service.stages.novelty.hashes import repoint
from service.store.digests import DIGEST_PREFIX
from service.store.events import EVENT_INDEX, EVENTS, Event, save_event
from service.store.format import check_format
from service.store.lease import between_passes
from service.store.outbox import State, Work, work_for
from service.store.protocol import Delete, RemoveMember, Write
from service.store.table import fingerprint


class CorrectionError(Fault):
    """The correction cannot be made. The message says why."""


@contextmanager
def correcting(services: Services, waiting: bool = True) -> Iterator[Pass]:
    """Holds the lease. Raises `Conflict` if a pass has it, at once unless `waiting`."""
    settings = services.settings
    check_format(services.store)
    # The wait always lasts one lease longer, which a negative one cancels.
    wait = settings.pass_seconds if waiting else -settings.lease_seconds
    with between_passes(services.store, settings.lease_seconds, wait) as claim:
        run = Pass(services, services.store, claim, False, threading.Event())
        follow_renames(run)
        yield run


def split(run: Pass, event_id: str, numbers: Collection[int]) -> Event:
    """Move the numbered items, and any with their titles, to a new event that may be posted."""
    event = _event(run, event_id)
    if not numbers or not all(1 <= number <= len(event.mentions) for number in numbers):
        raise CorrectionError("{id} has items 1 to {n}", id=event.id, n=len(event.mentions))
    titles = {event.mentions[number - 1].title_key for number in numbers}
    moved = [
        replace(m, joined="", similarity=None) for m in event.mentions if m.title_key in titles
    ]
    kept = tuple(mention for mention in event.mentions if mention.title_key not in titles)
    if not kept:
        raise CorrectionError("that would leave the event without items")
    works = _works(run, event)
    if any(work.is_told and work.headline == m.title for work in works.values() for m in moved):
        raise CorrectionError(
            "the event was posted under that title; split off the other items instead"
        )
    rest = replace(event, mentions=kept)
    new = Event(id=fingerprint(event.id, *sorted(titles), run.id)[:12], mentions=tuple(moved))
    writes = [*_saving(run, rest), *_saving(run, new), *repoint(run.store, moved, new.id)]
    decisions = []
    for channel in run.settings.channels:
        if work := works.get(channel.name):
            writes += run.saving(_refooted(run, work, as_seen_by(channel, rest)))
        if any(map(channel.reads, new.sources)):
            writes += run.saving(Work(channel=channel.name, event=new.id, since=run.now))
            reason = Reason("split", "split from {id} by the operator", id=event.id)
            decisions += [run.decision(channel.name, new, "split", reason, m) for m in moved]
    run.commit(writes, decisions)
    return new


def merge(run: Pass, event_id: str, other_id: str) -> Event:
    """Move the other event's items into the first. If either has a post, it gets no more."""
    event, other = _event(run, event_id), _event(run, other_id)
    if event.id == other.id:
        raise CorrectionError("name two different events")
    reason = Reason("merged", "merged from {id} by the operator", id=other.id)
    moved = tuple(replace(mention, joined=reason, similarity=None) for mention in other.mentions)
    story = tuple(member for member in event.story if member != other.id)
    absorbed = (*event.absorbed, other.id, *other.absorbed)
    event = replace(event, mentions=event.mentions + moved, story=story, absorbed=absorbed)
    writes = [*_saving(run, event), *repoint(run.store, moved, event.id)]
    writes += [Delete(EVENTS.key(other.id)), RemoveMember(EVENT_INDEX, other.id)]
    ours, theirs = _works(run, event), _works(run, other)
    decisions = []
    for channel in run.settings.channels:
        if not (ended := theirs.get(channel.name)):
            continue
        work = max(filter(None, (ours.get(channel.name), ended)), key=_progress)
        work = _refooted(run, replace(work, event=event.id), as_seen_by(channel, event))
        # Its own follow-ups still reply to a post that it had.
        state = State.SENT if ended.post_ids else State.MERGED
        writes += [*run.saving(ended.to(state)), *run.saving(work)]
        decisions += [run.decision(channel.name, event, "merged", reason, m) for m in moved]
    run.commit(writes, decisions)
    return event


def post_anyway(run: Pass, event_id: str, channel: str) -> None:
    """Past the filter, the floor, the budget and quiet hours."""
    event, _ = _open_work(run, event_id, channel)
    work = Work(channel=channel, event=event.id, since=run.now, forced=True)
    reason = Reason("forced", "the operator chose to post it anyway")
    run.commit(run.saving(work), [run.decision(channel, event, "approved", reason)])


def dismiss(run: Pass, event_id: str, channel: str) -> None:
    """For good, however it grows."""
    event, work = _open_work(run, event_id, channel)
    reason = Reason("dismissed", "the operator dismissed it")
    work = work.to(State.DISMISSED, reason=reason, message=None)
    run.commit(run.saving(work), [run.decision(channel, event, "dismissed", work.reason)])


def _open_work(run: Pass, event_id: str, channel: str) -> tuple[Event, Work]:
    event = _event(run, event_id)
    if not (work := _works(run, event).get(channel)):
        raise CorrectionError("no channel named {channel} reads it", channel=channel)
    if not work.is_open:
        template, title = "“{title}” is already {state} in {channel}", event.lead.title
        raise CorrectionError(template, title=title, state=work.state.value, channel=channel)
    return event, work


def _event(run: Pass, event_id: str) -> Event:
    event = EVENTS.get(run.store, event_id.strip().lower())
    if event and not event.id.startswith(DIGEST_PREFIX):
        return event
    raise CorrectionError("there is no event {id}; `hotbrief events` lists their ids", id=event_id)


def _works(run: Pass, event: Event) -> dict[str, Work]:
    """By channel."""
    names = [channel.name for channel in run.settings.channels]
    return {work.channel: work for work in work_for(run.store, names, [event.id]).values()}


def _progress(work: Work) -> tuple[bool, ...]:
    is_out = bool(work.post_ids) or work.state in (State.SENDING, State.DOUBTED, State.UNKNOWN)
    is_dismissed = work.state == State.DISMISSED
    return is_out, is_dismissed, work.is_told, work.forced, work.state == State.PENDING


def _refooted(run: Pass, work: Work, event: Event) -> Work:
    if not work.message or work.state not in (State.SENT, State.STALE):
        return work
    message = replace(
        work.message, listings=listings_of(run.settings, event, work.message.language)
    )
    return run.outdated(replace(work, message=message))


def _saving(run: Pass, event: Event) -> list[Write]:
    return save_event(event, run.now, run.settings.retention_seconds)
