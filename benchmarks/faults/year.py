"""Passes on an injected clock, for long enough to see whether anything grows."""

import json
import time
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import mean

from benchmarks.faults.rig import Rig, rigged
from service.config.settings import DAY_SECONDS
from service.pipeline.execution import PassRequest
from service.store.protocol import Entry
from service.store.reports import Status
from tests.world.telegram import CHANNEL

# Redis expires keys by its own clock, so each simulated day is taken off what they have left.
_AGE = """
local immortal = 0
for _, key in ipairs(redis.call('KEYS', '*')) do
    local left = redis.call('TTL', key)
    if left == -1 then immortal = immortal + 1 else redis.call('EXPIRE', key, left - ARGV[1]) end
end
return immortal
"""
_TURNS_A_DAY = 8
_POSTS_KEPT = 200
MOST_GROWTH = 1.1


@dataclass(frozen=True)
class Day:
    figures: dict[str, float]
    """The store at its end, and its mean pass."""
    bytes_by_kind: Counter[str]
    """By the first word of the key, so that a small leak is not lost in the total."""
    counts: Counter[str]


def run(
    store: str, days: int, passes_a_day: int, retention_days: int, seed: int
) -> Generator[Day, None, None]:
    with rigged(store, str(seed)) as rig:
        world = rig.world
        world.telegram.last_ids[CHANNEL] = 100_000  # so that ids gain no digit
        world.settings["store"]["retention_days"] = retention_days
        runner = world.runner()  # one for the whole run, as in a service

        def day() -> Day:
            counts: Counter[str] = Counter()
            seconds = cpu_seconds = 0.0
            for number in range(passes_a_day):
                world.now += DAY_SECONDS / passes_a_day
                if number % ceil(passes_a_day / _TURNS_A_DAY) == 0:
                    rig.newsroom.turn()
                started, cpu_started = time.perf_counter(), time.process_time()
                report = runner.start(PassRequest()).result()
                seconds += time.perf_counter() - started
                cpu_seconds += time.process_time() - cpu_started
                counts.update(passes=1, posts=report.outputs["posted"])
                counts["passes with a problem"] += report.status != Status.SUCCEEDED
            if rig.redis:
                counts["keys without an expiry"] += rig.redis.client.eval(_AGE, 0, DAY_SECONDS)
            # The stand-ins must not slow down with age themselves.
            del world.telegram.posts[:-_POSTS_KEPT], world.telegram.calls[:], world.sites.calls[:]
            entries = list(runner.services.store.entries())
            sizes = _bytes_by_kind(entries)
            figures = {
                "keys": len(entries),
                "members": sum(len(e.content) for e in entries if isinstance(e.content, list)),
                "bytes of content": sizes.total(),
                "bytes in use": _bytes_in_use(rig),
                "ms a pass": 1000 * seconds / passes_a_day,
                "CPU ms a pass": 1000 * cpu_seconds / passes_a_day,
            }
            return Day(figures, sizes, counts)

        try:
            yield from (day() for _ in range(days))
        finally:
            runner.services.store.close()


def means(days: Sequence[Day]) -> dict[str, float]:
    return {name: mean(day.figures[name] for day in days) for name in days[0].figures}


def growth(early: Sequence[Day], late: Sequence[Day]) -> dict[str, float]:
    """For each kind of key, the ratio of its greatest sizes."""

    def peak(days: Sequence[Day], kind: str) -> int:
        return max(1, *(day.bytes_by_kind[kind] for day in days))

    return {kind: peak(late, kind) / peak(early, kind) for kind in late[-1].bytes_by_kind}


def _bytes_by_kind(entries: Iterable[Entry]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for entry in entries:
        text = entry.key + json.dumps(entry.content, ensure_ascii=False)
        sizes[entry.key.partition(":")[0]] += len(text.encode())
    return sizes


def _bytes_in_use(rig: Rig) -> int:
    if rig.redis:
        return int(rig.redis.client.info("memory")["used_memory"])
    return (rig.world.folder / "store.db").stat().st_size
