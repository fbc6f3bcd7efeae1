"""Whether the scheduler has been silent for too long. Pure."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high

from service.config.settings import DAY_SECONDS

_SHORTEST_LIMIT_SECONDS = 3600
_GAPS_ALLOWED = 3
# Few, so that a new schedule soon becomes the usual one.
_GAPS_WEIGHED = 9
# Covers a trigger's retries, and stays short of the usual ten minutes.
_BURST_SECONDS = 9 * 60
_HABIT_DAYS = 7
_HABIT_TIMES = 2


def is_overdue(starts: Sequence[float], since: float, now: float, minutes: float | None) -> bool:
    """`starts` are the passes', in order. The silence counts from `since`.

    With no `minutes`, the scheduler is judged by its own past.
    """
    if minutes is not None:
        return 0 < minutes * 60 < now - since
    limit = max(_GAPS_ALLOWED * _usual_gap(starts), _SHORTEST_LIMIT_SECONDS)
    # The margins allow for a scheduler that is a little early or late.
    return now - since > limit and not _is_habit(starts, since + limit / 4, now - limit / 4)


def _usual_gap(starts: Sequence[float]) -> float:
    """Retries, and triggers by hand in a row, count as one."""
    ticks = list(starts[:1])
    for start in starts:
        if start - ticks[-1] >= _BURST_SECONDS:
            ticks.append(start)
    gaps = [later - earlier for earlier, later in pairwise(ticks)]
    return median_high(gaps[-_GAPS_WEIGHED:] or [0])


def _is_habit(starts: Sequence[float], begin: float, end: float) -> bool:
    """These hours had no pass on other days either. One long outage counts only once."""
    times = 0
    for earlier, later in pairwise(starts):
        days = (begin - earlier) // DAY_SECONDS
        times += 1 <= days <= _HABIT_DAYS and later + days * DAY_SECONDS >= end
    return times >= _HABIT_TIMES
