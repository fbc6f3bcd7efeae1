"""All that is known about one event."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from scrapers.text import one_line
from service.common.reasons import Invalid
from service.context.view import View
from service.operator.history import ChannelStatus, EventHistory, history_of
from service.query.answers import check_limit, headline_of, local
from service.query.rankings import Rankings
from service.query.wording import sentence
from service.query.words import MOST_CHARACTERS
from service.store.briefs import Writing
from service.store.digests import DIGEST_PREFIX
from service.store.events import Event, Mention, surviving_event
from service.store.ledger import Decision


@dataclass(frozen=True)
class CheckedBrief:
    summary: str
    why: str
    points: tuple[str, ...]
    cites: tuple[int, ...]
    """The numbers of its evidence."""


@dataclass(frozen=True)
class Evidence:
    number: int
    site: str
    title: str
    text: str
    url: str
    published: str | None


@dataclass(frozen=True)
class Sighting:
    source: str
    title: str
    url: str
    first_seen: str
    left_at: str | None
    best_rank: int | None
    rank_now: int | None


@dataclass(frozen=True)
class Posting:
    channel: str
    state: str
    reason: str
    post_url: str


@dataclass(frozen=True)
class Step:
    at: str
    channel: str | None
    outcome: str
    title: str
    reason: str


@dataclass(frozen=True)
class Relative:
    event: str
    title: str
    relation: Literal["earlier", "later", "similar"]


@dataclass(frozen=True)
class EventDetails:
    event: str
    title: str
    category: str | None
    first_seen: str
    brief: CheckedBrief | None
    evidence: tuple[Evidence, ...]
    channels: tuple[Posting, ...]
    relatives: tuple[Relative, ...]
    total_items: int
    items: tuple[Sighting, ...]
    total_decisions: int
    decisions: tuple[Step, ...]


def event_details(view: View, event_id: str, limit: int) -> EventDetails:
    """Of that event, or the one that it was merged into. Raises `Invalid`.

    `limit` is for its items, the earliest first, and for its decisions, the latest first.
    """
    check_limit(limit)
    event = _event(view, one_line(event_id, MOST_CHARACTERS))
    history, rankings = history_of(view, event), Rankings(view)
    # One channel's, so that the brief's numbers are those of the evidence.
    writings = [status.writing for status in history.channels]
    writing = max(writings, key=lambda w: (bool(w.brief), len(w.evidence)), default=Writing(()))
    items = sorted(event.mentions, key=lambda mention: mention.first_seen)
    details = EventDetails(
        event=event.id,
        title=headline_of(event).title,
        category=history.category.name if history.category else None,
        first_seen=local(view, event.first_seen),
        brief=CheckedBrief(b.summary, b.why, b.points, b.sources) if (b := writing.brief) else None,
        evidence=tuple(_evidence(writing)),
        channels=tuple(_posting(view, status) for status in history.channels),
        relatives=tuple(_relatives(history)),
        total_items=len(items),
        items=tuple(_sighting(view, rankings, mention) for mention in items[:limit]),
        total_decisions=len(history.decisions),
        decisions=tuple(_step(view, decision) for decision in history.decisions[::-1][:limit]),
    )
    return view.services.discreet(details)


def _event(view: View, event_id: str) -> Event:
    event = surviving_event(view.store, event_id.lower())
    if not event or event.id.startswith(DIGEST_PREFIX):
        days = view.settings.store.retention_days
        raise Invalid("no event of the last {n} days has the id `{id}`", n=days, id=event_id)
    return event


def _evidence(writing: Writing) -> Iterator[Evidence]:
    for number, found in enumerate(writing.evidence, 1):
        published = str(found.published) if found.published else None
        yield Evidence(number, found.site, found.title, found.text, found.url, published)


def _posting(view: View, status: ChannelStatus) -> Posting:
    work = status.work
    return Posting(work.channel, work.state.value, sentence(view, work.reason), status.url)


def _relatives(history: EventHistory) -> Iterator[Relative]:
    event = history.event
    for other in history.relatives:
        title = headline_of(other).title
        if other.id in event.story:
            yield Relative(other.id, title, "earlier" if other.id in event.earlier else "later")
        else:
            yield Relative(other.id, title, "similar")


def _sighting(view: View, rankings: Rankings, mention: Mention) -> Sighting:
    standing = rankings.standing([mention])
    return Sighting(
        source=mention.source,
        title=mention.title,
        url=mention.url,
        first_seen=local(view, mention.first_seen),
        left_at=local(view, mention.crossings[-1]) if mention.has_left else None,
        best_rank=mention.peak,
        rank_now=standing.rank if standing and standing.is_current else None,
    )


def _step(view: View, decision: Decision) -> Step:
    reason = sentence(view, decision.reason)
    return Step(decision.at, decision.channel, decision.outcome, decision.title, reason)
