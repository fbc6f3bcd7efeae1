"""The claim and the hash under each of an item's keys, which all sources share."""

from collections.abc import Container, Iterable, Iterator

from service.config.sources import SourceSettings
from service.context.run import Pass
from service.stages.novelty.sightings import Sighting
from service.store.events import Event, Mention
from service.store.protocol import Claim, Delete, PutFields, Renew, Store, Write
from service.store.sources import SEEN_SECONDS


def load_hashes(store: Store, keys: Iterable[str]) -> dict[str, dict[str, str]]:
    keys = list(set(keys))
    claims = store.values([f"seen:{key}" for key in keys])
    seen = [key for key, claim in zip(keys, claims, strict=True) if claim]
    hashes = store.hashes([f"item:{key}" for key in seen])
    # A claim without its hash, as after an eviction, still means seen.
    return {key: {"event": "", **fields} for key, fields in zip(seen, hashes, strict=True)}


def source_field(run: Pass, source: SourceSettings) -> str:
    return f"on:{run.first_name(source.name)}"


def claiming(
    run: Pass,
    sighting: Sighting,
    event: str,
    hashes: dict[str, dict[str, str]],
    fresh: Container[str],
) -> Iterator[Write]:
    """Brings `hashes` up to date too. The `fresh` keys need no renewal."""
    latest = {"last_rank": str(sighting.item.rank or 0), "event": event}
    if not sighting.traits:  # a feed has its own memory
        latest[source_field(run, sighting.source)] = "1"
    for key in sighting.keys:
        seen, item = f"seen:{key}", f"item:{key}"
        if key not in hashes:
            hashes[key] = {"first_seen": f"{run.now:.0f}", "last_push": "0", **latest}
            yield from (Delete(item), PutFields(item, hashes[key], SEEN_SECONDS))
            yield Claim(seen, run.id, SEEN_SECONDS)
        elif not latest.items() <= hashes[key].items():
            hashes[key] = hashes[key] | latest
            yield from (Renew(seen, SEEN_SECONDS), PutFields(item, latest, SEEN_SECONDS))
        elif key not in fresh:
            yield from renewing_key(key)


def renewing_key(key: str) -> tuple[Renew, Renew]:
    return Renew(f"seen:{key}", SEEN_SECONDS), Renew(f"item:{key}", SEEN_SECONDS)


def note_push(event: Event, now: float) -> list[Write]:
    keys = {key for mention in event.mentions for key in mention.keys}
    return [PutFields(f"item:{key}", {"last_push": f"{now:.0f}"}, SEEN_SECONDS) for key in keys]


def repoint(store: Store, mentions: Iterable[Mention], event: str) -> list[Write]:
    """The writes that make later sightings of the mentions count for another event."""
    known = load_hashes(store, (key for mention in mentions for key in mention.keys))
    return [PutFields(f"item:{key}", {"event": event}, SEEN_SECONDS) for key in known]
