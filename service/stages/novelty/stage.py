"""Which items are new. Nothing is written here: claims are committed with the work they cause."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from scrapers.item import Item
from service.config.sources import SourceSettings
from service.context.run import Pass
from service.stages.novelty.identity import identify
from service.stages.scrape.stage import Reading
from service.store.events import Event, Mention
from service.store.protocol import Claim, Delete, PutFields, Renew, Store, Write
from service.store.sources import CHECKPOINTS, SEEN_SECONDS, checkpoint_id

# Renewing the keys of 100 unchanged feeds is 12,000 writes, too many for every pass.
_RENEW_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class Sighting:
    source: SourceSettings
    item: Item
    keys: tuple[str, ...]
    first_read: bool
    """Its source has not been read before."""
    backlog: bool = False
    """Its source is read whole for the first time, and was not read this far."""


@dataclass(frozen=True)
class Novelty:
    new: list[Sighting]
    """New to their source, though another source may have shown them."""
    retitled: list[Sighting]
    """Their source has shown their link or guid, under another title."""
    repeated: list[Sighting]
    known: Mapping[str, Mapping[str, str]]
    """The stored hash of every key that has been seen."""
    readings: Sequence[Reading]

    def event_of(self, sighting: Sighting) -> str | None:
        return next((self.known[key]["event"] for key in sighting.keys if key in self.known), None)


def check_novelty(run: Pass, readings: Sequence[Reading]) -> Novelty:
    sightings = [sighting for reading in readings for sighting in _sightings(reading)]
    known = _load_known(run.store, (key for sighting in sightings for key in sighting.keys))
    novelty = Novelty(*sort_out(sightings, known), known, readings)
    run.log.counts["new"] = len(novelty.new)
    return novelty


def _sightings(reading: Reading) -> Iterator[Sighting]:
    source, items = reading.source, reading.items or ()
    identities = identify(source.name, items, source.scraper.subscription)
    last = reading.checkpoint
    read_to = last.top if last and not (reading.first_read or source.top) else None
    for item, keys in zip(items, identities, strict=True):
        if item.title:
            backlog = bool(read_to and (item.rank or 0) > read_to)
            yield Sighting(source, item, keys, reading.first_read, backlog)


def sort_out(
    sightings: Iterable[Sighting], known: Mapping[str, Mapping[str, str]]
) -> tuple[list[Sighting], list[Sighting], list[Sighting]]:
    """The new, the retitled and the repeated. A row below `top` is not news until it climbs."""
    new: list[Sighting] = []
    retitled: list[Sighting] = []
    repeated: list[Sighting] = []
    listed: set[tuple[str, str]] = set()
    for sighting in sightings:
        source, keys = sighting.source, sighting.keys
        if any((source.name, key) in listed for key in keys):
            continue  # another spelling on the same list
        listed.update((source.name, key) for key in keys)
        same_title, *same_link = (_source_field(source) in known.get(key, ()) for key in keys)
        if same_title:
            repeated.append(sighting)
        elif not source.top or (sighting.item.rank or 0) <= source.top:
            (retitled if any(same_link) else new).append(sighting)
        elif any(same_link):
            repeated.append(replace(sighting, keys=keys[1:]))
    return new, retitled, repeated


def remember(run: Pass, novelty: Novelty, placed: Sequence[tuple[Sighting, str]]) -> list[Write]:
    """The writes that record each sighting as seen now, and as part of the given event."""
    writes: list[Write] = [*_checkpoints(novelty.readings, placed, run.now)]
    claimed: set[str] = set()
    for sighting, event in placed:
        rank, listed = str(sighting.item.rank or 0), _source_field(sighting.source)
        latest = {"last_rank": rank, "event": event, listed: "1"}
        for key in sighting.keys:
            seen, item = f"seen:{key}", f"item:{key}"
            stored = novelty.known.get(key)
            if stored or key in claimed:
                unchanged = stored and latest.items() <= stored.items()
                update = Renew(item, SEEN_SECONDS) if unchanged else None
                writes += [
                    Renew(seen, SEEN_SECONDS),
                    update or PutFields(item, latest, SEEN_SECONDS),
                ]
                continue
            claimed.add(key)
            fields = {"first_seen": f"{run.now:.0f}", "last_push": "0", **latest}
            writes += [Delete(item), PutFields(item, fields, SEEN_SECONDS)]
            writes.append(Claim(seen, run.id, SEEN_SECONDS))
    return writes


def _checkpoints(
    readings: Sequence[Reading], placed: Sequence[tuple[Sighting, str]], now: float
) -> Iterator[Write]:
    listed: defaultdict[str, list[str]] = defaultdict(list)
    for sighting, _ in placed:
        listed[sighting.source.name].extend(sighting.keys)
    for reading in readings:
        if not (checkpoint := reading.checkpoint):
            continue
        if reading.items:
            keys, is_ranked = tuple(listed[reading.source.name]), reading.items[0].rank
            ranked_at = now if is_ranked else 0
            checkpoint = replace(
                checkpoint, keys=keys, top=reading.source.top, ranked_at=ranked_at, renewed_at=now
            )
        elif not 0 <= now - checkpoint.renewed_at < _RENEW_AFTER_SECONDS:
            for key in checkpoint.keys:  # even if empty for a while, a feed brings its entries back
                yield from (Renew(f"seen:{key}", SEEN_SECONDS), Renew(f"item:{key}", SEEN_SECONDS))
            checkpoint = replace(checkpoint, renewed_at=now)
        seconds = SEEN_SECONDS - int(now - checkpoint.renewed_at)  # it expires with its keys
        yield CHECKPOINTS.put(checkpoint_id(reading.source), checkpoint, seconds)


def note_push(event: Event, now: float) -> list[Write]:
    keys = {key for mention in event.mentions for key in mention.keys}
    return [PutFields(f"item:{key}", {"last_push": f"{now:.0f}"}, SEEN_SECONDS) for key in keys]


def repoint(store: Store, mentions: Iterable[Mention], event: str) -> list[Write]:
    """The writes that make later sightings of the mentions count for another event."""
    known = _load_known(store, (key for mention in mentions for key in mention.keys))
    return [PutFields(f"item:{key}", {"event": event}, SEEN_SECONDS) for key in known]


def _load_known(store: Store, keys: Iterable[str]) -> dict[str, dict[str, str]]:
    keys = list(set(keys))
    claims = store.values([f"seen:{key}" for key in keys])
    seen = [key for key, claim in zip(keys, claims, strict=True) if claim]
    hashes = store.hashes([f"item:{key}" for key in seen])
    # A claim without its hash, as after an eviction, still means seen.
    return {key: {"event": "", **fields} for key, fields in zip(seen, hashes, strict=True)}


def _source_field(source: SourceSettings) -> str:
    return f"on:{source.name}"
