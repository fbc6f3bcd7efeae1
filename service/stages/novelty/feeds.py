"""Which of a feed's entries are new."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

from scrapers.item import Item
from service.stages.novelty.identity import recognise
from service.stages.novelty.keys import entry_keys
from service.stages.novelty.sightings import Changes, Hashes, Sighting
from service.stages.novelty.traits import traits_of
from service.stages.scrape.stage import Reading
from service.store.entries import Known, Traits


def sort_entries(
    reading: Reading, feed: str, remembered: Sequence[Known], most_at_first: int, now: float
) -> Changes:
    source = reading.source
    if reading.checkpoint and reading.checkpoint.has_entries and not remembered:  # evicted
        reading = replace(reading, first_read=True)
    within_top = (i for i in reading.items or () if (i.rank or 0) <= (source.top or inf))
    items = {traits_of(item): item for item in within_top if item.title}
    entries = recognise(list(items), remembered, now, all(i.guid_decides for i in items.values()))
    changes = Changes(reading, remembered=remembered, entries=entries)
    unknown = {traits: items[traits] for traits, old in entries.items() if not old}
    for traits in _newest_first(unknown)[most_at_first:] if reading.first_read else ():
        changes.skipped.append(items.pop(traits))
    keys = dict(zip(items, entry_keys(feed, list(items.values())), strict=True))
    for traits in filter(items.__contains__, entries):
        entry = Sighting(source, items[traits], keys[traits], reading.first_read, traits=traits)
        if not (old := entries[traits]):
            changes.new.append(entry)
        elif traits.wording != old.traits.wording:
            changes.retitled.append(replace(entry, event=old.event))
        elif entry.item.rank:
            changes.repeated.append(replace(entry, event=old.event))
        elif entry.is_counted(now):
            changes.counted.append(replace(entry, event=old.event))
    return changes


def with_format_1(changes: Changes, hashes: Hashes, field: str) -> Changes:
    """Format 1 knew an entry only by its hashes, which have its source's `field`."""
    # Where `recognise` has met the guid or the link, its word stands.
    judged = {mark for old in changes.remembered for mark in old.traits.anchors}
    new, retitled, repeated = [], [*changes.retitled], [*changes.repeated]
    for entry in changes.new:
        assert entry.traits
        shown = [field in hashes.get(key, ()) for key in entry.keys]
        if judged.isdisjoint(entry.traits.anchors) and (shown[0] or shown[-1]):
            (repeated if shown[0] else retitled).append(entry)
        else:
            new.append(entry)
    return replace(changes, new=new, retitled=retitled, repeated=repeated)


def _newest_first(items: Mapping[Traits, Item]) -> list[Traits]:
    """Undated entries count as the newest, in their feed's order."""

    def age(traits: Traits) -> float:
        published = items[traits].published
        return -published.timestamp() if published else -inf

    return sorted(items, key=age)
