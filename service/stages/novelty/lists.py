"""Which of a hot list's rows are new."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from service.stages.novelty.keys import row_keys
from service.stages.novelty.sightings import Changes, Hashes, Sighting
from service.stages.scrape.stage import Reading


def rows_of(reading: Reading) -> Iterator[Sighting]:
    source, items, last = reading.source, reading.items or (), reading.checkpoint
    read_to = last.top if last and not (reading.first_read or source.top) else None
    for item, keys in zip(items, row_keys(items), strict=True):
        if item.title:
            backlog = bool(read_to and (item.rank or 0) > read_to)
            yield Sighting(source, item, keys, reading.first_read, backlog)


def sort_rows(reading: Reading, rows: Iterable[Sighting], hashes: Hashes, field: str) -> Changes:
    """`field` marks the hashes that this list has shown. A row below `top` is not new yet."""
    changes, top, last = Changes(reading), reading.source.top, reading.checkpoint
    # However long ago that was, even if their hashes have expired.
    last_listed = dict(zip(last.keys, last.events, strict=False)) if last else {}
    listed: set[str] = set()
    for row in rows:
        if not listed.isdisjoint(row.keys):
            continue  # another spelling on the same list
        listed.update(row.keys)
        if lapsed := [key for key in row.keys if key in last_listed and key not in hashes]:
            row = replace(row, event=last_listed[lapsed[0]])
        same_title, *same_link = (k in last_listed or field in hashes.get(k, ()) for k in row.keys)
        if same_title:
            changes.repeated.append(row)
        elif not top or (row.item.rank or 0) <= top:
            (changes.retitled if any(same_link) else changes.new).append(row)
        elif any(same_link):
            changes.repeated.append(replace(row, keys=row.keys[1:]))
    return changes
