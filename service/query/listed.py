"""The events that some sources had at their last reading."""

from collections.abc import Collection

from service.config.sources import SourceSettings
from service.context.view import View
from service.query.rankings import Rankings
from service.stages.novelty.hashes import load_hashes
from service.store.entries import known_entries
from service.store.events import EVENTS, Event, surviving_event
from service.store.roster import ROSTER, ROSTER_ID, Roster


def listed_events(
    view: View, rankings: Rankings, sources: Collection[SourceSettings]
) -> list[Event]:
    listings = [rankings.listing(source.name) for source in sources]
    rows = {k: i for last in listings for k, i in zip(last.keys, last.events, strict=False)}
    events = EVENTS.load(view.store, rows.values())
    held = {key for event in events.values() for m in event.mentions for key in m.keys}
    # The operator has moved these rows since, or format 1 did not note their events.
    moved = load_hashes(view.store, {key for last in listings for key in last.keys} - held)
    events |= EVENTS.load(view.store, (fields["event"] for fields in moved.values()))
    entries = _entries(view, [source.name for source in sources if source.scraper.subscription])
    events |= EVENTS.load(view.store, entries)
    merged = filter(None, (surviving_event(view.store, i) for i in entries - events.keys()))
    return list((events | {event.id: event for event in merged}).values())


def _entries(view: View, feeds: Collection[str]) -> set[str]:
    roster = ROSTER.get(view.store, ROSTER_ID) or Roster()
    first_names = {member.name: member.first_name for member in roster.sources}
    known = known_entries(view.store, [first_names.get(name, name) for name in feeds])
    return {e.event for entries in known.values() for e in entries if e.is_listed and e.event}
