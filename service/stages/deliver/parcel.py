"""What goes out as one message: one job, or a batch of posts or of hits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from channels.message import Message
from service.config.channels import ChannelSettings
from service.context.jobs import Job
from service.stages.watch.message import watch_message
from service.store.outbox import BATCHES, State, Work, work_for
from service.store.protocol import Store
from service.store.table import fingerprint

_MORE = {"zh": "{first}（等 {count} 条）", "en": "{first} (and {rest} more)"}


@dataclass(frozen=True)
class Parcel:
    jobs: tuple[Job, ...]
    """They take every step together, in one commit."""
    message: Message
    is_whole: bool = True
    """Not if a record of its batch is gone: an edit would then take a post away."""

    @property
    def work(self) -> Work:
        """The first, which stands for all."""
        return self.jobs[0].work

    @property
    def channel(self) -> ChannelSettings:
        return self.jobs[0].channel

    def changed(self, state: State | None = None, **fields: Any) -> "Parcel":
        return replace(self, jobs=tuple(job.changed(state, **fields) for job in self.jobs))


def batch_of(jobs: Sequence[Job]) -> Parcel:
    messages = [job.work.message for job in jobs if job.work.message]
    batch = fingerprint(*(message.id for message in messages))
    return Parcel(tuple(jobs), _combined(batch, messages)).changed(batch=batch)


def parcels_of(store: Store, jobs: Iterable[Job]) -> list[Parcel]:
    """Those that have left together stay together."""
    together: dict[str, list[Job]] = {}
    for job in jobs:
        together.setdefault(job.work.batch or job.work.id, []).append(job)
    return [_parcel(store, jobs) for jobs in together.values()]


def _parcel(store: Store, jobs: Sequence[Job]) -> Parcel:
    """A batch is looked for and edited whole, though some of its jobs may have ended."""
    work = jobs[0].work
    assert work.message
    if not work.batch:
        return Parcel(tuple(jobs), work.message)
    subjects = BATCHES.get(store, work.batch) or ()
    works = work_for(store, [work.channel], list(subjects)).values() or [job.work for job in jobs]
    places = {work.id: place for place, work in enumerate(works)}
    in_order = sorted(jobs, key=lambda job: places.get(job.work.id, len(places)))
    messages = [work.message for work in works if work.message]
    return Parcel(tuple(in_order), _combined(work.batch, messages), len(messages) == len(subjects))


def _combined(batch: str, messages: Sequence[Message]) -> Message:
    first, count = messages[0], len(messages)
    if first.kind == "watch":
        sections = [section for message in messages for section in message.sections]
        return replace(watch_message(sections, first.language), id=batch)
    if count == 1:
        return replace(first, id=batch)
    headline = _MORE[first.language].format(first=first.headline, count=count, rest=count - 1)
    return Message(
        headline=headline, kind="batch", id=batch, language=first.language, posts=tuple(messages)
    )
