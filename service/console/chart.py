"""The geometry of an event's ranks over time. Pure."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from math import inf, sqrt

from service.store.events import Event

# Within the template's box of 420 by 200.
_LEFT, _RIGHT, _TOP, _BOTTOM = 28, 410, 12, 176
_RANK_TICKS = (1, 3, 5, 10, 20, 30, 50, 100)
_LEAST_SECONDS = 3600


@dataclass(frozen=True)
class Chart:
    lines: list[tuple[str, list[tuple[float, float]]]]
    """Each list's points."""
    ranks: list[tuple[int, float]]
    times: list[tuple[float, float]]


def chart_of(event: Event) -> Chart | None:
    lines = _best_ranks(event)
    if not (points := [point for line in lines.values() for point in line]):
        return None
    times, lowest = [at for at, _ in points], max(10, *(rank for _, rank in points))
    start, span = min(times), max(max(times) - min(times), _LEAST_SECONDS)

    def x(at: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (at - start) / span, 1)

    def y(rank: int) -> float:
        # The top places matter most, so they get most of the room.
        return round(_TOP + (_BOTTOM - _TOP) * (sqrt(rank) - 1) / (sqrt(lowest) - 1), 1)

    return Chart(
        lines=[(source, [(x(at), y(rank)) for at, rank in line]) for source, line in lines.items()],
        ranks=[(rank, y(rank)) for rank in _RANK_TICKS if rank <= lowest],
        times=[(at, x(at)) for at in (start, start + span / 2, start + span)],
    )


def _best_ranks(event: Event) -> dict[str, list[tuple[float, int]]]:
    """A list may carry several titles. Each counts until the last time that its rank changed."""
    histories = defaultdict(list)
    for mention in event.mentions:
        if mention.ranks:
            histories[mention.source].append(mention.ranks)
    return {
        source: [
            (
                at,
                min(
                    ranks[bisect(ranks, (at, inf)) - 1][1]
                    for ranks in titles
                    if ranks[0][0] <= at <= ranks[-1][0]
                ),
            )
            for at in sorted({at for ranks in titles for at, _ in ranks})
        ]
        for source, titles in histories.items()
    }
