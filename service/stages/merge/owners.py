"""The event that already has an item's title or link."""

from collections.abc import Mapping, Sequence

from service.stages.novelty.sightings import Changes, Hashes, Sighting
from service.store.events import Event, Mention


def known_owners(
    batch: Sequence[Changes], events: Mapping[str, Event], hashes: Hashes, now: float
) -> dict[str, str]:
    """By key: from the hashes, or where those have expired, from the lists and the events."""
    sought = {key for c in batch if c.looks_back(now) for new in c.new for key in new.keys}
    mentions = ((m, event) for event in (events.values() if sought else ()) for m in event.mentions)
    arriving = (key for c in batch for sighting in (*c.new, *c.retitled) for key in sighting.keys)
    return (
        {key: event.id for mention, event in mentions for key in sought.intersection(mention.keys)}
        | {key: row.event for c in batch for row in c.repeated if row.event for key in row.keys}
        | {key: hashes[key]["event"] for key in arriving if key in hashes}
    )


def owner_of(
    sighting: Sighting, is_retitled: bool, owners: Mapping[str, str], events: Mapping[str, Event]
) -> str | None:
    """The event may be gone from the store."""
    found = [owners[key] for key in sighting.keys if key in owners]
    # Whatever a new entry shares, it is none of its feed's others, unless those are forgotten.
    if sighting.traits and not (is_retitled or sighting.first_read):
        found = [e for e in found if e in events and sighting.source.name not in events[e].sources]
    return next(iter(found), sighting.event if is_retitled else None)


def is_told_in(event: Event, mention: Mention) -> bool:
    """As when a feed goes back and forth between two titles."""
    return any((m.source, m.title) == (mention.source, mention.title) for m in event.mentions)
