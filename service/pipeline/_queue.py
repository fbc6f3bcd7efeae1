"""A channel's unfinished work, with its events as that channel sees them."""

from dataclasses import dataclass, replace

from service.config._channels import ChannelSettings
from service.pipeline._pass import Pass
from service.store._events import EVENTS, Event
from service.store._outbox import Work, unfinished_work


@dataclass(frozen=True)
class Job:
    channel: ChannelSettings
    work: Work
    event: Event

    def changed(self, work: Work) -> "Job":
        return replace(self, work=work)


def open_jobs(run: Pass, channel: ChannelSettings) -> list[Job]:
    """Oldest first."""
    queue = unfinished_work(run.store, channel.name)
    events = EVENTS.load(run.store, (work.event for work in queue))
    return [
        Job(channel, work, _as_seen_by(channel, events[work.event]))
        for work in queue
        if work.event in events
    ]


def _as_seen_by(channel: ChannelSettings, event: Event) -> Event:
    mentions = tuple(mention for mention in event.mentions if channel.reads(mention.source))
    return replace(event, mentions=mentions or event.mentions)
