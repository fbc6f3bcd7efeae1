"""Finds events, and gathers all that is known about one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from channels.message import Message
from service.common.reasons import Reason, explained
from service.common.titles import normalise
from service.config.channels import ChannelSettings
from service.context.jobs import job_for
from service.context.view import View
from service.editorial.lexicon import Category
from service.events.headline import best_headline
from service.events.worth import worth_of
from service.operator.catalogue import Catalogue, catalogue_of
from service.operator.search import matching, words_of
from service.stages.enrich.evidence import evidence_for
from service.stages.select.score import score
from service.stages.write.compose import compose
from service.store.briefs import WRITINGS, Writing, writing_id
from service.store.events import EVENTS, Event, Mention
from service.store.ledger import LEDGER_KEY, Decision, read_ledger
from service.store.outbox import WORK, Work, work_for, work_id
from service.store.usage import CALLS_KEY, Call, read_calls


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
    earlier_posts: dict[str, Event]
    """By work."""


def find_events(view: View, text: str = "") -> list[Event]:
    return list(EVENTS.load(view.store, find_ids(view, text)).values())


def find_ids(view: View, text: str) -> list[str]:
    """Of those with the text's words in their titles, or with that id; the latest to grow first."""
    with catalogue_of(view) as catalogue:
        return latest_first(view, catalogue, searched(view, catalogue, text))


def searched(view: View, catalogue: Catalogue, text: str) -> list[str]:
    if not normalise(text):
        return catalogue.ids()
    if text.strip() in catalogue:
        return [text.strip()]
    return matching(text, catalogue.facts(view, _searchable))


def latest_first(view: View, catalogue: Catalogue, ids: Sequence[str]) -> list[str]:
    grown = catalogue.facts(view, _last_grown, ids)
    return sorted(grown, key=grown.__getitem__, reverse=True)


def items_found(event: Event, text: str) -> list[Mention]:
    """Those that a search found the event by, unless its own title shows that."""
    titles = {title: normalise(title) for title in event.titles}
    if matching(text, {event.id: titles[event.lead.title]}):
        return []
    found = matching(text, titles) or [t for w in words_of(text) for t in matching(w, titles)]
    firsts = {mention.title: mention for mention in reversed(event.mentions)}
    return [firsts[title] for title in event.titles[1:] if title in found]


def find_titles(view: View, catalogue: Catalogue, text: str, most: int) -> list[Decision]:
    """The last decision about each watched or eventless title with the words, the latest first."""
    moments = catalogue.loose_titles(view)
    found = matching(text, {title: title for title in moments})
    titles = sorted(found, key=moments.__getitem__, reverse=True)[:most]
    decisions = {
        normalise(decision.title): decision
        for at in sorted({moments[title] for title in titles})
        for decision in read_ledger(view.store, at, until=at)
        if decision.outcome == "watched" or not decision.event
    }
    return [decisions[title] for title in titles if title in decisions]


def earlier_posts(view: View, events: Sequence[Event], works: Iterable[Work]) -> dict[str, Event]:
    """By work that has no post: the post in its channel that its event follows or is like."""
    relatives = {event.id: event.relatives for event in events}
    pairs = [(w, other) for w in works if not w.is_told for other in relatives.get(w.event, ())]
    posts = WORK.load(view.store, (work_id(work.channel, other) for work, other in pairs))
    told = [(w, o) for w, o in pairs if (post := posts.get(work_id(w.channel, o))) and post.is_told]
    others = EVENTS.load(view.store, (other for _, other in told))
    found: dict[str, Event] = {}
    for work, other in ((work, others[other]) for work, other in told if other in others):
        # The one that the reason names goes before the rest.
        if work.id not in found or other.lead.title in explained(work.reason).sentence:
            found[work.id] = other
    return found


def history_of(view: View, event: Event) -> EventHistory:
    store, channels = view.store, view.settings.channels
    works = work_for(store, [channel.name for channel in channels], [event.id])
    with catalogue_of(view) as catalogue:
        decided, called = (catalogue.moments(view, k, event.ids) for k in (LEDGER_KEY, CALLS_KEY))
    decisions = (
        d
        for at in decided
        for i in event.ids
        for d in read_ledger(store, at, i, at)
        if d.event == i
    )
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
        calls=[call for at in called for i in event.ids for call in read_calls(store, at, i, at)],
        relatives=list(EVENTS.load(store, (*event.parted, *event.relatives)).values()),
        earlier_posts=earlier_posts(view, [event], works.values()),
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


def _searchable(_: View, event: Event) -> str:
    return "\n".join(map(normalise, event.titles))


def _last_grown(_: View, event: Event) -> float:
    return event.last_grown
