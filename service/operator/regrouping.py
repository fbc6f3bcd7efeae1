"""Merging and splitting events. They hold, as no pass moves an item out of its event.

A post stays with the title that heads it, and a dismissal with the items that it marked.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from service.common.reasons import Reason
from service.config.channels import ChannelSettings
from service.context.jobs import as_seen_by
from service.context.run import Pass
from service.events.footer import listings_of
from service.operator.corrections import (
    AlreadyDone,
    CorrectionError,
    event_named,
    saving_event,
    works_of,
)
from service.operator.verdicts import correctable, follow_dismissals
from service.stages.novelty.hashes import repoint
from service.store.events import ABSORBED, EVENT_INDEX, EVENTS, Absorbed, Event, Mention
from service.store.outbox import WORK, State, Work, posts_key, queue_key, rebatching, work_id
from service.store.protocol import AddMember, Delete, RemoveMember, Write
from service.store.table import fingerprint

Move = tuple[Work, str]
"""Work, and the event that it now belongs to; "" if it is never to be sent."""


def numbered(run: Pass, event_id: str, numbers: Collection[int]) -> tuple[str, ...]:
    """The title keys of the items that have these numbers now."""
    event = event_named(run, event_id)
    if not numbers or not all(1 <= number <= len(event.mentions) for number in numbers):
        raise CorrectionError("{id} has items 1 to {n}", id=event.id, n=len(event.mentions))
    return tuple(event.mentions[number - 1].title_key for number in numbers)


def merge(run: Pass, event_id: str, other_id: str) -> Event:
    """Move the other event's items into the first. If either has a post, it gets no more."""
    correctable(run, other_id)
    own, other = correctable(run, event_id), event_named(run, other_id)
    if own.id == other.id:
        if event_id.strip().lower() == other_id.strip().lower():
            raise CorrectionError("name two different events")
        raise AlreadyDone("they are one event already")
    reason = Reason("merged", "merged from {id} by the operator", id=other.id)
    moved = tuple(replace(mention, joined=reason, similarity=None) for mention in other.mentions)
    event = replace(
        own,
        mentions=own.mentions + moved,
        story=tuple(member for member in own.story if member != other.id),
        absorbed=(*own.absorbed, *other.ids),
    )
    older = (old.event for old in ABSORBED.load(run.store, other.absorbed).values())
    writes = [*saving_event(run, event), *repoint(run.store, moved, event.id)]
    writes += [Delete(EVENTS.key(other.id)), RemoveMember(EVENT_INDEX, other.id)]
    writes += _absorbing(run, [other, *older], event.id)
    ours, theirs = _undismissed(run, own.id), _undismissed(run, other.id)
    moves, decisions = list[Move](), []
    for channel in run.settings.channels:
        if not (ended := theirs.get(channel.name)):
            continue
        sides = [(w, e) for w, e in ((ours.get(channel.name), own), (ended, other)) if w]
        work, channel_moves = _merged(sides, event.id)
        moves += channel_moves
        # Its own follow-ups still reply to a post that it had.
        ended = ended.to(State.SENT if ended.post_ids else State.MERGED, before_merge=())
        writes += [*run.saving(ended), *run.saving(_placed(run, channel, work, event))]
        decisions += [run.decision(channel.name, event, "merged", reason, m) for m in moved]
    run.commit([*writes, *_moving(run, moves)], decisions)
    follow_dismissals(run, event.id)
    return event


