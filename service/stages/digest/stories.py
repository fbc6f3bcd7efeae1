"""Gathers a digest's events into stories, each with its main news and its latest step. Pure."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from service.events.developments import development, is_turn, reacts
from service.grounding.rumours import tells_of_a_rumour
from service.stages.digest.importance import Rated
from service.stages.digest.likeness import Likeness
from service.stages.digest.previews import looks_ahead, may_fulfil
from service.store.events import Event, Mention

# Most events that are less alike than this belong to different stories on one subject.
_ANSWERS_FROM = 0.6
_FULFILS_FROM = 0.4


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
            is_hearsay = tells_of_a_rumour(lead.event.lead.title) and reacts(member.event)
            lead = member if is_turn(member.event.development) or is_hearsay else lead
        return lead

    @property
    def latest(self) -> Mention | None:
        if self.members[-1] is not self.lead:
            return self.members[-1].event.lead
        # What came in one pass with its news is part of that event.
        headline, *others = self.lead.event.mentions
        steps = (
            m
            for m in others
            if m.moment >= headline.moment and development(m.title, [headline.title])
        )
        return max(steps, key=lambda mention: mention.moment, default=None)


def stories_of(
    rated: Sequence[Rated], best: Mapping[str, Event], likeness: Likeness
) -> list[Story]:
    """Only the `best` events are searched for the news that a reaction or a preview is about."""

    def nearest(event: Event, least: float, fits: Callable[[Event], bool]) -> Event | None:
        near = (best[other] for other in likeness.near(event.lead.title) if other != event.id)
        alike = {
            other: likeness.between(event.titles, other.titles) for other in filter(fits, near)
        }
        found = max(alike, key=alike.__getitem__, default=None)
        return found if found and alike[found] >= least else None

    def outcome(event: Event) -> Event | None:
        if event.story or not looks_ahead(event.lead.title):
            return None
        return nearest(event, _FULFILS_FROM, lambda other: may_fulfil(other.lead, event.lead))

    def news(event: Event) -> Event | None:
        if event.story or not reacts(event):
            return None
        return nearest(event, _ANSWERS_FROM, lambda e: not (reacts(e) or e.id in outcomes))

    outcomes = {event.id: found for event in best.values() if (found := outcome(event))}
    members: defaultdict[str, list[Rated]] = defaultdict(list)
    previews: defaultdict[str, list[Rated]] = defaultdict(list)
    for one in sorted(rated, key=lambda one: _turn(one.event)):
        if (event := one.event).id in outcomes:
            previews[_thread(outcomes[event.id])].append(one)
        else:
            members[_thread((event.id in best and news(event)) or event)].append(one)
    return [Story(together, previews[thread]) for thread, together in members.items()]


def _thread(event: Event) -> str:
    return event.story[0] if event.story else event.id


def _turn(event: Event) -> tuple[bool, float, int]:
    """A reaction may well be listed before its news."""
    is_answer = bool(event.earlier) or reacts(event)
    return is_answer, min(mention.moment for mention in event.mentions), len(event.earlier)
