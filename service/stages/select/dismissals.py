"""A dismissal marks items, and covers the whole story that they are in, however it grows."""

from collections.abc import Sequence
from dataclasses import replace

from service.common.reasons import Reason
from service.context.jobs import Job
from service.context.run import Pass
from service.store.events import DISMISSED_INDEX, EVENTS, EVERYWHERE, Event, whole_story
from service.store.outbox import State, Work, rebatching, work_for
from service.store.protocol import AddMember, TrimMembers

DISMISSED = Reason("dismissed", "the operator dismissed it")


def mark_of(run: Pass, channel: str) -> str:
    """It outlasts a rename."""
    return run.first_channel_names.get(channel, channel)


def dismissed_in(run: Pass, event: Event) -> set[str]:
    """The marks of its story."""
    story = whole_story(run.store, event)
    marks = {mark for member in story for m in member.mentions for mark in m.dismissed_in}
    return marks | {mark_of(run, work.channel) for work in unmarked_dismissals(run, story[1:])}


def is_dismissed(run: Pass, event: Event, *channels: str) -> bool:
    """In each of the channels; with none, everywhere."""
    marks, own = dismissed_in(run, event), {mark_of(run, channel) for channel in channels}
    return EVERYWHERE in marks or set() < own <= marks


def unmarked_dismissals(run: Pass, events: Sequence[Event]) -> list[Work]:
    """Release 67734d6 changed only the work."""
    names, ids = [channel.name for channel in run.settings.channels], [e.id for e in events]
    works = work_for(run.store, names, ids).values() if ids else ()
    return [work for work in works if work.state == State.DISMISSED and not work.before_dismissal]


def without_dismissed(run: Pass, jobs: Sequence[Job]) -> list[Job]:
    """The others are ended."""
    return _without(run, jobs, [job.event for job in jobs])


def without_dismissed_hits(run: Pass, jobs: Sequence[Job]) -> list[Job]:
    events = EVENTS.load(run.store, (job.event.id for job in jobs if job.event.id))
    return _without(run, jobs, [events.get(job.event.id, job.event) for job in jobs])


def end_dismissed(run: Pass, works: Sequence[tuple[Work, Event]]) -> None:
    seconds, ids = run.settings.retention_seconds, {w.event for w, _ in works if not w.hit}
    writes = [write for work, _ in works for write in run.saving(_dismissed(work))]
    writes += [TrimMembers(DISMISSED_INDEX, run.now - seconds)]
    writes += (AddMember(DISMISSED_INDEX, event_id, run.now, seconds) for event_id in ids)
    unsent = ((work, "") for work, _ in works if not work.has_left)
    run.commit(
        [*writes, *rebatching(run.store, unsent, seconds)],
        [run.decision(work.channel, event, "dismissed", DISMISSED) for work, event in works],
    )


def _without(run: Pass, jobs: Sequence[Job], events: Sequence[Event]) -> list[Job]:
    kept, ended = [], []
    for job, event in zip(jobs, events, strict=True):
        if job.work.has_left or not is_dismissed(run, event, job.channel.name):
            kept.append(job)
        else:
            ended.append((job.work, job.event))
    if ended:
        end_dismissed(run, ended)
    return kept


def _dismissed(work: Work) -> Work:
    # Its batch goes on without it, so it is written again after an undo.
    is_unsent = work.state == State.WRITTEN
    before = work.afresh(work.since) if is_unsent else work
    work = replace(work, before_dismissal=before, before_merge=())
    return work.to(State.DISMISSED, reason=DISMISSED, message=None)
