from dataclasses import dataclass
from operator import itemgetter

from scrapers.item import Part
from service.common.reasons import Text
from service.store.protocol import AddMember, Store, Write
from service.store.table import Table

EVERYWHERE = "*"


@dataclass(frozen=True, kw_only=True, slots=True)
class Mention:
    """An item, as a part of its event."""

    source: str
    title: str
    url: str
    keys: tuple[str, ...]
    """What novelty knows the item by. The first changes with its title."""
    first_seen: float
    ranks: tuple[tuple[float, int], ...] = ()
    """The time and the new rank at each change. Empty where position means nothing."""
    crossings: tuple[float, ...] = ()
    """When it left its list and when it returned, in turn."""
    subscription: bool = False
    description: str = ""
    category: str = ""
    published: float | None = None
    joined: Text = ""
    """Why it is in its event, unless it began it."""
    similarity: float | None = None
    backlog: bool = False
    """It was old when first seen, or lay below `top` before its source was first read whole."""
    article_url: str = ""
    discussion_url: str = ""
    points: int | None = None
    """As of its last change of rank or, without one, its last growth by a quarter."""
    heat: int | None = None
    """An unranked entry's comments, or whatever else its source counts."""
    parts: tuple[Part, ...] = ()
    """A roundup's stories."""
    dismissed_in: tuple[str, ...] = ()
    """Channels by their first names, or `EVERYWHERE`. It goes with the item from event to event."""

    @property
    def text_url(self) -> str:
        """What it points at."""
        return self.article_url or self.url

    @property
    def moment(self) -> float:
        """When it was published, as far as is known."""
        return self.published or self.first_seen

    @property
    def title_key(self) -> str:
        return self.keys[0]

    @property
    def rank(self) -> int | None:
        return self.ranks[-1][1] if self.ranks else None

    @property
    def has_left(self) -> bool:
        return len(self.crossings) % 2 == 1

    @property
    def peak(self) -> int | None:
        return min(map(itemgetter(1), self.ranks)) if self.ranks else None


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    id: str
    mentions: tuple[Mention, ...]
    story: tuple[str, ...] = ()
    """The ids of an event and its follow-ups, in order, this one among them. Mostly empty."""
    development: Text = ""
    """What makes it a follow-up."""
    resembles: tuple[str, ...] = ()
    """Events that seem to be of its story."""
    echoes: tuple[str, ...] = ()
    """Events that may be the same news, though not surely enough to merge."""
    absorbed: tuple[str, ...] = ()
    """Events that the operator merged into it. Their records keep their ids."""
    parted: tuple[str, ...] = ()
    """Events that the operator split it from, or from it."""
    triaged_as: str | None = None
    """The category that a model gave it; "" if the model could not tell."""
    judged_news: str | None = None
    """A model's "yes" or "no" to whether it is news; "" if the model could not tell."""

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.absorbed)

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(mention.title for mention in self.mentions))

    @property
    def sources(self) -> set[str]:
        return {mention.source for mention in self.mentions}

    @property
    def is_subscribed(self) -> bool:
        return any(mention.subscription for mention in self.mentions)

    @property
    def last_grown(self) -> float:
        return max(mention.first_seen for mention in self.mentions)

    @property
    def earlier(self) -> tuple[str, ...]:
        """The events that this one follows up."""
        return self.story[: self.story.index(self.id)] if self.story else ()

    @property
    def relatives(self) -> tuple[str, ...]:
        return (*self.earlier, *self.later, *self.echoes, *self.resembles)

    @property
    def later(self) -> tuple[str, ...]:
        return self.story[self.story.index(self.id) + 1 :] if self.story else ()

    @property
    def lead(self) -> Mention:
        """The item whose title heads the post."""
        return self.mentions[0]

    @property
    def entry(self) -> Mention | None:
        """A feed's entry or a forum's article, whose link readers want whatever else is cited."""
        return next((m for m in self.mentions if m.subscription or m.discussion_url), None)

    @property
    def first_seen(self) -> float:
        return min(mention.first_seen for mention in self.mentions)


@dataclass(frozen=True)
class Absorbed:
    """An event as it was when the operator merged it into another."""

    event: Event
    into: str


ABSORBED = Table("absorbed", Absorbed)
DISMISSED_INDEX = "dismissed"
"""Event ids by when the operator dismissed them."""
EVENTS = Table("event", Event, cached=3000)
EVENT_INDEX = "events"
"""Event ids by the time of their last change."""


def part_id(event_id: str, mark: str) -> str:
    """Of a roundup's story, which is an event only within a digest."""
    return f"{event_id}~{mark[:8]}"


def stored_event(event_id: str) -> str:
    """The id itself, or that of the roundup whose story it names."""
    return event_id.partition("~")[0]


def surviving_event(store: Store, event_id: str) -> Event | None:
    """That event, or the one that it was merged into."""
    if event := EVENTS.get(store, event_id):
        return event
    absorbed = ABSORBED.get(store, event_id)
    return EVENTS.get(store, absorbed.into) if absorbed else None


def whole_story(store: Store, event: Event) -> list[Event]:
    """The event first, then all that it follows or that follows it, across merges."""
    found, known = [event], set(event.ids)
    for member in found:
        merged = ABSORBED.load(store, member.absorbed).values() if member.absorbed else ()
        for other_id in (*member.story, *(i for old in merged for i in old.event.story)):
            if other_id not in known and (other := surviving_event(store, other_id)):
                found += [other] * (other.id not in known)
                known.update(other.ids)
    return found


def save_event(event: Event, now: float, seconds: int) -> list[Write]:
    return [EVENTS.put(event.id, event, seconds), AddMember(EVENT_INDEX, event.id, now, seconds)]
