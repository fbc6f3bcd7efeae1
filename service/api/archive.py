"""One day of a digest or a channel, as readers may see it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import groupby, islice

from channels.message import Message
from service.context.view import View
from service.stages.watch.message import watch_message
from service.store.digests import Stage, days_of, editions_at
from service.store.outbox import posts_key, work_for

_EARLIER_DAYS = 14
_PAGE_SIZE = 50


@dataclass(frozen=True)
class Told:
    message: Message
    at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Day:
    date: str
    """As in 2030-03-05; "" if there is no day yet."""
    told: Sequence[Told]
    """Newest first."""
    sources: Sequence[str]
    """Their labels."""
    later: str | None
    earlier: Sequence[str]
    """The nearest days that have something, newest first."""
    has_more: bool = False
    """On its next page."""


def digest_day(view: View, name: str, language: str, date: str | None, page: int) -> Day:
    """With no `date`, the latest. Only the editions that the page needs are loaded."""
    days = days_of(view.store, name)
    released = partial(editions_at, Stage.RELEASED, view.store, name)
    edition = next(released([date] if date else days), None)
    date = edition.date if edition else date or ""
    names = (source for item in edition.items for source in item.sources) if edition else ()
    earlier = released(day for day in days if day < date)
    later = released(day for day in reversed(days) if date and day > date)
    return Day(
        date=date,
        told=[Told(edition.message)] if edition and edition.message and page == 1 else [],
        sources=[view.settings.source_label(source, language) for source in dict.fromkeys(names)],
        later=next((e.date for e in later), None),
        earlier=[e.date for e in islice(earlier, _EARLIER_DAYS)],
    )


def channel_day(view: View, name: str, language: str, date: str | None, page: int) -> Day:
    """With no `date`, the latest. A notice says nothing new, so it is left out."""
    days: dict[str, dict[str, datetime]] = {}
    for subject, moment in view.store.members(posts_key(name))[::-1]:
        if not subject.endswith("+notice"):
            at = datetime.fromtimestamp(moment, view.settings.zone)
            days.setdefault(str(at.date()), {})[subject] = at
    date = date or max(days, default="")
    sent = days.get(date, {})
    works = work_for(view.store, [name], list(sent)[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE])
    posts = [Told(work.message, sent[work.subject]) for work in works.values() if work.message]
    labels = (listing.source for post in posts for listing in post.message.listings)
    return Day(
        date=date,
        told=list(_with_hits_together(posts, language)),
        sources=list(dict.fromkeys(labels)),
        later=min((day for day in days if day > date), default=None),
        earlier=[day for day in days if day < date][:_EARLIER_DAYS],
        has_more=len(sent) > page * _PAGE_SIZE,
    )


def _with_hits_together(posts: Iterable[Told], language: str) -> Iterator[Told]:
    """Each hit is stored as a message of its own, and is only a line."""
    for are_hits, run in groupby(posts, lambda post: post.message.kind == "watch"):
        alike = list(run)
        if are_hits:
            sections = [section for hit in alike for section in hit.message.sections]
            alike = [replace(alike[0], message=watch_message(sections, language))]
        yield from alike
