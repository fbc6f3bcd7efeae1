"""The retained passes, which are the only moments at which anything was seen. Pure."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median

from service.query.rankings import CURRENT_SECONDS


class Passes:
    """Each is known by its place in `starts`."""

    def __init__(self, starts: Sequence[float]) -> None:
        self.starts = starts
        gaps = [later - earlier for earlier, later in pairwise(starts)]
        # Nobody knows what was listed during an outage.
        longest = max(CURRENT_SECONDS, 2 * median(gaps or [0]))
        self._elapsed = [0.0, *accumulate(min(gap, longest) for gap in gaps)]

    def within(self, since: float, until: float) -> range:
        return range(bisect_left(self.starts, since), bisect_left(self.starts, until))

    def hours(self, runs: Iterable[range], bounds: range | None = None) -> float:
        """From each run's first pass to its last. A gap belongs to the pass before it."""
        gaps = clipped((run[:-1] for run in runs), bounds or range(len(self.starts)))
        return sum(self._elapsed[run.stop] - self._elapsed[run.start] for run in gaps) / 3600


def united(runs: Iterable[range]) -> list[range]:
    """In order, with no pass twice."""
    whole: list[range] = []
    for run in sorted(filter(None, runs), key=lambda run: run.start):
        if whole and run.start <= whole[-1].stop:
            whole[-1] = range(whole[-1].start, max(whole[-1].stop, run.stop))
        else:
            whole.append(run)
    return whole


def clipped(runs: Iterable[range], bounds: range) -> Iterator[range]:
    return filter(None, (range(max(r.start, bounds.start), min(r.stop, bounds.stop)) for r in runs))
