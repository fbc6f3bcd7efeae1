from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scrapers.item import Item
from service.config.sources import SourceSettings
from service.stages.scrape.stage import Reading
from service.store.entries import Known, Traits
from service.store.sources import SEEN_SECONDS

Hashes = Mapping[str, Mapping[str, str]]
"""The stored hash of each key that has been seen."""

NEWS_HOURS = 7 * 24


@dataclass(frozen=True)
class Sighting:
    source: SourceSettings
    item: Item
    keys: tuple[str, ...]
    first_read: bool
    """Its source has not been read before."""
    backlog: bool = False
    """Its source is read whole for the first time, and was not read this far."""
    traits: Traits | None = None
    """Only a feed's entry has them."""
    event: str = ""
    """The one that its feed remembers it in."""

    def event_in(self, hashes: Hashes) -> str:
        # A hash also follows the operator's corrections.
        return next((hashes[key]["event"] for key in self.keys if key in hashes), "") or self.event

    def is_counted(self, now: float) -> bool:
        item = self.item
        has_count = bool(item.points or item.heat) and not item.rank
        return has_count and self.age_hours(now) <= NEWS_HOURS

    def age_hours(self, now: float) -> float:
        return (now - self.item.published.timestamp()) / 3600 if self.item.published else 0

    def is_too_old(self, now: float) -> bool:
        """A list may rank something old, and a first reading takes what there is."""
        usual = NEWS_HOURS if self.traits and not self.first_read else None
        hours = self.source.max_age_hours or usual
        return bool(hours and self.age_hours(now) > hours)


@dataclass(frozen=True)
class Changes:
    """What one reading shows."""

    reading: Reading
    new: list[Sighting] = field(default_factory=list)
    """New to their source, though another source may have shown them."""
    retitled: list[Sighting] = field(default_factory=list)
    repeated: list[Sighting] = field(default_factory=list)
    """Of a feed, only those with a rank."""
    counted: list[Sighting] = field(default_factory=list)
    """A feed's other known entries, where their votes or comments may still matter."""
    skipped: list[Item] = field(default_factory=list)
    """The older entries of a long first reading, which get no event."""
    remembered: Sequence[Known] = ()
    entries: Mapping[Traits, Known | None] = field(default_factory=dict)
    """A feed's, each with what it was remembered as."""

    def looks_back(self, now: float) -> bool:
        """A first reading, or a list's after a break, may show what the hashes have forgotten."""
        last = self.reading.checkpoint
        has_lapsed = last and last.keys and now - last.renewed_at > SEEN_SECONDS
        return bool(self.new and (self.reading.first_read or has_lapsed))

    def with_counts(self, now: float) -> list[Sighting]:
        """The known items that have a count in place of a rank."""
        return [*self.counted, *(row for row in self.repeated if row.is_counted(now))]

    @property
    def size(self) -> int:
        """How many of its items cause writes, apart from a list's renewals."""
        changed = sum(not old or old.traits != traits for traits, old in self.entries.items())
        return changed or len(self.new) + len(self.retitled)
