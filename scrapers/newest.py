"""Which entries of an overlong feed are read."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

Entry = TypeVar("Entry")


def newest(
    entries: Sequence[Entry], date_of: Callable[[Entry], datetime | None], limit: int
) -> list[Entry]:
    """In the feed's own order. Where dates do not tell, the end that looks newer wins."""
    if len(entries) <= limit:
        return list(entries)
    dates = list(map(date_of, entries))
    known = [date.timestamp() for date in dates if date]
    is_oldest_first = bool(known) and known[0] < known[-1]
    places = range(len(entries))
    # From the newer end on, an undated entry is as old as the one before it.
    times, time = {}, float("inf")
    for place in reversed(places) if is_oldest_first else places:
        times[place] = time = date.timestamp() if (date := dates[place]) else time
    kept = sorted(times, key=lambda place: -times[place])[:limit]
    return [entries[place] for place in sorted(kept)]
