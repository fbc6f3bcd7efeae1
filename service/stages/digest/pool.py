"""The events that a digest chooses from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf

from service.config.channels import ChannelSettings
from service.config.digests import DigestSettings
from service.config.filter import FilterSettings
from service.config.settings import DAY_SECONDS
from service.context.jobs import Job, job_for
from service.context.view import View
from service.events.developments import development, is_turn
from service.events.headline import best_headline
from service.stages.digest.previews import without_previews
from service.stages.digest.roundups import has_roundup, split_roundups
from service.store.events import EVENT_INDEX, EVENTS, Event, Mention
from service.store.outbox import Work


@dataclass(frozen=True)
class Window:
    start: float
    end: float
    before: tuple[float, float] = (inf, inf)
    """The start and end of the last edition's."""

    def holds(self, mention: Mention) -> bool:
        """Feeds show entries late, or date them at midnight, and no digest may miss those."""
        start, end = self.before
        is_late = start < mention.moment and end < mention.first_seen <= self.end
        return not mention.backlog and (self.start < mention.moment <= self.end or is_late)


def reader_of(view: View, digest: DigestSettings) -> ChannelSettings:
    """The digest's filter as a channel's, which jobs and the scorer take."""
    reader = ChannelSettings.model_construct(
        **{key: getattr(digest, key) for key in FilterSettings.model_fields}
    )
    reader.resolve_groups(view.settings.source_names)
    return reader


def jobs_in(view: View, reader: ChannelSettings, window: Window) -> list[Job]:
    """Those that grew in the window, as they were at its end, and the stories of its roundups."""
    jobs = _grown(view, reader, window)
    if not any(map(has_roundup, jobs)):
        return jobs
    # A roundup repeats the day before's news, which a digest may have told.
    eve = Window(window.start - DAY_SECONDS, window.end, window.before)
    jobs = split_roundups(_grown(view, reader, eve))
    return [job for job in jobs if any(map(window.holds, job.event.mentions))]


def _grown(view: View, reader: ChannelSettings, window: Window) -> list[Job]:
    changed = (event for event, _ in view.store.members(EVENT_INDEX, window.start))
    events = (
        event
        for event in EVENTS.load(view.store, changed).values()
        if any(window.holds(m) and reader.reads(m.source) for m in event.mentions)
    )
    return list(_jobs(reader, events, window))


def earlier_news(
    view: View, reader: ChannelSettings, ids: Iterable[str], window: Window
) -> list[Job]:
    """From before the window, to lead what happened in it. An entry that has a date cannot."""
    events = (
        event
        for event in EVENTS.load(view.store, ids).values()
        if any(reader.reads(m.source) and not m.published for m in event.mentions)
    )
    return list(_jobs(reader, events, window))


def _headline(event: Event) -> str:
    """As things stand: not what was awaited or feared, once that has happened."""
    if not event.mentions[1:]:
        return event.lead.title
    title = best_headline(without_previews(event))
    turns = tuple(m for m in event.mentions if is_turn(development(m.title, [title]) or ""))
    return best_headline(replace(event, mentions=turns)) if turns else title


def _jobs(reader: ChannelSettings, events: Iterable[Event], window: Window) -> Iterator[Job]:
    for event in events:
        mentions = tuple(
            replace(mention, ranks=tuple(rank for rank in mention.ranks if rank[0] <= window.end))
            if mention.ranks
            else mention
            for mention in event.mentions
            if mention.moment <= window.end
        )
        if any(reader.reads(mention.source) for mention in mentions):
            work = Work(channel=reader.name, event=event.id, since=window.end)
            job = job_for(reader, work, replace(event, mentions=mentions))
            yield job.changed(headline=_headline(job.event))
