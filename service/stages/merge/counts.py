"""Keeps unranked items' votes and comments roughly current, for digests to rank by."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from service.stages.novelty.sightings import Hashes, Sighting
from service.store.events import Event, Mention

# A smaller change is not worth a write.
_LEAST_GROWTH = 1.25
_LEAST_ADDED = 3


def recounted(
    events: Mapping[str, Event], sightings: Iterable[Sighting], hashes: Hashes
) -> dict[str, Event]:
    """Only the events in which a count has grown."""
    grown: dict[str, Event] = {}
    for sighting in sightings:
        event_id = sighting.event_in(hashes)
        if event := grown.get(event_id) or events.get(event_id):
            mentions = tuple(_recounted(mention, sighting) for mention in event.mentions)
            if mentions != event.mentions:
                grown[event_id] = replace(event, mentions=mentions)
    return grown


def _recounted(mention: Mention, sighting: Sighting) -> Mention:
    item = sighting.item
    is_same = mention.source == sighting.source.name and not (
        mention.ranks or set(mention.keys).isdisjoint(sighting.keys)
    )
    if is_same and (_has_grown(mention.points, item.points) or _has_grown(mention.heat, item.heat)):
        return replace(
            mention, points=item.points or mention.points, heat=item.heat or mention.heat
        )
    return mention


def _has_grown(old: int | None, new: int | None) -> bool:
    return (new or 0) >= max(_LEAST_GROWTH * (old or 0), (old or 0) + _LEAST_ADDED)
