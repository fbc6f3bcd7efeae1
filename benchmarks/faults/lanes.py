"""Several installations at once, since each mostly waits for a lease to run out."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def in_lanes(lane: Callable[[str], Counter[str]], lanes: int, seed: int) -> Counter[str]:
    """Gives each its own seed, and adds up their counts."""
    total: Counter[str] = Counter()
    with ThreadPoolExecutor(lanes) as pool:
        for counts in pool.map(lane, (f"{seed}/{number}" for number in range(lanes))):
            total.update(counts)
    return total


class Places:
    """Shared by the lanes, so that every place they reach is struck, however rare it is."""

    def __init__(self, times: int) -> None:
        self._times = times
        self._lock = threading.Lock()
        self.struck: Counter[str] = Counter()

    def has_struck(self, start: str) -> bool:
        with self._lock:
            return any(place.startswith(start) for place in self.struck)

    def claim(self, place: str) -> bool:
        """Whether it is still owed a strike, which the caller must then deal."""
        with self._lock:
            is_owed = self.struck[place] < self._times
            self.struck[place] += is_owed
            return is_owed
