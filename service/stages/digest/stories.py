"""Gathers a digest's events into stories, each with its main news and its latest step. Pure."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from service.events.conflicts import Conflict, conflict
from service.events.developments import development, is_answer, is_turn, reacts, without_tolls
from service.grounding.rumours import tells_of_a_rumour
from service.stages.digest.importance import Rated
from service.stages.digest.likeness import Likeness
from service.stages.digest.previews import looks_ahead, may_fulfil
from service.store.events import Event, Mention

# Most events that are less alike than this belong to different stories on one subject.
_ANSWERS_FROM = 0.6
_FULFILS_FROM = 0.4
# A denial contradicts its news, and a launch may slip by a day: neither makes another story.
_OTHER_STORY = (Conflict.PLACES, Conflict.NAMES, Conflict.NUMBERS)


@dataclass(frozen=True)
class Story:
    members: Sequence[Rated]
    """In the order in which they happened."""
    previews: Sequence[Rated] = ()
    """Those that only awaited it."""

    @cached_property
    def merit(self) -> float:
        return max(member.merit for member in (*self.members, *self.previews))

    @cached_property
    def lead(self) -> Rated:
        """The news, unless a new toll has outdated it, or it was a rumour that is now denied."""
        lead = self.members[0]
        for member in self.members[1:]:
            event, headline = member.event, lead.event.lead
            is_hearsay = tells_of_a_rumour(headline.title) and reacts(event)
            is_newer = (
                is_turn(event.development) if event.story else _outdates(event.lead, headline)
            )
            lead = member if is_newer or is_hearsay else lead
        return lead

    @property
    def latest(self) -> Mention | None:
        headline, *others = self.lead.event.mentions
        if self.members[-1] is not self.lead:
            last = self.members[-1].event
            if last.earlier or not _outdates(headline, last.lead):
                return last.lead
        # What came in one pass with its news, or before it, is part of that event.
        steps = (mention for mention in others if _adds_to(headline, mention))
        return max(steps, key=lambda mention: mention.moment, default=None)


def stories_of(
    rated: Sequence[Rated], best: Mapping[str, Event], likeness: Likeness
) -> list[Story]:
    """Only the `best` events are searched for the news that a title awaits or follows up."""

    def nearest(event: Event, least: float, fits: Callable[[Event], bool]) -> Event | None:
        near = (best[other] for other in likeness.near(event.lead.title) if other != event.id)
        alike = {
            other: share
            for other in filter(fits, near)
            if (share := likeness.between(event.titles, other.titles)) >= least
            and not _is_other_story(event, other)
        }
        return max(alike, key=alike.__getitem__, default=None)

    def outcome(event: Event) -> Event | None:
        if event.story or not looks_ahead(event.lead.title):
            return None
        return nearest(event, _FULFILS_FROM, lambda other: may_fulfil(other.lead, event.lead))

    def news(event: Event) -> Event | None:
        def fits(other: Event) -> bool:
            is_news = not (reacts(other) or other.id in outcomes)
            return is_news and (reacts(event) or _goes_on(event.lead, other.lead))

        may_follow = reacts(event) or (event.is_subscribed and development(event.lead.title, [""]))
        return nearest(event, _ANSWERS_FROM, fits) if may_follow and not event.story else None

    outcomes = {event.id: found for event in best.values() if (found := outcome(event))}
    follows = {event.id: found for event in best.values() if (found := news(event))}
    members: defaultdict[str, list[Rated]] = defaultdict(list)
    previews: defaultdict[str, list[Rated]] = defaultdict(list)
    for one in sorted(rated, key=lambda one: _turn(one.event, follows)):
        if (event := one.event).id in outcomes:
            previews[_thread(outcomes[event.id], follows)].append(one)
        else:
            members[_thread(event, follows)].append(one)
    return [Story(together, previews[name]) for name, together in members.items()]


def _thread(event: Event, follows: Mapping[str, Event]) -> str:
    while event.id in follows:
        event = follows[event.id]
    return event.story[0] if event.story else event.id


def _turn(event: Event, follows: Mapping[str, Event]) -> tuple[bool, float, int]:
    """A reaction may well be listed before its news."""
    is_later = bool(event.earlier) or reacts(event) or event.id in follows
    return is_later, min(mention.moment for mention in event.mentions), len(event.earlier)


def _goes_on(entry: Mention, earlier: Mention) -> bool:
    """Merging never compares two entries of one feed, so it has not found this follow-up."""
    is_next = entry.source == earlier.source and entry.moment > earlier.moment
    return is_next and entry.subscription and bool(development(entry.title, [earlier.title]))


def _is_other_story(one: Event, other: Event) -> bool:
    return conflict(without_tolls(one.lead.title), without_tolls(other.lead.title)) in _OTHER_STORY


def _adds_to(headline: Mention, other: Mention) -> bool:
    """An answer belongs with its news, whichever was listed first."""
    if is_answer(other.title) and not is_answer(headline.title):
        return not _outdates(headline, other)
    return other.moment >= headline.moment and bool(development(other.title, [headline.title]))


def _outdates(news: Mention, other: Mention) -> bool:
    return news.moment > other.moment and is_turn(development(news.title, [other.title]) or "")
