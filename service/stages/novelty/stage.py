"""Which items are new. Nothing is written here: claims are committed with the work they cause."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from service.context.run import Pass
from service.stages.novelty.feeds import sort_entries, with_format_1
from service.stages.novelty.hashes import load_hashes, source_field
from service.stages.novelty.lists import rows_of, sort_rows
from service.stages.novelty.sightings import Changes
from service.stages.scrape.stage import Reading
from service.store.entries import known_entries
from service.store.sources import CHECKPOINTS, checkpoint_id

# Only a few of a first reading are posted, so the new feeds share this many events.
_FIRST_ENTRIES = 4000
_LEAST_OF_A_FEED, _MOST_OF_A_FEED = 5, 1000


@dataclass(frozen=True)
class Novelty:
    changes: Sequence[Changes]
    hashes: dict[str, dict[str, str]]
    """Of the keys that have been seen."""


def check_novelty(run: Pass, readings: Sequence[Reading]) -> Novelty:
    readings = _without_idle(run, readings)
    feeds = _feeds(run, [reading for reading in readings if reading.source.scraper.subscription])
    rows = {r.source.name: list(rows_of(r)) for r in readings if r.source.name not in feeds}
    sightings = chain(*rows.values(), *(c.new + c.retitled + c.repeated for c in feeds.values()))
    hashes = load_hashes(run.store, (key for sighting in sightings for key in sighting.keys))

    def changes_in(reading: Reading) -> Changes:
        name, field = reading.source.name, source_field(run, reading.source)
        if name in feeds:
            return with_format_1(feeds[name], hashes, field)
        return sort_rows(reading, rows[name], hashes, field)

    changes = list(map(changes_in, readings))
    run.log.counts["new"] = sum(len(c.new) + len(c.skipped) for c in changes)
    return Novelty(changes, hashes)


def _without_idle(run: Pass, readings: Sequence[Reading]) -> list[Reading]:
    """A source that has nothing to record costs no write."""
    stored = CHECKPOINTS.load(run.store, (checkpoint_id(r.source) for r in readings if not r.items))

    def is_idle(reading: Reading) -> bool:
        last = stored.get(checkpoint_id(reading.source))
        return bool(last and last == reading.checkpoint and not last.is_due(run.now))

    return [reading for reading in readings if not is_idle(reading)]


def _feeds(run: Pass, readings: Sequence[Reading]) -> dict[str, Changes]:
    changed = {run.first_name(r.source.name): r for r in readings if r.items}
    share = _FIRST_ENTRIES // max(sum(reading.first_read for reading in changed.values()), 1)
    most = min(max(share, _LEAST_OF_A_FEED), _MOST_OF_A_FEED)
    remembered = known_entries(run.store, list(changed))
    return {reading.source.name: Changes(reading) for reading in readings} | {
        reading.source.name: sort_entries(reading, feed, remembered[feed], most, run.now)
        for feed, reading in changed.items()
    }
