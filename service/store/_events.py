from dataclasses import dataclass

from service.store._table import Table


@dataclass(frozen=True, kw_only=True)
class Mention:
    """An item, as a part of its event."""

    source: str
    title: str
    url: str
    keys: tuple[str, ...]
    """What novelty knows the item by."""
    first_seen: float
    ranks: tuple[tuple[float, int], ...] = ()
    """The time and the new rank at each change. Empty where position means nothing."""
    subscription: bool = False
    description: str = ""
    category: str = ""
    published: float | None = None

    @property
    def rank(self) -> int | None:
        return self.ranks[-1][1] if self.ranks else None


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    mentions: tuple[Mention, ...]

    @property
    def lead(self) -> Mention:
        """The item whose title heads the post."""
        return self.mentions[0]

    @property
    def first_seen(self) -> float:
        return min(mention.first_seen for mention in self.mentions)


EVENTS = Table("event", Event)
EVENT_INDEX = "events"
"""Event ids by the time of their last change."""
