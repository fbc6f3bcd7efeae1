"""The geometry of an event's ranks over time. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

from service.query.rankings import Spell
from service.store.events import Event, Mention

Point = tuple[float, float]

# Within the template's box of 420 by 200.
_LEFT, _RIGHT, _TOP, _BOTTOM = 34, 410, 12, 176
_RANK_TICKS = (1, 3, 5, 10, 20, 30, 50, 100)
_LEAST_SECONDS = 3600


@dataclass(frozen=True)
class Chart:
    lines: dict[str, list[list[Point]]]
    """By list, a line for each time that the event was on it."""
    ranks: list[tuple[int, float]]
    times: list[tuple[float, float]]


def chart_of(event: Event, spells_of: Callable[[Mention], Iterable[Spell]]) -> Chart | None:
    spells = defaultdict[str, list[Spell]](list)
    for mention in (mention for mention in event.mentions if mention.ranks):
        spells[mention.source] += spells_of(mention)
    lines = {source: best_ranks(held) for source, held in spells.items()}
    if not (points := [point for runs in lines.values() for run in runs for point in run]):
        return None
    times, lowest = [at for at, _ in points], max(10, *(rank for _, rank in points))
    start, span = min(times), max(max(times) - min(times), _LEAST_SECONDS)

    def x(at: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (at - start) / span, 1)

    def y(rank: int) -> float:
        # The top places matter most, so they get most of the room.
        return round(_TOP + (_BOTTOM - _TOP) * (sqrt(rank) - 1) / (sqrt(lowest) - 1), 1)

    return Chart(
        lines={
            source: [[(x(at), y(rank)) for at, rank in run] for run in runs]
            for source, runs in lines.items()
        },
        ranks=[(rank, y(rank)) for rank in _RANK_TICKS if rank <= lowest],
        times=[(at, x(at)) for at in (start, start + span / 2, start + span)],
    )


def best_ranks(spells: Sequence[Spell]) -> list[list[tuple[float, int]]]:
    """The corners of each unbroken run of steps. A list may carry several of the titles."""
    times = sorted({at for since, until, _ in spells for at in (since, until)})
    runs: list[list[tuple[float, int]]] = []
    for start, end in pairwise(times):
        held = (rank for since, until, rank in spells if since <= start and end <= until)
        if not (best := min(held, default=0)):
            continue
        if not runs or runs[-1][-1][0] != start:
            runs.append([])
        if runs[-1][-1:] == [(start, best)]:
            runs[-1][-1] = (end, best)
        else:
            runs[-1] += [(start, best), (end, best)]
    return runs
