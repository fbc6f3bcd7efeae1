"""What a pass's new items and ranks mean for each channel's work."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from channels.message import Message
from service.common.reasons import Reason, Text, code_of, worded
from service.config.channels import ChannelSettings
from service.context.jobs import as_seen_by
from service.context.run import Pass
from service.events.developments import reacts
from service.events.footer import BIG_CLIMB, TOP, climb, listings_of
from service.stages.novelty.sightings import Sighting
from service.store.events import EVENT_INDEX, EVENTS, Event, Mention
from service.store.ledger import Decision
from service.store.outbox import State, Work, mark_key, work_for, work_id
from service.store.protocol import Put, Write
from service.store.sources import SOURCE_SECONDS

_UNTOLD = (State.BASELINE, State.EXPIRED, State.FILTERED)
_SETTLED_SECONDS = 240
_TOLD_IN_DAYS_FROM = 48


def take_in(
    run: Pass,
    before: Mapping[str, Event],
    changed: Sequence[Event],
    arrived: Sequence[tuple[Sighting, str]],
) -> tuple[list[Write], list[Decision]]:
    """The writes and decisions, for the caller to commit."""
    sightings = defaultdict(list)
    for sighting, event_id in arrived:
        sightings[event_id].append(sighting)
    events = {event.id: event for event in changed}
    newcomers = _new_channels(run)
    recent = _recent_events(run, newcomers) | events
    names = [channel.name for channel in run.settings.channels]
    works = work_for(run.store, names, list(recent))
    reactions = (event for event in changed if event.id not in before and reacts(event))
    intake = _Intake(run, before, {news for event in reactions for news in event.earlier})
    for channel in _posting_channels(run):
        is_new = channel in newcomers
        for event in (recent if is_new else events).values():
            if any(map(channel.reads, event.sources)):
                mine = [s for s in sightings[event.id] if channel.reads(s.source.name)]
                work = works.get(work_id(channel.name, event.id))
                intake.take(channel, as_seen_by(channel, event), work, mine, is_new)
        intake.writes.append(Put(mark_key(channel.name), "1", SOURCE_SECONDS))
    return intake.writes, intake.decisions


def _posting_channels(run: Pass) -> list[ChannelSettings]:
    return [channel for channel in run.settings.channels if not channel.watch_only]


def _new_channels(run: Pass) -> list[ChannelSettings]:
    channels = _posting_channels(run)
    marks = run.store.values([mark_key(channel.name) for channel in channels])
    return [channel for channel, mark in zip(channels, marks, strict=True) if not mark]


def _recent_events(run: Pass, newcomers: Sequence[ChannelSettings]) -> dict[str, Event]:
    """A channel that is added later takes its first posts from these."""
    if not newcomers:
        return {}
    since = run.now - 3600 * max(channel.max_age_hours for channel in newcomers)
    return EVENTS.load(run.store, (event for event, _ in run.store.members(EVENT_INDEX, since)))


@dataclass
class _Intake:
    run: Pass
    before: Mapping[str, Event]
    answered: set[str]
    """The events that a new one reacts to."""
    writes: list[Write] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    def take(
        self,
        channel: ChannelSettings,
        event: Event,
        work: Work | None,
        sightings: Sequence[Sighting],
        is_new_channel: bool,
    ) -> None:
        arrivals = {(sighting.source.name, sighting.keys) for sighting in sightings}
        for mention in event.mentions[1:]:
            if (mention.source, mention.keys) in arrivals:
                code, how, score = code_of(mention.joined), mention.joined, mention.similarity or 0
                reason = Reason(code or "similar", "{how} (score {n:.2f})", how=how, n=score)
                self.decisions.append(
                    self.run.decision(channel.name, event, "merged", reason, mention)
                )
        if work is None:
            if sightings or is_new_channel:
                first = is_new_channel or _are_first(sightings)
                self._queue(channel, event, sightings, first)
        elif work.state in _UNTOLD:
            is_backlog = bool(sightings) and all(sighting.backlog for sighting in sightings)
            if not is_backlog and self._has_grown(channel, event, work):
                first = bool(sightings) and _are_first(sightings)
                self._queue(channel, event, sightings, first)
        elif work.first_sighting and not is_new_channel and not _are_first(sightings):
            self.writes += self.run.saving(replace(work, first_sighting=False))
        elif work.message:
            self._refresh(channel, event, work, work.message)

    def _has_grown(self, channel: ChannelSettings, event: Event, work: Work) -> bool:
        """By a source or a reaction; or by a climb, or a title that may be judged otherwise."""
        old = as_seen_by(channel, self.before.get(event.id, event))
        if event.sources > old.sources or event.id in self.answered:
            return True
        if work.state == State.FILTERED:
            return event.titles != old.titles
        then, now = (listings_of(self.run.settings, e, "en") for e in (old, event))
        if work.state == State.EXPIRED:
            return bool(climb(then, now))
        # A reshuffle of the first reading is not news.
        return self.run.now - work.since >= _SETTLED_SECONDS and any(
            map(_has_soared, event.mentions)
        )

    def _queue(
        self, channel: ChannelSettings, event: Event, sightings: Sequence[Sighting], first: bool
    ) -> None:
        run = self.run
        place = len(self.writes)
        work = Work(
            channel=channel.name, event=event.id, since=run.now, first_sighting=first, place=place
        )
        if sightings and all(sighting.is_too_old(run.now) for sighting in sightings):
            reason = age_reason(min(sighting.age_hours(run.now) for sighting in sightings))
            work = work.to(State.EXPIRED, reason=reason)
            self.decisions.append(run.decision(channel.name, event, "expired", reason))
        elif sightings and all(sighting.backlog for sighting in sightings):
            reason = Reason("top", "already listed when its source was first read whole (top)")
            work = work.to(State.BASELINE, reason=reason, first_sighting=False)
            self.decisions.append(run.decision(channel.name, event, "baseline", reason))
        self.writes += run.saving(work)

    def _refresh(
        self, channel: ChannelSettings, event: Event, work: Work, message: Message
    ) -> None:
        """Bring the footer up to date, once another list has the event or it has climbed."""
        listings = listings_of(self.run.settings, event, message.language)
        climbed = climb(message.listings, listings)
        if not climbed and len(listings) <= len(message.listings):
            return
        updated = replace(work, message=replace(message, listings=listings))
        if work.state in (State.SENT, State.STALE):
            updated = self.run.outdated(updated)
            if climbed and channel.climb_notices and not work.noticed:
                updated = replace(updated, noticed=True)
                self.writes += self.run.saving(self._notice(updated, climbed))
            elif climbed:
                self.decisions.append(self.run.decision(channel.name, event, "climbed", climbed))
        elif work.state != State.WRITTEN or work.post_ids or work.batch:
            return
        self.writes += self.run.saving(updated)

    def _notice(self, post: Work, climbed: Text) -> Work:
        assert post.message
        headline, language = f"📈 {post.message.headline}", post.message.language
        return Work(
            channel=post.channel,
            event=post.event,
            since=self.run.now,
            headline=post.headline,
            notice=climbed,
            message=Message(
                headline=headline,
                kind="notice",
                id=f"{post.id}+notice",
                language=language,
                summary=worded(climbed, language),
                listings=post.message.listings,
            ),
        )


def _are_first(sightings: Sequence[Sighting]) -> bool:
    return all(sighting.first_read for sighting in sightings)


def _has_soared(mention: Mention) -> bool:
    return bool(
        mention.peak and mention.peak <= TOP and mention.ranks[0][1] - mention.peak >= BIG_CLIMB
    )


def age_reason(hours: float) -> Reason:
    if hours < _TOLD_IN_DAYS_FROM:
        template = "published {n:.1f} hours before it was first seen (its source's max_age_hours)"
        return Reason("max_age_hours", template, n=hours)
    template = "published {n:.0f} days before it was first seen (its source's max_age_hours)"
    return Reason("max_age_hours", template, n=hours / 24)
