"""A channel's unfinished work, with its events as that channel sees them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from service.config.channels import ChannelSettings
from service.context.run import Pass
from service.store.events import EVENTS, Event
from service.store.outbox import WATCH_PREFIX, State, Work, unfinished_work

# A wait for search or the model must not be what expires work, even if passes are a day apart.
_HOURS_PER_WAIT = 24


@dataclass(frozen=True)
class Job:
    channel: ChannelSettings
    work: Work
    event: Event
    unseen_sources: frozenset[str] = frozenset()
    """Those with a text about the event, which the channel does not read."""

    def changed(self, state: State | None = None, **fields: Any) -> "Job":
        """With its work in this state, and with these fields."""
        work = self.work.to(state or self.work.state, **fields)
        return replace(self, work=work, event=_headed_by(work.headline, self.event))

    def is_too_old(self, now: datetime) -> bool:
        """Quiet hours do not count."""
        hours = self.channel.quiet.hours_since(self.work.since, now)
        return hours > self.channel.max_age_hours + _HOURS_PER_WAIT * self.work.waits


def open_jobs(run: Pass, channel: ChannelSettings) -> list[Job]:
    """Oldest first, and without the hits."""
    return [job for job in queued_jobs(run, channel) if not job.work.hit]


def open_hits(run: Pass, channel: ChannelSettings) -> list[Job]:
    return queued_jobs(run, channel, WATCH_PREFIX)


def queued_jobs(run: Pass, channel: ChannelSettings, prefix: str = "") -> list[Job]:
    """The hits, then the rest; without those whose record or event cannot be read."""
    queue = unfinished_work(run.store, channel.name, prefix)
    events = EVENTS.load(run.store, (work.event for work in queue if not work.hit))
    return [
        *(job_for_hit(channel, work) for work in queue if work.hit),
        *(job_for(channel, work, events[work.event]) for work in queue if work.event in events),
    ]


def job_for_hit(channel: ChannelSettings, work: Work) -> Job:
    """Its event holds only its own title, and has no id if that is in no event."""
    assert work.hit
    return Job(channel, work, Event(id=work.hit.event, mentions=work.hit.mentions))


def job_for(channel: ChannelSettings, work: Work, event: Event) -> Job:
    # A feed's page may be as private as its text.
    texts = (m for m in event.mentions if m.description or m.subscription)
    unseen = (m.source for m in texts if not channel.reads(m.source))
    return Job(
        channel, work, _headed_by(work.headline, as_seen_by(channel, event)), frozenset(unseen)
    )


def as_seen_by(channel: ChannelSettings, event: Event) -> Event:
    mentions = tuple(mention for mention in event.mentions if channel.reads(mention.source))
    return replace(event, mentions=mentions) if 0 < len(mentions) < len(event.mentions) else event


def _headed_by(title: str, event: Event) -> Event:
    if title in ("", event.lead.title):
        return event
    return replace(event, mentions=tuple(sorted(event.mentions, key=lambda m: m.title != title)))