def split(run: Pass, event_id: str, titles: Collection[str]) -> Event:
    """Move the items with these title keys to one event of their own, and give that.

    The items of a merged event become that event again, as it was.
    """
    event = correctable(run, event_id)
    if not titles:
        raise CorrectionError("no item was chosen", fix="tick the items to split off")
    chosen = _keys(event) & set(titles)
    # After a split the event's id may have stayed with the chosen items.
    if not chosen or (chosen == _keys(event) and event.parted):
        raise AlreadyDone("it was split off already")
    if chosen == _keys(event):
        raise CorrectionError("that would leave the event without items")
    absorbed = [old.event for old in ABSORBED.load(run.store, event.absorbed).values()]
    others = _keys(event) - chosen
    # The event's id, and so its follow-ups, stay with the items that began it.
    is_flipped = event.lead.title_key in chosen and bool(_whole_in(others, absorbed, event))
    leaving = others if is_flipped else chosen
    revived = _whole_in(leaving, absorbed, event)
    rest, new = _parted(run, event, leaving, revived)
    writes = [*saving_event(run, rest), *saving_event(run, new), Delete(ABSORBED.key(new.id))]
    writes += [*repoint(run.store, new.mentions, new.id), *_absorbing(run, revived[1:], new.id)]
    works, posts = _undismissed(run, event.id), _posts_of_absorbed(run, event)
    reason = Reason("split", "split from {id} by the operator", id=event.id)
    moves, decisions = list[Move](), []
    for channel in run.settings.channels:
        work = works.get(channel.name)
        if work and work.has_left and work.headline in new.titles and not revived:
            raise CorrectionError(
                "the event was posted under that title; split off the other items instead"
            )
        own_posts = [post for post in posts if post.channel == channel.name]
        for side in (rest, new):
            if share := _share(run, channel, work, own_posts, side, new):
                moves.append((share, side.id))
                writes += run.saving(_placed(run, channel, share, side))
            else:
                writes += _forgetting(channel.name, side.id)
        if any(map(channel.reads, new.sources)):
            decisions += [run.decision(channel.name, new, "split", reason, m) for m in new.mentions]
    run.commit([*writes, *_moving(run, moves)], decisions)
    for side in (rest, new):
        follow_dismissals(run, side.id)
    return rest if is_flipped else new


def _merged(sides: Sequence[tuple[Work, Event]], event_id: str) -> tuple[Work, list[Move]]:
    """The work that has got furthest, which keeps what the others were."""
    works = [work for work, _ in sides]
    is_in_flight = any(work.state in (State.SENDING, State.DOUBTED) for work in works)
    if is_in_flight and sum(work.has_left for work in works) > 1:
        raise CorrectionError(
            "a post of theirs is still in doubt", fix="merge them after the next pass"
        )
    best = max(works, key=_progress)
    parts = [part for work in works for part in work.before_merge]
    parts += (_set_aside(w, event) for w, event in sides if not (w is best and w.has_left))
    moves = [(work, "") for work in works if work is not best and not work.has_left]
    return replace(best, before_merge=tuple(parts)), [*moves, (best, event_id)]


def _set_aside(work: Work, event: Event) -> Work:
    if work.state == State.WRITTEN:
        work = work.to(State.SENT) if work.post_ids else work.afresh(work.since)
    headline = work.headline if work.message else event.lead.title
    return replace(work, headline=headline, before_merge=())


def _share(
    run: Pass,
    channel: ChannelSettings,
    work: Work | None,
    posts: Sequence[Work],
    side: Event,
    new: Event,
) -> Work | None:
    """One side's work after a split: its post, else what it had before a merge, else a chance."""
    parts = [part for part in (work.before_merge if work else ()) if part.headline in side.titles]
    known = {part.post_ids for part in (*parts, work) if part}
    parts += (post for post in posts if post.headline in side.titles and post.post_ids not in known)
    choices = list(parts)
    if work and (work.message or work.has_left):
        choices[:0] = [work] * ((work.headline in new.titles) == (side is new))
    elif work and not parts and side is not new:
        choices = [work]
    best = max(choices, key=_progress, default=None)
    is_read = any(map(channel.reads, side.sources)) and not channel.watch_only
    if not ((is_read and (work or side is new)) or (best and best.message)):
        return None
    others = tuple(part for part in parts if part is not best)
    if not best or best.state == State.FILTERED:  # what filtered it may have gone
        return Work(channel=channel.name, event=side.id, since=run.now, before_merge=others)
    is_headed = best.message or best.has_left
    headline = best.headline if is_headed else ""
    return replace(best, channel=channel.name, headline=headline, before_merge=others)


