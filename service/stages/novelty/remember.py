"""The writes that record a reading. They are committed with the work that it causes."""

from collections.abc import Iterator
from dataclasses import replace

from service.context.run import Pass
from service.stages.novelty.hashes import claiming, renewing_key
from service.stages.novelty.sightings import Changes, Sighting
from service.store.entries import Known, relisting, renewing
from service.store.protocol import Write
from service.store.sources import CHECKPOINTS, SOURCE_SECONDS, checkpoint_id

Placed = list[tuple[Sighting, str]]
"""Sightings, each with the id of its event."""


def remember(
    run: Pass, changes: Changes, placed: Placed, hashes: dict[str, dict[str, str]]
) -> Iterator[Write]:
    source, last = changes.reading.source, changes.reading.checkpoint
    if not last:
        return
    is_due = last.is_due(run.now)
    checkpoint = replace(last, renewed_at=run.now) if is_due else last
    fresh = set() if is_due else set(last.keys)
    for sighting, event in placed:
        yield from claiming(run, sighting, event, hashes, fresh)
    if items := changes.reading.items:
        rows = [(key, event) for row, event in placed if not row.traits for key in row.keys]
        checkpoint = replace(
            checkpoint,
            keys=tuple(key for key, _ in rows),
            events=tuple(event for _, event in rows),
            has_entries=last.has_entries or bool(changes.entries),
            top=source.top,
            ranked_at=run.now if items[0].rank else 0,
        )
    elif is_due:  # even if empty for a while, a source brings its items back
        yield from (renewal for key in last.keys for renewal in renewing_key(key))
    if source.scraper.subscription:
        feed = run.first_name(source.name)
        yield from _listing(feed, changes, placed, run.now)
        yield from [renewing(feed)] * is_due
        # Format 1 kept only a feed's keys, and its entries' traits come from reading it.
        checkpoint = checkpoint.to_be_read_again if checkpoint.keys else checkpoint
    yield CHECKPOINTS.put(checkpoint_id(source), checkpoint, SOURCE_SECONDS)


def _listing(feed: str, changes: Changes, placed: Placed, now: float) -> Iterator[Write]:
    events = {sighting.traits: event for sighting, event in placed}
    listed = [
        (old, Known(traits, events.get(traits) or (old.event if old else "")))
        for traits, old in changes.entries.items()
    ]
    return relisting(feed, changes.remembered, listed, now) if listed else iter(())
