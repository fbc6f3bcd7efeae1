"""Notes when an item leaves its list and when it returns. Only the operator's pages read that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from service.context.run import Pass
from service.stages.novelty.hashes import load_hashes
from service.stages.novelty.remember import Placed
from service.stages.novelty.sightings import Changes
from service.store.events import EVENTS, Event, Mention

_CROSSINGS_KEPT = 100


def with_absences(
    run: Pass, batch: Sequence[Changes], placed: Mapping[str, Placed], events: Mapping[str, Event]
) -> dict[str, Event]:
    """Only the events in which an item has left or returned. `placed` is by source."""
    # A list that could not be read says nothing of its rows.
    lists = [c for c in batch if c.reading.items and c.reading.items[0].rank]
    gone = [_gone(changes, placed[changes.reading.source.name]) for changes in lists]
    # A hash also follows the operator's corrections.
    hashes = load_hashes(run.store, (key for rows in gone for key, _ in rows if key))
    left = [{hashes.get(key, {}).get("event") or event for key, event in rows} for rows in gone]
    known = {**EVENTS.load(run.store, set().union(*left) - events.keys()), **events}
    noted: dict[str, Event] = {}
    for changes, ids in zip(lists, left, strict=True):
        rows = placed[changes.reading.source.name]
        listed = {row.keys[0] for row, _ in rows}
        for event_id in ids.union(event for _, event in rows) & known.keys():
            event = noted.get(event_id, known[event_id])
            mentions = tuple(_noted(m, changes, listed, run.now) for m in event.mentions)
            if mentions != event.mentions:
                noted[event_id] = replace(event, mentions=mentions)
    return noted


def _gone(changes: Changes, placed: Placed) -> list[tuple[str, str]]:
    """The key and the event of each row that only the last listing had. An entry has no key."""
    last, keys = changes.reading.checkpoint, {key for row, _ in placed for key in row.keys}
    rows = zip(last.keys, last.events, strict=False) if last else ()
    entries = set(changes.remembered).difference(changes.entries.values())
    return [
        *(row for row in rows if row[0] not in keys),
        *(("", entry.event) for entry in entries if entry.is_listed),
    ]


def _noted(mention: Mention, changes: Changes, listed: set[str], now: float) -> Mention:
    if mention.source != changes.reading.source.name or not mention.ranks:
        return mention
    is_absent, last = listed.isdisjoint(mention.keys), changes.reading.checkpoint
    # What left before absences were noted has not left just now.
    if is_absent == mention.has_left or (is_absent and last and last.lacks(mention.keys)):
        return mention
    kept = mention.crossings[2:] if len(mention.crossings) >= _CROSSINGS_KEPT else mention.crossings
    return replace(mention, crossings=(*kept, now))