def _parted(
    run: Pass, event: Event, leaving: set[str], revived: Sequence[Event]
) -> tuple[Event, Event]:
    """What stays, and what leaves."""
    before = {(m.source, m.title_key): m for old in revived[:1] for m in old.mentions}

    def as_before(mention: Mention) -> Mention:
        if old := before.get((mention.source, mention.title_key)):
            return replace(mention, joined=old.joined, similarity=old.similarity)
        return replace(mention, joined="", similarity=None)

    moved = tuple(as_before(m) for m in event.mentions if m.title_key in leaving)
    fresh = Event(id=fingerprint(event.id, *sorted(leaving), run.id)[:12], mentions=moved)
    new = replace(
        revived[0] if revived else fresh,
        mentions=moved,
        absorbed=tuple(old.id for old in revived[1:]),
        parted=(event.id,),
    )
    rest = replace(
        event,
        mentions=tuple(m for m in event.mentions if m.title_key not in leaving),
        absorbed=tuple(old for old in event.absorbed if old not in new.ids),
        parted=tuple(dict.fromkeys((*event.parted, new.id))),
        story=new.story if event.id in new.story else event.story,
        # A model judged them by titles that may have left.
        triaged_as=None,
        judged_news=None,
    )
    return rest, new


def _whole_in(titles: set[str], absorbed: Sequence[Event], event: Event) -> list[Event]:
    """The merged events that have items in the event, and none but with these title keys."""
    return [old for old in absorbed if set() < _keys(old) & _keys(event) <= titles]


def _keys(event: Event) -> set[str]:
    return {mention.title_key for mention in event.mentions}


def _undismissed(run: Pass, event_id: str) -> dict[str, Work]:
    """By channel. `follow_dismissals` dismisses again what is still covered."""
    works = works_of(run, event_id).items()
    return {name: replace(work.before_dismissal or work, channel=name) for name, work in works}


def _posts_of_absorbed(run: Pass, event: Event) -> list[Work]:
    """All that a merge by release 67734d6 has kept."""
    return [w for old in event.absorbed for w in works_of(run, old).values() if w.post_ids]


def _progress(work: Work) -> tuple[bool, ...]:
    if work.has_left:
        return (True,)
    return False, work.is_told, work.forced, work.state == State.PENDING


def _placed(run: Pass, channel: ChannelSettings, work: Work, event: Event) -> Work:
    """As the event's work, with that event's footer."""
    work, is_posted = replace(work, event=event.id), work.state in (State.SENT, State.STALE)
    if not (work.message and (is_posted or work.is_untried)):
        return work
    listings = listings_of(run.settings, as_seen_by(channel, event), work.message.language)
    work = replace(work, message=replace(work.message, listings=listings))
    return run.outdated(work) if is_posted else work


def _moving(run: Pass, moves: Sequence[Move]) -> Iterator[Write]:
    """Batches and the index of posts name work by its event."""
    seconds = run.settings.retention_seconds
    yield from rebatching(run.store, moves, seconds)
    for work, event_id in moves:
        key = posts_key(work.channel)
        is_renamed = work.has_left and event_id != work.event
        if is_renamed and (at := dict(run.store.members(key)).get(work.event)):
            yield from (RemoveMember(key, work.event), AddMember(key, event_id, at, seconds))


def _absorbing(run: Pass, events: Sequence[Event], into: str) -> list[Write]:
    return [ABSORBED.put(e.id, Absorbed(e, into), run.settings.retention_seconds) for e in events]


def _forgetting(channel: str, event_id: str) -> list[Write]:
    key = WORK.key(work_id(channel, event_id))
    return [Delete(key), RemoveMember(queue_key(channel), event_id)]
